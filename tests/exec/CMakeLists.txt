lanewise_test(exec lanewise_exec)
target_compile_definitions(test_exec PRIVATE LANEWISE_DOCS="${PROJECT_SOURCE_DIR}/docs")
