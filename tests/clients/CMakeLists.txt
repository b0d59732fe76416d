# The clients are not built with the sanitizers, so they cannot load a driver that is, nor one for another CPU.
if(NOT LANEWISE_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  # Debian's pytest belongs to Debian's Python, whichever comes first on the PATH.
  add_test(NAME clients COMMAND ${PROJECT_SOURCE_DIR}/tests/expect_passes 7
    /usr/bin/python3 -B -m pytest ${CMAKE_CURRENT_SOURCE_DIR} -m quick
    --icd=${PROJECT_BINARY_DIR}/lanewise_icd.json)
endif()
