// The IR's memory orders in C++'s terms.
#pragma once

#include <atomic>

#include "jit/ir/access.h"

namespace lanewise::interpreter {

/// One thread sees its own steps in order, so only the scope of the device needs anything.
inline void fenceFor(ir::Access access) {
  if (access.scope == ir::SyncScope::Thread) return;
  if (acquires(access.order)) std::atomic_thread_fence(std::memory_order_acquire);
  if (releases(access.order)) std::atomic_thread_fence(std::memory_order_release);
}

}  // namespace lanewise::interpreter
