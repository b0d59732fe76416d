# Static, so that the tarball runs on a system with little more than the Vulkan loader.
find_library(LANEWISE_PNG libpng.a REQUIRED)
find_package(ZLIB REQUIRED)
lanewise_layer(workload USES calls registry spirv_module LIBRARIES ${LANEWISE_PNG} ZLIB::ZLIB PRECOMPILE workload.h)
