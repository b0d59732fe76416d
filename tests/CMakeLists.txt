# Each folder here is one test program, declared in its own CMakeLists.txt with lanewise_test().
find_package(doctest REQUIRED)

add_library(lanewise_test_main STATIC main.cpp)
target_link_libraries(lanewise_test_main PUBLIC doctest::doctest)
target_compile_definitions(lanewise_test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_include_directories(lanewise_test_main PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_options(lanewise_test_main PRIVATE -O0)

# The validation layer of the headers' version needs a newer C++ runtime than Debian 12's, so the programs that load it
# take theirs from its prefix. Unlike a RUNPATH, an RPATH also serves the loader's search for the layer.
set(layer ${LANEWISE_TOOLS})  # Debian's layer comes with Debian's tools.
if(LANEWISE_PINNED_LAYER)
  lanewise_conda_prefix(layer ${LANEWISE_PINNED_LAYER} ${LANEWISE_PINNED_CXX_RUNTIME})
endif()
add_library(lanewise_validation_layer INTERFACE)
target_link_options(lanewise_validation_layer INTERFACE LINKER:--disable-new-dtags,-rpath,${layer}/lib)
target_compile_definitions(lanewise_validation_layer INTERFACE LANEWISE_LAYERS="${layer}/share/vulkan/explicit_layer.d")

# Test code takes longer to optimize than to run. With g++'s sanitizers, the least optimization leaves less to compile.
set(test_options -O0)
if(LANEWISE_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set(test_options -Og -fno-sanitize-address-use-after-scope --param=asan-instrumentation-with-call-threshold=0)
endif()

# lanewise_test_code(<target> [<header>]): the header, named from this folder, is precompiled for all that name it.
function(lanewise_test_code target)
  string(MAKE_C_IDENTIFIER "lanewise_test_precompiled_${ARGN}" precompiled)
  if(NOT TARGET ${precompiled})
    list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/tests/)
    add_library(${precompiled} OBJECT ${PROJECT_SOURCE_DIR}/cmake/precompiled.cpp)
    target_precompile_headers(${precompiled} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/precompiled.h ${ARGN})
    target_compile_options(${precompiled} PRIVATE ${test_options})
    if(ARGN)
      target_link_libraries(${precompiled} PRIVATE lanewise_test_main)
    endif()
  endif()
  target_compile_options(${target} PRIVATE ${test_options})
  target_precompile_headers(${target} REUSE_FROM ${precompiled})
endfunction()

# lanewise_test(<name> <library>... [PRECOMPILE <header>]) makes the program test_<name> from the current folder's
# sources.
function(lanewise_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" PRECOMPILE "")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  target_link_libraries(test_${name} PRIVATE lanewise_test_main ${arg_UNPARSED_ARGUMENTS})
  lanewise_test_code(test_${name} ${arg_PRECOMPILE})
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/tests/cache)
endfunction()

lanewise_runnable(LANEWISE_COMMAND ${PROJECT_BINARY_DIR}/lanewise)

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
