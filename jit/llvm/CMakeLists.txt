# LLVM is linked statically: the driver is loaded into processes that may hold another LLVM.
find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
lanewise_layer(llvm USES passes abi)
target_include_directories(lanewise_llvm SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(lanewise_llvm PRIVATE LLVMOrcJIT LLVMX86CodeGen)
