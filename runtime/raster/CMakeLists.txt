# Debian's xsimd target asks for xtl, which is optional and not needed here.
find_package(xsimd REQUIRED)
lanewise_layer(raster USES exec compiler abi)
target_include_directories(lanewise_raster SYSTEM PRIVATE ${xsimd_INCLUDE_DIRS})

# Unoptimized, these would leave copies of shared inline functions that only some CPUs can run.
set_source_files_properties(simd/baseline.cpp simd/avx2.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
set_source_files_properties(simd/baseline.cpp PROPERTIES COMPILE_OPTIONS "-O2")
set_source_files_properties(simd/avx2.cpp PROPERTIES COMPILE_OPTIONS "-O2;-march=x86-64-v3")
