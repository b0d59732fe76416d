lanewise_test(operations lanewise_test_support fmt::fmt)
