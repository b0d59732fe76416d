# Debian's xsimd target asks for xtl, which is optional and not needed here.
find_package(xsimd REQUIRED)
lanewise_layer(raster USES exec compiler abi)
target_include_directories(lanewise_raster SYSTEM PRIVATE ${xsimd_INCLUDE_DIRS})

# Unoptimized, these would leave copies of shared inline functions that only some CPUs can run.
set_source_files_properties(simd/baseline.cpp simd/avx2.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
set_source_files_properties(simd/baseline.cpp PROPERTIES COMPILE_OPTIONS "-O2")
set_source_files_properties(simd/avx2.cpp PROPERTIES COMPILE_OPTIONS "-O2;-march=x86-64-v3")
# With every check inlined into these large functions, g++ would take eight minutes over each file.
if(LANEWISE_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set_property(SOURCE simd/baseline.cpp simd/avx2.cpp APPEND PROPERTY COMPILE_OPTIONS
    -fno-sanitize=undefined -fno-sanitize-address-use-after-scope --param=asan-instrumentation-with-call-threshold=0)
endif()
