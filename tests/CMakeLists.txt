# Each folder here is one test program, declared in its own CMakeLists.txt with lanewise_test().
find_package(doctest REQUIRED)

add_library(lanewise_test_main STATIC main.cpp)
target_link_libraries(lanewise_test_main PUBLIC doctest::doctest)
target_compile_definitions(lanewise_test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_include_directories(lanewise_test_main PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_options(lanewise_test_main PRIVATE -O0)

add_library(lanewise_test_precompiled OBJECT ${PROJECT_SOURCE_DIR}/cmake/precompiled.cpp)
target_precompile_headers(lanewise_test_precompiled PRIVATE ${PROJECT_SOURCE_DIR}/cmake/precompiled.h)
target_compile_options(lanewise_test_precompiled PRIVATE -O0)

# The validation layer of the headers' version needs a newer C++ runtime than Debian 12's, so the programs that load it
# take theirs from its prefix. Unlike a RUNPATH, an RPATH also serves the loader's search for the layer.
lanewise_conda_prefix(layer vulkan-validation-layers=1.4.341.0=h95c1ebc_0 libstdcxx=16.2.0=h934c35e_7)
add_library(lanewise_validation_layer INTERFACE)
target_link_options(lanewise_validation_layer INTERFACE LINKER:--disable-new-dtags,-rpath,${layer}/lib)
target_compile_definitions(lanewise_validation_layer INTERFACE LANEWISE_LAYERS="${layer}/share/vulkan/explicit_layer.d")

# Test code takes longer to optimize than to run.
function(lanewise_test_code target)
  target_compile_options(${target} PRIVATE -O0)
  target_precompile_headers(${target} REUSE_FROM lanewise_test_precompiled)
endfunction()

# lanewise_test(<name> <library>...) makes the program test_<name> from the current folder's sources.
function(lanewise_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  target_link_libraries(test_${name} PRIVATE lanewise_test_main ${ARGN})
  lanewise_test_code(test_${name})
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/tests/cache)
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
