lanewise_test(frontend lanewise_test_support fmt::fmt)
