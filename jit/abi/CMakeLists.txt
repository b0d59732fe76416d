find_file(LANEWISE_VK_XML vk.xml PATH_SUFFIXES share/vulkan/registry REQUIRED)
set(format_table ${CMAKE_CURRENT_BINARY_DIR}/format_table.inc)
add_custom_command(OUTPUT ${format_table} VERBATIM
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/generate_formats.py ${LANEWISE_VK_XML} ${format_table}
  DEPENDS generate_formats.py ${LANEWISE_VK_XML})

lanewise_layer(abi LIBRARIES Vulkan::Headers SOURCES ${format_table})
target_include_directories(lanewise_abi PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
