lanewise_test(promises lanewise_test_vulkan lanewise_fmt)
# The driver has to find this program's operator new.
set_target_properties(test_promises PROPERTIES ENABLE_EXPORTS ON)
