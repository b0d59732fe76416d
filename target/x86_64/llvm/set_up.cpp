#include <llvm-c/Target.h>

#include <cmath>

#include "target/llvm.h"
#include "target/x86_64/levels.h"

namespace lanewise::target {
namespace {

template <typename To, typename From>
To convert(From value) {
  return static_cast<To>(value);
}

}  // namespace

std::span<const char* const> initializeLlvm() {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
  // The first two steps take time and find nothing to do in kernels.
  static constexpr const char* kOptions[] = {"-x86-machine-combiner=false", "-x86-cmov-converter=false",
                                             "-x86-asm-syntax=intel"};
  return kOptions;
}

const char* llvmTriple() { return "x86_64-unknown-linux-gnu"; }

const char* llvmCpu(const Target& target) {
  constexpr const char* kByLevel[] = {"x86-64", "x86-64-v3", "x86-64-v4"};
  return kByLevel[target.level];
}

void addAttributes(const Target& target, llvm::Function& kernel) {
  if (target.hasByteDot) kernel.addFnAttr("target-features", target.level == kAvx512 ? "+avx512vnni" : "+avxvnni");
  // Without these, LLVM splits each vector of 512 bits in two.
  kernel.addFnAttr("prefer-vector-width", "512");
  kernel.addFnAttr("min-legal-vector-width", "512");
}

void finishModule(llvm::Module&) {}

std::span<const backend::Symbol> librarySymbols() {
  using backend::addressOf;
  // All levels need the first, and only the baseline the others.
  static const backend::Symbol kSymbols[] = {
      {"__truncdfhf2", addressOf(convert<_Float16, double>)},
      {"__truncsfhf2", addressOf(convert<_Float16, float>)},
      {"__extendhfsf2", addressOf(convert<float, _Float16>)},
      {"fmaf", addressOf(fmaf)},
      {"fma", addressOf<double, double, double, double>(fma)},
      {"fminf", addressOf(fminf)},
      {"fmaxf", addressOf(fmaxf)},
      {"floorf", addressOf(floorf)},
      {"floor", addressOf<double, double>(floor)},
      {"ceilf", addressOf(ceilf)},
      {"ceil", addressOf<double, double>(ceil)},
      {"truncf", addressOf(truncf)},
      {"trunc", addressOf<double, double>(trunc)},
      {"roundevenf", addressOf(roundevenf)},
      {"roundeven", addressOf(roundeven)},
  };
  return kSymbols;
}

}  // namespace lanewise::target
