if(NOT TARGET lanewise_frontend)
  return()
endif()
lanewise_test(compiler lanewise_test_support fmt::fmt)
