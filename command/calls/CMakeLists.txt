set(output ${CMAKE_CURRENT_BINARY_DIR}/generated)
set(generated ${output}/calls.h ${output}/calls.cpp)
add_custom_command(OUTPUT ${generated} DEPENDS generate.py ${LANEWISE_REGISTRY_FILES} VERBATIM
  COMMAND ${LANEWISE_REGISTRY_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/generate.py ${output})
lanewise_layer(calls LIBRARIES Vulkan::Headers lanewise_fmt SOURCES ${generated})
target_include_directories(lanewise_calls SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
