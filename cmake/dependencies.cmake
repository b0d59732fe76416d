# Libraries that more than one folder uses. A folder finds the ones that are its alone.
find_package(Threads REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
include(${CMAKE_CURRENT_LIST_DIR}/khronos.cmake)
find_package(Vulkan REQUIRED)
find_package(fmt REQUIRED)

add_library(lanewise_fmt STATIC ${CMAKE_CURRENT_LIST_DIR}/fmt.cpp)
target_include_directories(lanewise_fmt SYSTEM PUBLIC $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
