cmake_minimum_required(VERSION 3.25)
project(Lanewise VERSION 0.1.0 LANGUAGES C CXX)

option(LANEWISE_DRIVER "Build the driver and the command, besides the embedding library" ${PROJECT_IS_TOP_LEVEL})
option(LANEWISE_TESTS "Build the tests, if the driver is built" ${PROJECT_IS_TOP_LEVEL})
option(LANEWISE_WERROR "Treat compiler warnings as errors" OFF)
set(LANEWISE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

# The folder of a CPU family has the name that CMake gives its processor.
set(LANEWISE_TARGET_DIR ${PROJECT_SOURCE_DIR}/target/${CMAKE_SYSTEM_PROCESSOR})
if(NOT EXISTS ${LANEWISE_TARGET_DIR}/platform.cmake)
  message(FATAL_ERROR "Lanewise has no target for the processor '${CMAKE_SYSTEM_PROCESSOR}': see docs/targets.md")
endif()
include(${LANEWISE_TARGET_DIR}/platform.cmake)

include(GNUInstallDirs)
include(cmake/launcher.cmake)
include(cmake/options.cmake)
include(cmake/dependencies.cmake)
include(cmake/layers.cmake)

# From the bottom up: a folder may use only the ones before it.
foreach(folder IN ITEMS
    target jit/abi jit/ir jit/codecs jit/frontend jit/stages jit/passes jit/llvm jit/interpreter jit/quick jit/compiler
    runtime/exec runtime/embed)
  add_subdirectory(${folder})
endforeach()
if(NOT LANEWISE_DRIVER)
  return()
endif()

set(LANEWISE_MANIFEST_DIR ${CMAKE_INSTALL_FULL_DATADIR}/vulkan/icd.d)
foreach(folder IN ITEMS runtime/raster runtime/rays runtime/wsi runtime/vulkan command examples/embed)
  add_subdirectory(${folder})
endforeach()
include(cmake/install.cmake)
include(cmake/package.cmake)

if(LANEWISE_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench/steps)
endif()
