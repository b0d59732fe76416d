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

# The driver lives in other people's processes, often beside another LLVM, so it shows the loader's three doors and
# nothing else. It is never unloaded, because LLVM leaks on every load.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_library(lanewise_driver SHARED ${exports})
set_target_properties(lanewise_driver PROPERTIES OUTPUT_NAME lanewise LINKER_LANGUAGE CXX LINK_DEPENDS ${exports})
target_link_libraries(lanewise_driver PRIVATE lanewise_vulkan)
target_link_options(lanewise_driver PRIVATE
  LINKER:--undefined=vk_icdGetInstanceProcAddr,--version-script=${exports},-z,nodelete,--as-needed)
if(NOT LANEWISE_SANITIZE)
  target_link_options(lanewise_driver PRIVATE LINKER:--no-undefined)
endif()
configure_file(lanewise_icd.json.in ${PROJECT_BINARY_DIR}/lanewise_icd.json)
