file(GLOB fixture CONFIGURE_DEPENDS fixture/*.cpp)
add_library(lanewise_test_vulkan STATIC ${fixture})
target_link_libraries(lanewise_test_vulkan PUBLIC lanewise_test_main lanewise_shader_source Vulkan::Vulkan)
target_compile_definitions(lanewise_test_vulkan PRIVATE LANEWISE_ICD="${PROJECT_BINARY_DIR}/lanewise_icd.json")
lanewise_test_code(lanewise_test_vulkan)
add_dependencies(lanewise_test_vulkan lanewise_driver)

lanewise_test(vulkan lanewise_test_vulkan)
