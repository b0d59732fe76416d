# Debian's xsimd target asks for xtl, which is optional and not needed here.
find_package(xsimd REQUIRED)
lanewise_layer(raster USES exec compiler abi)
target_include_directories(lanewise_raster SYSTEM PRIVATE ${xsimd_INCLUDE_DIRS})

# The vector loops are built once for each level that the target names.
foreach(build IN LISTS LANEWISE_RASTER_BUILDS)
  string(REPLACE ":" ";" options ${build})
  list(POP_FRONT options file)
  # Unoptimized, they would leave copies of shared inline functions that only some CPUs can run.
  list(APPEND options -O2)
  # With every check inlined into these large functions, g++ would take eight minutes over each file.
  if(LANEWISE_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    list(APPEND options
      -fno-sanitize=undefined -fno-sanitize-address-use-after-scope --param=asan-instrumentation-with-call-threshold=0)
  endif()
  set(source ${LANEWISE_TARGET_DIR}/raster/${file})
  target_sources(lanewise_raster PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS "${options}")
endforeach()
