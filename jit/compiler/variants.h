// The kernels of one shader, each specialized on a different state of its views and samplers.
#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <optional>

#include "jit/stages/bound_images.h"

namespace lanewise::compiler {

/// Several threads may use it at once. A kernel lives as long as the Variants.
template <typename Kernel>
class Variants {
 public:
  /// A shader that meets more states than this gets the general kernel for the rest.
  static constexpr size_t kCapacity = 8;

  /// The kernel for what is bound now. `compile(const stages::BoundImages*)` makes one if need be; null asks it for
  /// the general one.
  template <typename Compile>
  const Kernel& get(const stages::BoundImages& slots, const abi::Bindings& bindings, const Compile& compile) {
    if (const Kernel* kernel = find(bindings)) return *kernel;
    const std::lock_guard lock(mutex_);
    if (const Kernel* kernel = find(bindings)) return *kernel;
    const size_t index = count_.load(std::memory_order_relaxed);
    const bool general = index == kCapacity;
    // No records at all match any bindings.
    stages::BoundImages bound = general ? stages::BoundImages() : slots.capture(bindings);
    Kernel kernel = compile(general ? nullptr : &bound);
    variants_[index].emplace(std::move(bound), std::move(kernel));
    count_.store(index + 1, std::memory_order_release);
    return variants_[index]->second;
  }

 private:
  const Kernel* find(const abi::Bindings& bindings) const {
    const size_t count = count_.load(std::memory_order_acquire);
    for (size_t i = 0; i < count; ++i) {
      if (variants_[i]->first.matches(bindings)) return &variants_[i]->second;
    }
    return nullptr;
  }

  std::array<std::optional<std::pair<stages::BoundImages, Kernel>>, kCapacity + 1> variants_;
  std::atomic<size_t> count_ = 0;
  std::mutex mutex_;
};

}  // namespace lanewise::compiler
