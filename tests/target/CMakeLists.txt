# The build's check that only target/ knows a CPU must see each kind of offence, and pass a comment.
set(offences "#include <immintrin.h>" "_mm_pause()" "#ifdef __aarch64__" "asm(\"nop\")" "find(\"avx2\")")
foreach(code IN LISTS offences ITEMS "passes() // As on x86.")
  string(MAKE_C_IDENTIFIER "${code}" name)
  file(CONFIGURE OUTPUT ${name}/code.h CONTENT "${code}\n")
  add_test(NAME neutral.${name} COMMAND ${CMAKE_COMMAND} -DFOLDERS=${CMAKE_CURRENT_BINARY_DIR}/${name}
    -P ${PROJECT_SOURCE_DIR}/target/check_neutral.cmake)
  if(code IN_LIST offences)
    set_tests_properties(neutral.${name} PROPERTIES PASS_REGULAR_EXPRESSION "only[ \n]+target/")
  endif()
endforeach()
