find_package(SPIRV-Tools-opt REQUIRED)
find_package(SPIRV-Tools-link REQUIRED)
find_package(glslang REQUIRED)

lanewise_layer(shader_source LIBRARIES lanewise_fmt)
target_link_libraries(lanewise_shader_source PRIVATE
  glslang::SPIRV glslang::glslang glslang::glslang-default-resource-limits SPIRV-Tools-opt SPIRV-Tools-static)
# glslang is built without type information, which UBSan's check of virtual calls needs.
if(LANEWISE_SANITIZE)
  set_source_files_properties(glslang.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=vptr SKIP_PRECOMPILE_HEADERS ON)
endif()
