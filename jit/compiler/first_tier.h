// What runs a kernel until LLVM has compiled it: the quick compiler's code, or where there can be none, the
// interpreter.
#pragma once

#include <memory>

#include "jit/compiler/compiler.h"

namespace lanewise::compiler {

/// How long LLVM is likely to take.
double llvmNanosecondsFor(const ir::Function& function, const target::Target& target);

/// Several threads may run one at once.
class FirstTier {
 public:
  /// The function is masked. The options choose the tier.
  static std::unique_ptr<FirstTier> create(std::shared_ptr<const ir::Function> function, std::string_view name,
                                           const Options& options);
  virtual ~FirstTier() = default;

  virtual void run(const abi::KernelArguments& arguments) = 0;
  /// Once runs have taken this long, LLVM's code would have saved about as much time as making it takes.
  double hotNanoseconds() const { return hotNanoseconds_; }

 private:
  double hotNanoseconds_ = 0;
};

}  // namespace lanewise::compiler
