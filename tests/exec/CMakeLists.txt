lanewise_test(exec lanewise_test_support)
target_compile_definitions(test_exec PRIVATE LANEWISE_DOCS="${PROJECT_SOURCE_DIR}/docs")
