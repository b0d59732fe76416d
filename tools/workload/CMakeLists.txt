find_package(PNG REQUIRED)
lanewise_layer(workload USES registry spirv_module LIBRARIES PNG::PNG)
