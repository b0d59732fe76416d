#include "jit/quick/plan.h"

#include <algorithm>

namespace lanewise::quick {

using ir::Inst;
using ir::Op;

Plan::Plan(const ir::Function& source)
    : function(source),
      shapes(source),
      accesses(source, shapes),
      isUniform_(source),
      positions_(source),
      lastUses_(source) {
  visit(source.root());
}

const passes::AccessGroup* Plan::groupOf(const Inst* access) const {
  const passes::AccessGroup& group = accesses.groupOf(access);
  const bool hasWords = group.elementBytes == 4 && group.bytes > 4;
  return hasWords && isUniform(access->args[ir::kBase]) && isUniform(access->args[ir::kSize]) ? &group : nullptr;
}

bool Plan::isIdle(const Inst* inst) const {
  if (!isAccess(inst->op)) return isArithmetic(inst->op) && lastUseOf(inst) == 0;
  const passes::AccessGroup* group = groupOf(inst);
  return group && group->leader != inst;
}

void Plan::use(const Inst* value) {
  lastUses_[value] = position_;
  if (value->kind() == ir::kLeaf) return;
  const auto outermost = std::ranges::upper_bound(loops_, positionOf(value), {}, &OpenLoop::start);
  if (outermost != loops_.end()) outermost->kept.push_back(value);
}

void Plan::visit(const Inst* inst) {
  positions_[inst] = ++position_;
  if (inst->type != ir::Type::Void) isUniform_[inst] = shapes.isUniform(inst);
  for (const Inst* arg : inst->args) {
    if (arg->kind() == ir::kLeaf) isUniform_[arg] = arg->op != Op::Lanes;
  }
  const passes::AccessGroup* group = isAccess(inst->op) ? groupOf(inst) : nullptr;
  if (group && group->leader != inst) return;
  for (const Inst* arg : inst->args) use(arg);
  if (group && inst->op == Op::Store) {
    for (const auto& member : group->members) use(member.inst->args[ir::kStored]);
  }
  if (inst->kind() != ir::kConstruct) return;

  const ir::Nest& nest = *inst->nest;
  for (const ir::Values* values : {&nest.parameters, &nest.results}) {
    for (const Inst* value : *values) {
      positions_[value] = position_;
      isUniform_[value] = shapes.isUniform(value);
    }
  }
  if (inst->op == Op::Loop) loops_.push_back({position_, {nest.parameters.begin(), nest.parameters.end()}});
  for (const ir::Region* region : {&nest.body, &nest.otherwise}) {
    for (const Inst* inner : *region) visit(inner);
  }
  // The end has a position of its own, so that what lasts until then is not taken for used up by the last jump.
  ++position_;
  for (const Inst* result : nest.results) lastUses_[result] = position_;
  if (inst->op != Op::Loop) return;
  for (const Inst* value : loops_.back().kept) lastUses_[value] = position_;
  loops_.pop_back();
}

}  // namespace lanewise::quick
