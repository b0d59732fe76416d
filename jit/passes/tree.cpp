#include "jit/passes/tree.h"

namespace lanewise::passes {

using namespace ir;

Tree::Tree(const Function& function) : nodes_(function) { add(function.root(), nullptr); }

void Tree::add(Inst* inst, Inst* parent) {
  Node& node = nodes_[inst];
  node.parent = parent;
  node.size = infoOf(inst->op).cost;
  node.hasLoop = inst->op == Op::Loop;
  if (inst->op == Op::Exit) nodes_[inst->target].exits.push_back(inst);
  if (!inst->nest) return;
  for (Value result : inst->nest->results) nodes_[result].parent = parent;
  for (Value parameter : inst->nest->parameters) nodes_[parameter].parent = inst;
  for (const Region* region : {&inst->nest->body, &inst->nest->otherwise}) {
    for (Inst* child : *region) {
      add(child, inst);
      node.size += size(child);
      node.hasLoop |= hasLoop(child);
    }
  }
}

bool Tree::isInside(const Inst* value, const Inst* construct) const {
  const Inst* above = parent(value);
  while (above && above != construct) above = parent(above);
  return above != nullptr;
}

}  // namespace lanewise::passes
