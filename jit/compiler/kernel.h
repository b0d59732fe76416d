// What the compiler gives: code that is called in one way, whichever tier it is in.
#pragma once

#include <memory>
#include <string>

#include "jit/abi/kernel.h"

namespace lanewise::compiler {

class Monitor;
class TieredKernel;

/// Code to run, which is freed with the last copy.
struct Kernel {
  /// Takes what abi::KernelEntry does, but for the frame. Throws if it was time to compile the kernel and that
  /// failed, or if the monitor stopped it.
  void run(std::byte* scratch, const void* arguments, uint64_t first = 0, uint64_t second = 0, uint64_t third = 0,
           uint64_t fourth = 0) const;
  bool isInterpreted() const;
  /// Tells of batches that are about to run, so that a kernel which they would make hot is compiled first.
  void expect(double batches) const;

  abi::KernelEntry entry = nullptr;  ///< Null if the kernel starts in the interpreter.
  uint32_t scratchBytes = 0;
  uint64_t frameBytes = 0;  ///< `run` allocates the frame, for each call.
  unsigned width = 0;
  /// Roughly the vector instructions that one batch runs, if each loop went round a few times.
  uint32_t cost = 0;
  std::shared_ptr<const void> code;
  std::shared_ptr<TieredKernel> tiered;
  std::shared_ptr<Monitor> monitor;
  std::string shader;  ///< Its description, if there is a monitor.
};

}  // namespace lanewise::compiler
