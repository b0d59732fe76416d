#include "jit/compiler/lazy_kernel.h"

#include "jit/abi/float_mode.h"

namespace lanewise::compiler {
namespace {

/// Render passes that draw less than this are over before a second compilation could pay for itself.
constexpr uint64_t kHotPixels = 1 << 19;

}  // namespace

const Kernel& LazyKernel::get() {
  if (!isCompiled()) compileOnce();
  return kernel_;
}

const Kernel* LazyKernel::getIfHot(uint32_t pixels) {
  if (isCompiled()) return &kernel_;
  const uint64_t before = pixelsOffered_.fetch_add(pixels, std::memory_order_relaxed);
  return before < kHotPixels && before + pixels >= kHotPixels ? &get() : nullptr;
}

void LazyKernel::compileOnce() {
  const std::lock_guard lock(mutex_);
  if (isCompiled()) return;
  const abi::FloatMode mode;
  kernel_ = compile_();
  compiled_.store(true, std::memory_order_release);
}

}  // namespace lanewise::compiler
