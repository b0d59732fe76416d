// Kernels spill to the stack, and the code around the compiler recurses. Both run on threads of the application, which
// may have a few KiB of stack, or be in a fiber. Such a thread changes to a spare stack for as long as the work takes.
// One that has room stays on its own, where garbage collectors and profilers expect it.
#pragma once

#include <cstddef>
#include <functional>
#include <type_traits>

namespace lanewise::compiler {

/// Kernels are cut into functions of some thousands of instructions, each of which spills one register at most.
inline constexpr size_t kKernelStackBytes = 1 << 20;

bool hasStackRoom(size_t bytes = kKernelStackBytes);
/// Throws what `work` throws, and std::bad_alloc if no stack can be mapped.
void onSpareStack(const std::function<void()>& work);
/// The same on a stack of this size, which is mapped for this call alone. Only the pages that are touched take memory.
void onNewStack(size_t bytes, const std::function<void()>& work);

/// Runs `work` on this thread, with stack enough for any kernel.
template <typename Work>
std::invoke_result_t<Work> withStackRoom(const Work& work) {
  if (hasStackRoom()) return work();
  if constexpr (std::is_void_v<std::invoke_result_t<Work>>) {
    onSpareStack(std::cref(work));
  } else {
    std::invoke_result_t<Work> result{};
    onSpareStack([&] { result = work(); });
    return result;
  }
}

}  // namespace lanewise::compiler
