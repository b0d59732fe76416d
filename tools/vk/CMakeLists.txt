lanewise_layer(runner USES workload LIBRARIES Vulkan::Vulkan)
