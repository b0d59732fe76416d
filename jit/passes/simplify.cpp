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

/// The table that a value is, or that is its last term.
Value laneOffsetsOf(Value value) {
  Value last = value->op == Op::Add ? value->args[1] : value;
  return last->op == Op::Lanes ? last : nullptr;
}

class Simplify : public Rewriter {
 public:
  Simplify(const Function& source, Builder& builder)
      : Rewriter(source, builder), tree_(source), same_(source), dissolved_(source), laneOffsets_(source) {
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
    if (inst->op == Op::Repeat) return b.repeat(withoutLaneOffsets(inst->target, mapped(inst->args)));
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

  /// What each trip adds to a parameter, or null if it does not only add.
  Value stepOf(const Inst* parameter) const {
    const Inst* repeat = repeatOf(parameter->target);
    Value next = repeat ? resolve(repeat->args[parameter->imm]) : nullptr;
    if (!next || next->op != Op::Add) return nullptr;
    return next->args[0] == parameter ? next->args[1] : next->args[1] == parameter ? next->args[0] : nullptr;
  }

  Values withoutLaneOffsets(const Inst* loop, Values values) {
    for (Value parameter : loop->nest->parameters) {
      if (Value offsets = laneOffsets_[parameter])
        values[parameter->imm] = b.emit(Op::Sub, {values[parameter->imm], offsets});
    }
    return values;
  }

  /// The builder knows nothing of a parameter. A counter is therefore carried without its constant for each lane, and
  /// given the alignment that its start and its step share: `i = lane; i += 32` becomes `j = 0; j += 32; i = j + lane`.
  void beginLoop(Inst* loop) {
    const Values& parameters = loop->nest->parameters;
    Values initial = mapped(loop->args);
    for (Value parameter : parameters) {
      Value step = stepOf(parameter);
      laneOffsets_[parameter] = step && step->isConst() ? laneOffsetsOf(initial[parameter->imm]) : nullptr;
    }
    initial = withoutLaneOffsets(loop, std::move(initial));
    map(loop, b.beginLoop(initial, typesOf(loop->nest->results)));
    for (Value parameter : parameters) {
      Value carried = mapped(loop)->nest->parameters[parameter->imm];
      if (Value step = stepOf(parameter))
        carried->alignment = std::min(initial[parameter->imm]->alignment, step->alignment);
      map(parameter, laneOffsets_[parameter] ? b.emit(Op::Add, {carried, laneOffsets_[parameter]}) : carried);
    }
  }

  /// Copies a construct. What stands for a redundant value is used in its place, which leaves that value dead.
  void keep(Inst* inst) {
    const Nest& nest = *inst->nest;
    const auto replaceRedundant = [&](std::span<const Value> values) {
      for (Value value : values) {
        if (same_[value]) map(value, mapped(resolve(value)));
      }
    };
    inst->op == Op::Loop ? beginLoop(inst) : begin(inst);
    replaceRedundant(nest.parameters);
    visitRegions(inst);
    map(nest.results, b.end());
    if (b.reachable()) replaceRedundant(nest.results);
  }

  Tree tree_;
  InstMap<Value> same_;
  InstMap<bool> dissolved_;
  InstMap<Value> laneOffsets_;  ///< What a parameter is carried without.
};

}  // namespace

Function simplify(const Function& function) { return rewrite<Simplify>(function); }

}  // namespace lanewise::passes
