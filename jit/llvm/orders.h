// The IR's memory orders in LLVM's terms.
#pragma once

#include <llvm/IR/LLVMContext.h>
#include <llvm/Support/AtomicOrdering.h>

#include "jit/ir/access.h"

namespace lanewise::backend {

/// It is at least relaxed.
inline llvm::AtomicOrdering orderingOf(ir::Access access) {
  using enum llvm::AtomicOrdering;
  constexpr llvm::AtomicOrdering kByOrder[] = {Monotonic, Monotonic, Acquire, Release, AcquireRelease};
  return kByOrder[static_cast<size_t>(access.order)];
}

inline llvm::SyncScope::ID scopeOf(ir::Access access) {
  return access.scope == ir::SyncScope::Thread ? llvm::SyncScope::SingleThread : llvm::SyncScope::System;
}

/// Makes a load or store of one element atomic, if the access has an order.
template <typename Instruction>
Instruction* withOrder(Instruction* instruction, ir::Access access, unsigned bytes) {
  if (access.order == ir::Order::None) return instruction;
  instruction->setAlignment(llvm::Align(bytes));
  instruction->setAtomic(orderingOf(access), scopeOf(access));
  return instruction;
}

}  // namespace lanewise::backend
