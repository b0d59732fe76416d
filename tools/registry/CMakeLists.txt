find_file(LANEWISE_VK_XML vk.xml PATH_SUFFIXES share/vulkan/registry REQUIRED)
find_file(LANEWISE_SPIRV_GRAMMAR spirv.core.grammar.json PATH_SUFFIXES spirv/unified1 REQUIRED)

add_custom_command(OUTPUT tables.cpp VERBATIM
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/generate.py ${LANEWISE_VK_XML} ${LANEWISE_SPIRV_GRAMMAR} tables.cpp
  DEPENDS generate.py ${LANEWISE_VK_XML} ${LANEWISE_SPIRV_GRAMMAR})
lanewise_layer(registry LIBRARIES Vulkan::Headers SOURCES ${CMAKE_CURRENT_BINARY_DIR}/tables.cpp)
