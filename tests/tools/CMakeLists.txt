lanewise_test(tools lanewise_amber lanewise_bare lanewise_compare)
add_dependencies(test_tools lanewise lanewise_driver)
target_compile_definitions(test_tools PRIVATE LANEWISE_COMMAND="$<TARGET_FILE:lanewise>"
  LANEWISE_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
