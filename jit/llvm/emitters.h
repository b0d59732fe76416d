// One function for each family of instructions. Each defines the instruction's value in the batch.
#pragma once

#include "jit/llvm/batch.h"

namespace lanewise::backend {

/// Fills in the body of `target`, whose first six parameters are the kernel's arguments, as i64.
void emitFunction(const ir::Function& function, const target::Target& target, llvm::Function& kernel);

void emitArithmetic(Batch& batch, const ir::Inst* inst);
void emitShuffle(Batch& batch, const ir::Inst* inst);
void emitLoads(Batch& batch, const passes::AccessGroup& group);
/// It goes before the span's loads, and sets its entry of Batch::spanPointers. A second call does nothing.
void emitSpanTest(Batch& batch, const passes::Span& span);
void emitStores(Batch& batch, const passes::AccessGroup& group);
void emitAtomic(Batch& batch, const passes::AccessGroup& group, bool resultIsUsed);

}  // namespace lanewise::backend
