# LLVM's code generator for this family.
set(LANEWISE_LLVM_LIBRARIES LLVMAArch64CodeGen)
# Each file of raster/ and of rays/, and the option that it is built with.
set(LANEWISE_VECTOR_BUILDS baseline.cpp:-march=armv8-a)
# The quick compiler's assembler. Debian has only the static library.
target_link_libraries(lanewise_target PUBLIC asmjit)
