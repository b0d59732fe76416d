lanewise_test(process lanewise_test_vulkan Lanewise::embed lanewise_fmt)
