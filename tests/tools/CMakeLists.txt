lanewise_test(tools lanewise_amber lanewise_bare lanewise_compare)
add_dependencies(test_tools lanewise)
target_compile_definitions(test_tools PRIVATE LANEWISE_COMMAND="$<TARGET_FILE:lanewise>")
