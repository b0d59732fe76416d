# The folder of a CPU family has the name that CMake gives its processor.
set(family ${CMAKE_CURRENT_SOURCE_DIR}/${CMAKE_SYSTEM_PROCESSOR})
if(NOT EXISTS ${family}/family.cmake)
  message(FATAL_ERROR "Lanewise has no target for the processor '${CMAKE_SYSTEM_PROCESSOR}': see docs/targets.md")
endif()

# The files at the top of that folder depend on nothing. Each subfolder is built as a part of the layer that it serves.
file(GLOB sources CONFIGURE_DEPENDS ${family}/*.cpp)
add_library(lanewise_target STATIC ${sources})
target_include_directories(lanewise_target PUBLIC ${PROJECT_SOURCE_DIR})
include(${family}/family.cmake)
set(LANEWISE_TARGET_DIR ${family} PARENT_SCOPE)
foreach(variable IN ITEMS LANEWISE_LLVM_LIBRARIES LANEWISE_VECTOR_BUILDS)
  set(${variable} ${${variable}} PARENT_SCOPE)
endforeach()

file(GLOB_RECURSE neutral CONFIGURE_DEPENDS ../jit/*.cpp ../jit/*.h ../runtime/*.cpp ../runtime/*.h)
add_custom_command(OUTPUT neutral.stamp DEPENDS ${neutral} check_neutral.cmake VERBATIM
  COMMAND ${CMAKE_COMMAND} "-DFOLDERS=${PROJECT_SOURCE_DIR}/jit;${PROJECT_SOURCE_DIR}/runtime"
          -P ${CMAKE_CURRENT_SOURCE_DIR}/check_neutral.cmake
  COMMAND ${CMAKE_COMMAND} -E touch neutral.stamp)
add_custom_target(lanewise_check_neutral ALL DEPENDS neutral.stamp)
