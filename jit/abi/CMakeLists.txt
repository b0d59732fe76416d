set(format_table ${CMAKE_CURRENT_BINARY_DIR}/format_table.inc)
add_custom_command(OUTPUT ${format_table} VERBATIM
  COMMAND ${LANEWISE_REGISTRY_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/generate_formats.py ${format_table}
  DEPENDS generate_formats.py ${LANEWISE_REGISTRY_FILES})

lanewise_layer(abi LIBRARIES Vulkan::Headers SOURCES ${format_table})
target_include_directories(lanewise_abi PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
