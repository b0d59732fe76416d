lanewise_test(rays lanewise_rays Vulkan::Headers)
