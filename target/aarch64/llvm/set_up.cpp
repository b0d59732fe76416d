#include <llvm-c/Target.h>

#include "target/aarch64/levels.h"
#include "target/llvm.h"

namespace lanewise::target {

std::span<const char* const> initializeLlvm() {
  LLVMInitializeAArch64TargetInfo();
  LLVMInitializeAArch64Target();
  LLVMInitializeAArch64TargetMC();
  LLVMInitializeAArch64AsmPrinter();
  // The first three steps take time and find nothing to do in kernels. Scheduling from the end spills less.
  static constexpr const char* kOptions[] = {
      "-aarch64-enable-atomic-cfg-tidy=false", "-aarch64-enable-loop-data-prefetch=false",
      "-aarch64-enable-promote-const=false", "-misched-prera-direction=bottomup"};
  return kOptions;
}

const char* llvmTriple() { return "aarch64-unknown-linux-gnu"; }

const char* llvmCpu(const Target&) { return "generic"; }

void addAttributes(const Target& target, llvm::Function& kernel) {
  // The generic model is of an in-order core, for which LLVM spreads dependent instructions until they spill.
  kernel.addFnAttr("tune-cpu", "neoverse-n1");
  if (target.level >= kDotProduct) kernel.addFnAttr("target-features", "+dotprod,+lse");
}

/// Every operation on floats has an instruction.
std::span<const backend::Symbol> librarySymbols() { return {}; }

}  // namespace lanewise::target
