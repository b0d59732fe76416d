# A sanitized build is not one to install, and these tests use this machine's programs.
if(NOT LANEWISE_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  add_test(NAME install COMMAND /usr/bin/python3 -B -m pytest -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(install PROPERTIES ENVIRONMENT BUILD_FOLDER=${PROJECT_BINARY_DIR})
endif()
