lanewise_test(embed Lanewise::embed lanewise_shader_source)

add_test(NAME embed_example COMMAND example_saxpy)
set_tests_properties(embed_example PROPERTIES PASS_REGULAR_EXPRESSION "^y = 1, 3, 5 \\.\\.\\. 1999999\n")
