// A kernel that is interpreted until that has cost a good part of what LLVM would, and compiled from then on. Most
// kernels of a test suite never get that far.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>

#include "jit/compiler/kernel.h"
#include "jit/interpreter/interpreter.h"

namespace lanewise::compiler {

/// Several threads may run it at once. One of them compiles it, and those that start a run meanwhile wait for that.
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
  /// Does a whole run, unless the kernel is compiled by now or is due to be. Then it gives false, and `compiled` is
  /// set.
  bool interpret(const interpreter::Arguments& arguments);
  /// Tells of work that is coming, in units of fuel. If it would use up what is left, none of it is interpreted.
  void expect(double fuel);

 private:
  void compile();
  const Kernel& remainderAt(const interpreter::Program& program, const ir::Inst* loop);

  const Compilers compilers_;
  const int64_t fuel_;  ///< What all runs together may spend before the kernel is compiled.
  std::atomic<bool> isCompiled_ = false;
  std::atomic<int64_t> spent_ = 0;
  std::mutex mutex_;  ///< Guards the members below. `compiled_` may be read without it once `isCompiled_` is set.
  std::shared_ptr<const interpreter::Program> program_;  ///< Dropped once the kernel is compiled and its runs are over.
  Kernel compiled_;
  std::map<const ir::Inst*, Kernel> remainders_;  ///< By the loop at which they take over.
};

}  // namespace lanewise::compiler
