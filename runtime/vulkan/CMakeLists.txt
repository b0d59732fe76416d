set(output ${CMAKE_CURRENT_BINARY_DIR}/generated)
set(generated ${output}/api.h ${output}/platform_api.h ${output}/capabilities.cpp ${output}/entry_points.cpp)
file(GLOB inputs CONFIGURE_DEPENDS device/capabilities/*.toml generator/*.py */*.h)
add_custom_command(OUTPUT ${output}/stamp BYPRODUCTS ${generated} DEPENDS ${inputs} ${LANEWISE_REGISTRY_FILES} VERBATIM
  COMMAND ${LANEWISE_REGISTRY_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/generator/generate.py
          ${CMAKE_CURRENT_SOURCE_DIR} ${output}
  COMMAND ${CMAKE_COMMAND} -E touch ${output}/stamp)

# For driverUUID: the sources that decide what shared memory and shared semaphores hold.
set(folders jit/abi jit/stages runtime/exec runtime/vulkan)
list(TRANSFORM folders REPLACE ".+" "${PROJECT_SOURCE_DIR}/\\0/*.cpp;${PROJECT_SOURCE_DIR}/\\0/*.h")
file(GLOB_RECURSE hashed CONFIGURE_DEPENDS ${folders} ${PROJECT_SOURCE_DIR}/jit/abi/*.py)
set(hasher ${PROJECT_SOURCE_DIR}/jit/compiler/hash_sources.cmake)
add_custom_command(OUTPUT ${output}/source_hash.inc DEPENDS ${hashed} ${hasher} VERBATIM
  COMMAND ${CMAKE_COMMAND} "-DSOURCES=${hashed}" -DOUTPUT=${output}/source_hash.inc -P ${hasher})

lanewise_layer(vulkan USES exec raster rays wsi LIBRARIES Vulkan::Headers
  SOURCES ${generated} ${output}/stamp ${output}/source_hash.inc
  PRECOMPILE device/device.h commands/command_buffer.h)
target_include_directories(lanewise_vulkan PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(lanewise_vulkan PRIVATE VK_NO_PROTOTYPES LANEWISE_VERSION="${PROJECT_VERSION}"
  LANEWISE_VERSION_NUMBERS=${PROJECT_VERSION_MAJOR},${PROJECT_VERSION_MINOR},${PROJECT_VERSION_PATCH})

lanewise_shared_library(lanewise_driver lanewise vulkan entry/exports.map)

# A manifest names the driver by the path from itself, so that the two can be moved together.
set(folder .)
configure_file(entry/lanewise_icd.json.in ${PROJECT_BINARY_DIR}/lanewise_icd.json)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${LANEWISE_MANIFEST_DIR} OUTPUT_VARIABLE folder)
configure_file(entry/lanewise_icd.json.in ${PROJECT_BINARY_DIR}/to_install/lanewise_icd.json)
