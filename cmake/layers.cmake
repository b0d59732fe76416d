# CMake would mark what it precompiles as system headers, which hides them from warnings and from clang-tidy.
set(CMAKE_PCH_PROLOGUE "")
add_library(lanewise_precompiled OBJECT ${CMAKE_CURRENT_LIST_DIR}/precompiled.cpp)
target_precompile_headers(lanewise_precompiled PRIVATE ${CMAKE_CURRENT_LIST_DIR}/precompiled.h)

# lanewise_layer(<name> [USES <layer>...] [LIBRARIES <target>...] [SOURCES <extra file>...]
#                [PRECOMPILE <header>... | PRECOMPILED_BY <layer>])
#
# Makes the static library lanewise_<name> from every source file under the current folder. The build fails if one of
# them includes a header of a layer that USES does not reach, so includes can only point down.
#
# Every file sees the headers of PRECOMPILE, or those of another layer's. That pays for headers that take long to parse
# and that some twenty files include anyway.
function(lanewise_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "PRECOMPILED_BY" "USES;LIBRARIES;SOURCES;PRECOMPILE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
  file(RELATIVE_PATH folders ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  list(TRANSFORM arg_USES PREPEND lanewise_)
  foreach(used IN LISTS arg_USES)
    get_target_property(reached ${used} LANEWISE_FOLDERS)
    list(APPEND folders ${reached})
  endforeach()
  list(REMOVE_DUPLICATES folders)
  list(JOIN folders "|" allowed)

  set(target lanewise_${name})
  add_library(${target} STATIC ${sources} ${arg_SOURCES})
  set_target_properties(${target} PROPERTIES LANEWISE_FOLDERS "${folders}" LINKER_LANGUAGE CXX)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${target} PUBLIC ${arg_USES} ${arg_LIBRARIES})
  if(arg_PRECOMPILE)
    target_precompile_headers(${target} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/precompiled.h ${arg_PRECOMPILE})
  elseif(arg_PRECOMPILED_BY)
    target_precompile_headers(${target} REUSE_FROM lanewise_${arg_PRECOMPILED_BY})
  else()
    target_precompile_headers(${target} REUSE_FROM lanewise_precompiled)
  endif()
  add_custom_command(TARGET ${target} PRE_LINK VERBATIM
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR} "-DALLOWED=${allowed}"
            -P ${PROJECT_SOURCE_DIR}/cmake/check_includes.cmake)
endfunction()

# lanewise_unoptimized(<file>...) is for code that takes no time to run, and much to optimize.
function(lanewise_unoptimized)
  set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)
endfunction()

# lanewise_vector_builds(<name>)
#
# Builds the vector loops of a layer once for each level that the target names, from the target's folder of that name.
function(lanewise_vector_builds name)
  # Debian's xsimd target asks for xtl, which is optional and not needed here.
  find_package(xsimd REQUIRED)
  target_include_directories(lanewise_${name} SYSTEM PRIVATE ${xsimd_INCLUDE_DIRS})
  foreach(build IN LISTS LANEWISE_VECTOR_BUILDS)
    string(REPLACE ":" ";" options ${build})
    list(POP_FRONT options file)
    # Unoptimized, they would leave copies of shared inline functions that only some CPUs can run.
    list(APPEND options -O2)
    # With every check inlined into these large functions, g++ would take eight minutes over each file.
    if(LANEWISE_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
      list(APPEND options
        -fno-sanitize=undefined -fno-sanitize-address-use-after-scope --param=asan-instrumentation-with-call-threshold=0)
    endif()
    set(source ${LANEWISE_TARGET_DIR}/${name}/${file})
    target_sources(lanewise_${name} PRIVATE ${source})
    set_source_files_properties(${source} PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS "${options}")
  endforeach()
endfunction()

# lanewise_shared_library(<target> <file name> <layer> <version script>)
#
# Such a library lives in other people's processes, often beside another LLVM, so it shows what the script lists and
# nothing else. It is never unloaded, because LLVM leaks on every load, and it runs no static destructors.
function(lanewise_shared_library target name layer exports)
  cmake_path(ABSOLUTE_PATH exports)
  add_library(${target} SHARED ${exports} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/no_static_destructors.cpp)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} LINKER_LANGUAGE CXX LINK_DEPENDS ${exports})
  target_link_libraries(${target} PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,lanewise_${layer}>")
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports},-z,nodelete,--as-needed)
  target_link_options(${target} PRIVATE LINKER:--wrap=__cxa_atexit)
  # Some of the static libraries bring DWARF 5, at which Valgrind 3.19 gives up.
  target_link_options(${target} PRIVATE $<$<CONFIG:Release>:LINKER:--strip-debug>)
  if(NOT LANEWISE_SANITIZE)
    target_link_options(${target} PRIVATE LINKER:--no-undefined)
  endif()
endfunction()
