lanewise_test(command lanewise_amber lanewise_bare lanewise_compare)
add_dependencies(test_command lanewise lanewise_driver test_subject)
lanewise_runnable(subject ${PROJECT_BINARY_DIR}/tests/bin/test_subject)
target_compile_definitions(test_command PRIVATE LANEWISE_COMMAND="${LANEWISE_COMMAND}"
  LANEWISE_ICD="${PROJECT_BINARY_DIR}/lanewise_icd.json" LANEWISE_SUBJECT="${subject}" LANEWISE_GLSLANG="${GLSLANG_VALIDATOR}"
  LANEWISE_EXAMPLES="${PROJECT_SOURCE_DIR}/examples" LANEWISE_STORED="${CMAKE_CURRENT_SOURCE_DIR}/stored")

add_executable(test_subject subject/subject.cpp)
set_target_properties(test_subject PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(test_subject PRIVATE lanewise_test_vulkan)
lanewise_test_code(test_subject)
