find_package(xsimd REQUIRED)
lanewise_layer(raster USES exec compiler abi LIBRARIES xsimd)

# Unoptimized, these would leave copies of shared inline functions that only some CPUs can run.
set_source_files_properties(simd/baseline.cpp PROPERTIES COMPILE_OPTIONS "-O2")
set_source_files_properties(simd/avx2.cpp PROPERTIES COMPILE_OPTIONS "-O2;-march=x86-64-v3")
