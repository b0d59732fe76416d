# Caches must not hand out kernels from another compiler. Kernels are named by their IR, so what comes before that, the
# front end and the stages, does not count.
file(GLOB inputs CONFIGURE_DEPENDS ../abi/*.* ../ir/*.* ../passes/*.* ../llvm/*.* compiler.* digest.* kernel_cache.*)
set(source_hash ${CMAKE_CURRENT_BINARY_DIR}/source_hash.inc)
add_custom_command(OUTPUT ${source_hash} DEPENDS ${inputs} hash_sources.cmake VERBATIM
  COMMAND ${CMAKE_COMMAND} "-DSOURCES=${inputs}" -DOUTPUT=${source_hash} -P ${CMAKE_CURRENT_SOURCE_DIR}/hash_sources.cmake)

lanewise_layer(compiler USES frontend stages passes llvm interpreter SOURCES ${source_hash})
target_include_directories(lanewise_compiler PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
