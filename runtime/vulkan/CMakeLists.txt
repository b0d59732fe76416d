set(output ${CMAKE_CURRENT_BINARY_DIR}/generated)
set(generated ${output}/api.h ${output}/platform_api.h ${output}/capabilities.cpp ${output}/entry_points.cpp)
file(GLOB inputs CONFIGURE_DEPENDS capabilities.toml newer_extensions.xml generator/*.py *.h)
add_custom_command(OUTPUT ${output}/stamp BYPRODUCTS ${generated} DEPENDS ${inputs} ${LANEWISE_VK_XML} VERBATIM
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/generator/generate.py
          ${LANEWISE_VK_XML} ${CMAKE_CURRENT_SOURCE_DIR} ${output}
  COMMAND ${CMAKE_COMMAND} -E touch ${output}/stamp)

lanewise_layer(vulkan USES exec raster wsi LIBRARIES Vulkan::Headers SOURCES ${generated} ${output}/stamp)
target_include_directories(lanewise_vulkan PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(lanewise_vulkan PRIVATE VK_NO_PROTOTYPES LANEWISE_VERSION="${PROJECT_VERSION}"
  LANEWISE_VERSION_NUMBERS=${PROJECT_VERSION_MAJOR},${PROJECT_VERSION_MINOR},${PROJECT_VERSION_PATCH})

lanewise_shared_library(lanewise_driver lanewise vulkan exports.map)

# A manifest names the driver by the path from itself, so that the two can be moved together.
set(folder .)
configure_file(lanewise_icd.json.in ${PROJECT_BINARY_DIR}/lanewise_icd.json)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${LANEWISE_MANIFEST_DIR} OUTPUT_VARIABLE folder)
configure_file(lanewise_icd.json.in ${PROJECT_BINARY_DIR}/to_install/lanewise_icd.json)
