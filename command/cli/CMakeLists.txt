find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(lanewise ${sources})
target_link_libraries(lanewise PRIVATE lanewise_exec lanewise_amber lanewise_bare lanewise_programs CLI11::CLI11)
add_dependencies(lanewise lanewise_capture_library)
target_link_options(lanewise PRIVATE LINKER:--as-needed)  # LLVM lists libraries that nothing here calls.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR} OUTPUT_VARIABLE libraries)
set_target_properties(lanewise PROPERTIES INSTALL_RPATH "$ORIGIN/${libraries}/lanewise;$ORIGIN/${libraries}/lanewise/loader")
if(LANEWISE_PORTABLE)
  set_target_properties(lanewise PROPERTIES BUILD_RPATH ${LANEWISE_CXX_RUNTIME}/lib)
endif()
target_compile_definitions(lanewise PRIVATE LANEWISE_VERSION="${PROJECT_VERSION}")
target_precompile_headers(lanewise REUSE_FROM lanewise_precompiled)
add_custom_command(TARGET lanewise POST_BUILD COMMAND lanewise completion bash > ${CMAKE_CURRENT_BINARY_DIR}/lanewise.bash)
# Reading arguments takes no time to run, and much to optimize.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)
