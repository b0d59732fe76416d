lanewise_test(promises lanewise_test_vulkan lanewise_fmt PRECOMPILE vulkan/fixture/gpu.h)
# The driver has to find this program's operator new.
set_target_properties(test_promises PROPERTIES ENABLE_EXPORTS ON)
# Clang's ThreadSanitizer would bring another.
if(LANEWISE_SANITIZE MATCHES thread AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  target_link_options(test_promises PRIVATE -fno-sanitize-link-c++-runtime)
endif()
