find_package(nlohmann_json REQUIRED)
lanewise_layer(runner USES workload LIBRARIES Vulkan::Vulkan nlohmann_json::nlohmann_json)
