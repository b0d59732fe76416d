lanewise_layer(runner USES workload LIBRARIES Vulkan::Vulkan PRECOMPILED_BY workload)

# The path from the installed command to the installed manifest, so that the two can be moved together.
cmake_path(RELATIVE_PATH LANEWISE_MANIFEST_DIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR} OUTPUT_VARIABLE manifests)
target_compile_definitions(lanewise_runner PRIVATE LANEWISE_INSTALLED_MANIFEST="${manifests}/lanewise_icd.json")
