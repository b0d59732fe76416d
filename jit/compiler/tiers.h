// A kernel that is interpreted until that has cost a good part of what LLVM would, and compiled from then on. Most
// kernels of a test suite never get that far.
#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "jit/compiler/compiler.h"
#include "jit/interpreter/interpreter.h"

namespace lanewise::compiler {

/// Several threads may run it at once.
class TieredKernel {
 public:
  /// Both give machine code for a masked function: the kernel's own, and that of the remainder of a run.
  struct Compilers {
    std::function<Kernel(const ir::Function&)> whole;
    std::function<Kernel(ir::Function)> remainder;
  };

  /// The function is masked. See Options::patience.
  TieredKernel(ir::Function function, Compilers compilers, double patience);

  /// Null until it is compiled.
  const Kernel* compiled() const { return isCompiled_.load(std::memory_order_acquire) ? &compiled_ : nullptr; }
  void run(const interpreter::Arguments& arguments);
  /// Tells of work that is coming, in units of fuel. If it would use up what is left, none of it is interpreted.
  void expect(double fuel);

 private:
  void compile();
  const Kernel& remainderAt(const interpreter::Program& program, const ir::Inst* loop);

  const Compilers compilers_;
  const int64_t fuel_;  ///< What all runs together may spend before the kernel is compiled.
  std::atomic<bool> isCompiled_ = false;
  std::atomic<int64_t> spent_ = 0;
  std::mutex mutex_;
  std::shared_ptr<const interpreter::Program> program_;  ///< Dropped once the kernel is compiled.
  Kernel compiled_;
  std::map<const ir::Inst*, Kernel> remainders_;
};

}  // namespace lanewise::compiler
