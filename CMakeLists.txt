cmake_minimum_required(VERSION 3.25)
project(Lanewise VERSION 0.1.0 LANGUAGES C CXX)

option(LANEWISE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(LANEWISE_WERROR "Treat compiler warnings as errors" OFF)
set(LANEWISE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/options.cmake)
include(cmake/dependencies.cmake)
include(cmake/layers.cmake)

# From the bottom up: a folder may use only the ones before it.
foreach(folder IN ITEMS
    jit/abi jit/ir frontend jit/stages jit/passes jit/llvm jit/interpreter jit/compiler
    runtime/exec runtime/raster runtime/embed runtime/wsi runtime/vulkan tools examples)
  add_subdirectory(${folder})
endforeach()

if(LANEWISE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
