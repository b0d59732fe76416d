find_path(SPIRV_GRAMMAR_DIR spirv.core.grammar.json PATH_SUFFIXES spirv/unified1 REQUIRED)
set(grammar ${CMAKE_CURRENT_BINARY_DIR}/grammar.inc)
add_custom_command(OUTPUT ${grammar} VERBATIM DEPENDS generate_grammar.py
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/generate_grammar.py ${SPIRV_GRAMMAR_DIR} ${grammar})

lanewise_layer(frontend USES ir abi SOURCES ${grammar})
target_include_directories(lanewise_frontend PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(lanewise_frontend PRIVATE SPIRV-Tools-static Vulkan::Headers)
