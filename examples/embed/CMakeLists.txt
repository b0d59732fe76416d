cmake_minimum_required(VERSION 3.25)
project(Saxpy CXX)

# A project that has added Lanewise's source has the target already.
if(NOT TARGET Lanewise::embed)
  find_package(Lanewise 0.1 REQUIRED)
endif()

find_program(GLSLANG_VALIDATOR glslangValidator REQUIRED)
add_custom_command(OUTPUT saxpy_spirv.h DEPENDS saxpy.comp VERBATIM
  COMMAND ${GLSLANG_VALIDATOR} --quiet -V --vn kSaxpySpirv -o saxpy_spirv.h ${CMAKE_CURRENT_SOURCE_DIR}/saxpy.comp)

add_executable(example_saxpy saxpy.cpp saxpy_spirv.h)
target_include_directories(example_saxpy PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(example_saxpy PRIVATE Lanewise::embed)
