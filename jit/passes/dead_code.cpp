// Marks what the effects need, and copies only that. A parameter or result needs what the jumps hand to it, and a
// variable its `set`s, so a cycle of values that only feed each other is dropped too. Never to end is an
// effect, so a loop stays unless it is known to end.
#include <utility>

#include "jit/ir/rewriter.h"
#include "jit/passes/instructions.h"
#include "jit/passes/passes.h"
#include "jit/passes/tree.h"
#include "jit/passes/trips.h"

namespace lanewise::passes {
namespace {

using namespace ir;

bool hasEffect(const Function& function, const Inst* inst) {
  if (inst->op == Op::Image) return function.imageOps[inst->imm].writes() || function.imageOps[inst->imm].isVolatile;
  if (inst->op == Op::Load || inst->op == Op::MatrixLoad) return inst->access().isVolatile;
  return inst->kind() == kEffect && inst->op != Op::Set;
}

class RemoveDeadCode : public Rewriter {
 public:
  RemoveDeadCode(const Function& source, Builder& builder)
      : Rewriter(source, builder), tree_(source), live_(source), sets_(source) {
    need(source.root());
    std::vector<Inst*> loops;
    forEachInst(source.root(), [&](Inst* inst) {
      if (inst->op == Op::Set) sets_[inst->args[0]].push_back(inst);
      if (inst->op == Op::Loop) loops.push_back(inst);
      if (hasEffect(source, inst)) need(inst);
    });
    finishWork();
    for (Inst* loop : loops) {
      if (!live_[loop] && !mustEnd(source, loop)) need(loop);
    }
    finishWork();
  }

 private:
  void need(Inst* inst) {
    if (inst && !std::exchange(live_[inst], true)) work_.push_back(inst);
  }

  void finishWork() {
    while (!work_.empty()) {
      Inst* inst = work_.back();
      work_.pop_back();
      needInputsOf(inst);
    }
  }

  void needInputsOf(Inst* inst) {
    need(tree_.parent(inst));
    if (inst->kind() == kProjection) return needSourcesOf(inst);
    if (inst->kind() != kTerminator && inst->op != Op::Loop) {
      for (Value arg : inst->args) need(arg);
    }
    for (Inst* set : sets_[inst]) need(set);
    if (inst->kind() != kConstruct) return;
    for (Inst* exit : tree_.exits(inst)) need(exit);
    need(inst->nest->body.back());
    if (inst->op == Op::If) need(inst->nest->otherwise.back());
  }

  void needSourcesOf(const Inst* projection) {
    Inst* owner = projection->target;
    need(owner);
    if (projection->op == Op::Result) {
      for (const Inst* exit : tree_.exits(owner)) need(exit->args[projection->imm]);
    } else if (owner->op == Op::Loop) {
      need(owner->args[projection->imm]);
      if (repeatOf(owner)) need(repeatOf(owner)->args[projection->imm]);
    }
  }

  /// Those of `values` whose receiver is live.
  Values keptOf(std::span<const Value> values, std::span<const Value> receivers) const {
    Values kept;
    for (size_t i = 0; i < values.size(); ++i) {
      if (live_[receivers[i]]) kept.push_back(values[i]);
    }
    return kept;
  }

  void visit(Inst* inst) override {
    if (!live_[inst]) return;
    if (inst->op == Op::Repeat) return b.repeat(mapped(keptOf(inst->args, receiversOf(inst))));
    if (inst->op == Op::Exit) return b.exit(mapped(inst->target), mapped(keptOf(inst->args, receiversOf(inst))));
    if (inst->kind() != kConstruct || inst->op == Op::Workgroup) return copy(inst);

    const Nest& nest = *inst->nest;
    const Values results = keptOf(nest.results, nest.results);
    const Values args = inst->op == Op::Loop ? mapped(keptOf(inst->args, nest.parameters)) : mapped(inst->args);
    map(inst, b.begin(inst->op, args, typesOf(results)));
    map(keptOf(nest.parameters, nest.parameters), mapped(inst)->nest->parameters);
    visitRegions(inst);
    map(results, b.end());
  }

  Tree tree_;
  InstMap<bool> live_;
  InstMap<std::vector<Inst*>> sets_;  ///< By variable.
  std::vector<Inst*> work_;
};

}  // namespace

Function removeDeadCode(const Function& function) { return rewrite<RemoveDeadCode>(function); }

}  // namespace lanewise::passes
