# LLVM's code generator for this family.
set(LANEWISE_LLVM_LIBRARIES LLVMX86CodeGen)
# Each file of raster/ and of rays/, and the option that it is built with.
set(LANEWISE_VECTOR_BUILDS baseline.cpp:-march=x86-64 avx2.cpp:-march=x86-64-v3)
