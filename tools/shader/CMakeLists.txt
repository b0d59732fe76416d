find_package(SPIRV-Tools-opt REQUIRED)
find_package(SPIRV-Tools-link REQUIRED)
find_package(glslang REQUIRED)

lanewise_layer(shader_source LIBRARIES lanewise_fmt)
target_link_libraries(lanewise_shader_source PRIVATE
  glslang::SPIRV glslang::glslang glslang::glslang-default-resource-limits SPIRV-Tools-opt SPIRV-Tools-static)
