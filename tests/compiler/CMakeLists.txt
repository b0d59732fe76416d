lanewise_test(compiler lanewise_test_support fmt::fmt)
