find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(lanewise ${sources})
target_link_libraries(lanewise PRIVATE lanewise_exec lanewise_amber lanewise_bare lanewise_compare CLI11::CLI11)
target_link_options(lanewise PRIVATE LINKER:--as-needed)  # LLVM lists libraries that nothing here calls.
target_compile_definitions(lanewise PRIVATE LANEWISE_VERSION="${PROJECT_VERSION}")
target_precompile_headers(lanewise REUSE_FROM lanewise_precompiled)
# Reading arguments takes no time to run, and much to optimize.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)
