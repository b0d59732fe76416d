add_custom_command(OUTPUT tables.cpp VERBATIM
  COMMAND ${LANEWISE_REGISTRY_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/generate.py ${LANEWISE_SPIRV_GRAMMAR} tables.cpp
  DEPENDS generate.py ${LANEWISE_REGISTRY_FILES} ${LANEWISE_SPIRV_GRAMMAR})
lanewise_layer(registry LIBRARIES Vulkan::Headers SOURCES ${CMAKE_CURRENT_BINARY_DIR}/tables.cpp)
lanewise_unoptimized(${CMAKE_CURRENT_BINARY_DIR}/tables.cpp)
