lanewise_layer(programs USES compare PRECOMPILED_BY workload)

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR} OUTPUT_VARIABLE libraries)
target_compile_definitions(lanewise_programs PRIVATE LANEWISE_PRIVATE_LIBRARIES="${libraries}/lanewise")
