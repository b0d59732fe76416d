// A kernel that the first thread to need it compiles, while any others that need it wait.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "jit/compiler/kernel.h"

namespace lanewise::compiler {

class LazyKernel {
 public:
  explicit LazyKernel(std::function<Kernel()> compile) : compile_(std::move(compile)) {}

  bool isCompiled() const { return compiled_.load(std::memory_order_acquire); }
  const Kernel& get();
  /// For a kernel that only does another's work faster. Gives null, without waiting, until the calls have offered
  /// enough `pixels` to be worth a compilation and that has ended.
  const Kernel* getIfHot(uint32_t pixels);

 private:
  void compileOnce();

  std::function<Kernel()> compile_;
  Kernel kernel_;
  std::mutex mutex_;
  std::atomic<bool> compiled_ = false;
  std::atomic<uint64_t> pixelsOffered_ = 0;
};

}  // namespace lanewise::compiler
