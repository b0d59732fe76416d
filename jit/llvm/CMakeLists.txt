# LLVM is linked statically: the driver is loaded into processes that may hold another LLVM.
find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
if(LANEWISE_PORTABLE)
  add_library(zstd::libzstd_shared ALIAS zstd::libzstd_static)  # LLVM asks for the first by name.
endif()
file(GLOB family_sources CONFIGURE_DEPENDS ${LANEWISE_TARGET_DIR}/llvm/*.cpp)
lanewise_layer(llvm USES passes abi LIBRARIES lanewise_target SOURCES ${family_sources} PRECOMPILE batch.h)
target_include_directories(lanewise_llvm SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(lanewise_llvm PRIVATE LLVMOrcJIT ${LANEWISE_LLVM_LIBRARIES})
