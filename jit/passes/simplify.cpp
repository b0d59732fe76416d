// The Builder folds values as they are copied. This pass does the same for constructs, which it has to see whole.
#include <algorithm>

#include "jit/ir/rewriter.h"
#include "jit/passes/instructions.h"
#include "jit/passes/passes.h"
#include "jit/passes/tree.h"

namespace lanewise::passes {
namespace {

using namespace ir;

/// Both arms and the selects together; about what a branch that is mispredicted now and then costs.
constexpr uint32_t kMaxFlattenedCost = 10;

class Simplify : public Rewriter {
 public:
  Simplify(const Function& source, Builder& builder)
      : Rewriter(source, builder), tree_(source), same_(source), dissolved_(source) {
    findRedundantValues(source.root());
  }

 private:
  Value resolve(Value value) const {
    while (same_[value]) value = same_[value];
    return value;
  }

  /// Finds the parameters that keep their first value, and the results that every exit gives the same outer value.
  void findRedundantValues(const Inst* construct) {
    const Nest& nest = *construct->nest;
    for (const Region* region : {&nest.body, &nest.otherwise}) {
      for (const Inst* inst : *region) {
        if (inst->kind() == kConstruct) findRedundantValues(inst);
      }
    }
    for (size_t i = 0; construct->op == Op::Loop && i < nest.parameters.size(); ++i) {
      Value next = repeatOf(construct) ? resolve(repeatOf(construct)->args[i]) : nest.parameters[i];
      if (next == nest.parameters[i] || next == construct->args[i]) same_[nest.parameters[i]] = construct->args[i];
    }
    const auto exits = tree_.exits(construct);
    for (size_t i = 0; !exits.empty() && i < nest.results.size(); ++i) {
      Value first = resolve(exits[0]->args[i]);
      const auto agrees = [&](const Inst* exit) { return resolve(exit->args[i]) == first; };
      if (std::ranges::all_of(exits, agrees) && !tree_.isInside(first, construct)) same_[nest.results[i]] = first;
    }
  }

  void visit(Inst* inst) override {
    if (inst->op == Op::Exit && dissolved_[inst->target]) return map(inst->target->nest->results, mapped(inst->args));
    if (inst->kind() != kConstruct) return copy(inst);
    const Nest& nest = *inst->nest;
    if (inst->op == Op::If) {
      Value condition = mapped(inst->args[0]);
      if (condition->isConst()) return dissolve(inst, condition->imm != 0 ? nest.body : nest.otherwise);
      if (isCheap(inst)) return flatten(inst, condition);
    } else if (inst->op == Op::Scope || (inst->op == Op::Loop && !repeatOf(inst))) {
      map(nest.parameters, mapped(inst->args));
      if (tree_.exits(inst).size() == (endsInExit(nest.body, inst) ? 1 : 0)) return dissolve(inst, nest.body);
    }
    keep(inst);
  }

  /// Copies a region without its construct, which only the region's last instruction may exit.
  void dissolve(const Inst* construct, const Region& region) {
    dissolved_[construct] = true;
    visitAll(region);
  }

  bool isCheap(const Inst* branch) const {
    uint32_t cost = 0;
    for (const Region* arm : {&branch->nest->body, &branch->nest->otherwise}) {
      if (!endsInExit(*arm, branch)) return false;
      for (const Inst* inst : std::span(*arm).first(arm->size() - 1)) {
        if (!mayRunInVain(inst, source()) || (inst->op == Op::Load && !inst->args[kOffset]->isConst())) return false;
        cost += tree_.size(inst);
      }
    }
    for (Value result : branch->nest->results) cost += same_[result] ? 0 : 1;
    return cost <= kMaxFlattenedCost;
  }

  void flatten(const Inst* branch, Value condition) {
    const Values& results = branch->nest->results;
    dissolve(branch, branch->nest->body);
    const Values taken = mapped(results);
    dissolve(branch, branch->nest->otherwise);
    for (size_t i = 0; i < results.size(); ++i) map(results[i], b.select(condition, taken[i], mapped(results[i])));
  }

  /// Copies a construct. What stands for a redundant value is used in its place, which leaves that value dead.
  void keep(Inst* inst) {
    const Nest& nest = *inst->nest;
    const auto replaceRedundant = [&](std::span<const Value> values) {
      for (Value value : values) {
        if (same_[value]) map(value, mapped(resolve(value)));
      }
    };
    begin(inst);
    replaceRedundant(nest.parameters);
    visitRegions(inst);
    map(nest.results, b.end());
    if (b.reachable()) replaceRedundant(nest.results);
  }

  Tree tree_;
  InstMap<Value> same_;
  InstMap<bool> dissolved_;
};

}  // namespace

Function simplify(const Function& function) { return rewrite<Simplify>(function); }

}  // namespace lanewise::passes
