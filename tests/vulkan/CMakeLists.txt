file(GLOB fixture CONFIGURE_DEPENDS fixture/*.cpp)
add_library(lanewise_test_vulkan STATIC ${fixture})
target_link_libraries(lanewise_test_vulkan PUBLIC lanewise_test_main lanewise_shader_source lanewise_validation_layer Vulkan::Vulkan)
target_compile_definitions(lanewise_test_vulkan PRIVATE LANEWISE_ICD="${PROJECT_BINARY_DIR}/lanewise_icd.json")
lanewise_test_code(lanewise_test_vulkan vulkan/fixture/gpu.h)
add_dependencies(lanewise_test_vulkan lanewise_driver)

lanewise_test(vulkan lanewise_test_vulkan PRECOMPILE vulkan/fixture/gpu.h)
# Most of these tests do too little to leave the first tier.
add_test(NAME vulkan_compiled COMMAND test_vulkan)
set_tests_properties(vulkan_compiled PROPERTIES ENVIRONMENT "LANEWISE_TIER=compiler;XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/tests/compiled")

set(manual ${LANEWISE_REGISTRY_PYTHON} ${PROJECT_SOURCE_DIR}/runtime/vulkan/generator/manual.py
  ${PROJECT_BINARY_DIR}/lanewise_icd.json ${PROJECT_SOURCE_DIR}/docs/vulkan.md)
add_custom_target(vulkan_manual COMMAND ${manual} DEPENDS lanewise_driver VERBATIM)
# vulkaninfo is not built with the sanitizers, so it cannot load a driver that is, nor one for another CPU.
if(NOT LANEWISE_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  add_test(NAME vulkan_manual COMMAND ${manual} --check)
endif()

add_test(NAME vulkan_entry_points COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/untested_entry_points.py
  ${PROJECT_BINARY_DIR}/runtime/vulkan/generated/entry_points.cpp ${PROJECT_SOURCE_DIR}/tests)
