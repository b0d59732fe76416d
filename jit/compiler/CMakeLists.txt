# Caches must not hand out shaders or kernels from another compiler. Kernels are named by their IR, so the stages, which
# only build that, do not count.
file(GLOB_RECURSE inputs CONFIGURE_DEPENDS ../frontend/*.* ../abi/*.* ../ir/*.* ../passes/*.* ../llvm/*.*
  ../../target/*.* compiler.* digest.* facts.* kernel_cache.* shader_cache.* speculation.* width.*)
set(source_hash ${CMAKE_CURRENT_BINARY_DIR}/source_hash.inc)
add_custom_command(OUTPUT ${source_hash} DEPENDS ${inputs} hash_sources.cmake VERBATIM
  COMMAND ${CMAKE_COMMAND} "-DSOURCES=${inputs}" -DOUTPUT=${source_hash} -P ${CMAKE_CURRENT_SOURCE_DIR}/hash_sources.cmake)

lanewise_layer(compiler USES codecs frontend stages passes llvm interpreter quick SOURCES ${source_hash})
find_package(nlohmann_json REQUIRED)
target_link_libraries(lanewise_compiler PRIVATE nlohmann_json::nlohmann_json)
target_include_directories(lanewise_compiler PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
