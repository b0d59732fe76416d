lanewise_layer(shader_source LIBRARIES lanewise_fmt)
target_link_libraries(lanewise_shader_source PRIVATE ${LANEWISE_SHADER_LIBRARIES}
  $<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:${LANEWISE_SHADER_RUNTIME}>)
# glslang is built without type information, which UBSan's check of virtual calls needs.
if(LANEWISE_SANITIZE)
  set_source_files_properties(glslang.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=vptr SKIP_PRECOMPILE_HEADERS ON)
endif()
