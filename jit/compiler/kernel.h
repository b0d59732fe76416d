// What the compiler gives: code that is called in one way, whichever tier it is in.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "jit/abi/kernel.h"

namespace lanewise::compiler {

class Monitor;
class Speculation;
class TieredKernel;

/// Calls machine code, with a frame of its own.
void enter(abi::KernelEntry entry, uint64_t frameBytes, const abi::KernelArguments& arguments);

/// Code to run, which is freed with the last copy.
struct Kernel {
  /// Takes what abi::KernelEntry does, but for the frame. Throws if the monitor stopped it.
  void run(std::byte* scratch, const void* arguments, uint64_t first = 0, uint64_t second = 0, uint64_t third = 0,
           uint64_t fourth = 0) const;
  /// Whether it runs LLVM's code by now.
  bool isOptimized() const;
  /// A compute kernel is run only through this, which gives `work` the code that suits the bindings, and times it. The
  /// work before the dispatch must have finished. One call of each dispatch says that it starts it.
  void withVersion(const abi::Bindings& bindings, bool startsDispatch,
                   const std::function<void(const Kernel&)>& work) const;

  abi::KernelEntry entry = nullptr;  ///< Null if the kernel starts in a first tier.
  uint32_t scratchBytes = 0;
  uint64_t frameBytes = 0;  ///< `run` allocates the frame, for each call.
  unsigned width = 0;
  /// Roughly the vector instructions that one batch runs, if each loop went round a few times.
  uint32_t cost = 0;
  uint32_t invocations = 0;     ///< Of a compute shader, in a workgroup.
  uint32_t groupsPerBatch = 1;  ///< Neighbours in x share a batch only if one call runs them.
  std::shared_ptr<const void> code;
  std::shared_ptr<TieredKernel> tiered;
  std::shared_ptr<Speculation> speculation;  ///< If so, it holds all the code.
  std::shared_ptr<Monitor> monitor;
  std::string shader;  ///< Its description, if the kernel holds one.
};

}  // namespace lanewise::compiler
