#include "jit/passes/strips.h"

namespace lanewise::passes {
namespace {

/// With fewer vectors, a strip's values cost as much to move through memory as its loop saves.
constexpr unsigned kLeastVectors = 8;

bool readsImage(const ir::Inst* inst) {
  return inst->op == ir::Op::Load && inst->access().bounds == ir::Bounds::Trusted &&
         inst->access().space == ir::Space::Global;
}

}  // namespace

bool loadsTexels(const Accesses& accesses, const ir::Inst* inst) {
  return readsImage(inst) && accesses.groupOf(inst).pattern == Pattern::Scattered;
}

bool runsInStrips(const ir::Function& function, const target::Target& target) {
  if (target.strips == target::Target::Strips::None || function.width < kLeastVectors * target.lanes) return false;
  bool found = target.strips == target::Target::Strips::All;
  ir::forEachInst(function.root(), [&](const ir::Inst* inst) { found |= readsImage(inst); });
  return found;
}

}  // namespace lanewise::passes
