// Acts on the counts of trips.h. Either way the loop's own test is replaced: by a constant in each copy of the body, or
// by a test of a new counter.
#include <algorithm>
#include <optional>

#include "jit/ir/rewriter.h"
#include "jit/passes/instructions.h"
#include "jit/passes/passes.h"
#include "jit/passes/tree.h"
#include "jit/passes/trips.h"

namespace lanewise::passes {
namespace {

using namespace ir;

// A wide batch already hides a loop's overhead, and LLVM's time grows with the copies. What pays is folding, above all
// of indices into a variable, which can then live in registers.
constexpr uint32_t kMaxUnrolledSize = 160;
constexpr uint32_t kMaxUnrolledSizeWithVariables = 2400;
/// Each copy of a variable takes memory of its own.
constexpr uint64_t kMaxCopiedElements = 256;

/// Whether a parameter of the loop that starts as a constant goes into the value.
bool followsCounter(const Inst* loop, Value value, int depth = kMaxCounterDepth) {
  if (value->op == Op::Parameter) return value->target == loop && loop->args[value->imm]->isConst();
  const auto follows = [&](Value arg) { return followsCounter(loop, arg, depth - 1); };
  return isArithmetic(value->op) && depth > 0 && std::ranges::any_of(value->args, follows);
}

/// Whether the value is computed from constants alone, and from parameters of the loop that start as constants.
bool isPlainCounter(const Inst* loop, Value value, int depth = kMaxCounterDepth) {
  if (value->op == Op::Parameter) return value->target == loop && loop->args[value->imm]->isConst();
  const auto isPlain = [&](Value arg) { return isPlainCounter(loop, arg, depth - 1); };
  return value->isConst() || (isArithmetic(value->op) && depth > 0 && std::ranges::all_of(value->args, isPlain));
}

bool isWorthCopying(const Tree& tree, const Inst* loop, uint32_t trips) {
  bool indexesVariable = false;
  bool isInnermost = true;
  bool declaresLargeArray = false;
  forEachInst(loop, [&](const Inst* inst) {
    indexesVariable |= (inst->op == Op::Get || inst->op == Op::Set) && followsCounter(loop, inst->args[1]);
    // That is what `promote` has made of an index into a short array.
    indexesVariable |= inst->op == Op::Select && inst->args[0]->op == Op::Eq && isPlainCounter(loop, inst->args[0]);
    isInnermost &= inst->op != Op::Loop;
    declaresLargeArray |= inst->op == Op::Variable && inst->imm > kMaxCopiedElements;
  });
  if (declaresLargeArray && trips > 1) return false;
  const uint64_t size = uint64_t{trips - 1} * tree.size(loop);
  return isInnermost && (trips <= 2 || size <= (indexesVariable ? kMaxUnrolledSizeWithVariables : kMaxUnrolledSize));
}

struct Plan {
  Trips trips;
  bool copies;  ///< Otherwise the loop stays, and gets a counter of its own, which all lanes are seen to share.
};

std::optional<Plan> planFor(const Function& function, const Tree& tree, const Inst* loop) {
  std::optional<Trips> trips = loop->op == Op::Loop && repeatOf(loop) ? countTrips(function, loop) : std::nullopt;
  if (!trips) return std::nullopt;
  // Only a condition that the loop computes can be replaced.
  if (trips->condition && !(isArithmetic(trips->condition->op) && tree.isInside(trips->condition, loop))) {
    trips->condition = nullptr;
  }
  if (isWorthCopying(tree, loop, trips->count)) return Plan{*trips, true};
  const bool recounts = trips->condition && !isPlainCounter(loop, trips->condition);
  return recounts ? std::optional(Plan{*trips, false}) : std::nullopt;
}

class Unroll : public Rewriter {
 public:
  Unroll(const Function& source, Builder& builder) : Rewriter(source, builder), tree_(source), replaced_(source) {}

 private:
  void visit(Inst* inst) override {
    if (replaced_[inst]) return;
    const std::optional<Plan> plan = planFor(source(), tree_, inst);
    if (!plan) return copy(inst);
    plan->copies ? repeatBody(inst, plan->trips) : recount(inst, plan->trips);
  }

  void replace(const Inst* condition, Value replacement) {
    map(condition, replacement);
    replaced_[condition] = true;
  }

  void recount(Inst* loop, const Trips& trips) {
    const Nest& nest = *loop->nest;
    Values initial = mapped(loop->args);
    initial.push_back(b.i32(1));
    map(loop, b.beginLoop(initial, typesOf(nest.results)));
    const Values& parameters = mapped(loop)->nest->parameters;
    map(nest.parameters, parameters);
    replace(trips.condition, b.emit(trips.leavesWhen ? Op::Eq : Op::Ne, {parameters.back(), b.i32(trips.count)}));
    visitAll(std::span(nest.body).first(nest.body.size() - 1));
    if (b.reachable()) {
      Values next = mapped(repeatOf(loop)->args);
      next.push_back(b.emit(Op::Add, {parameters.back(), b.i32(1)}));
      b.repeat(next);
    }
    map(nest.results, b.end());
  }

  void repeatBody(Inst* inst, const Trips& trips) {
    const Nest& nest = *inst->nest;
    map(inst, b.beginScope(typesOf(nest.results)));
    map(nest.parameters, mapped(inst->args));
    for (uint32_t trip = 0; trip < trips.count && b.reachable(); ++trip) {
      if (trips.condition) replace(trips.condition, b.boolean((trip + 1 == trips.count) == trips.leavesWhen));
      visitAll(std::span(nest.body).first(nest.body.size() - 1));
      if (b.reachable()) map(nest.parameters, mapped(repeatOf(inst)->args));
    }
    // Nothing gets past the last copy's test.
    Values zeros;
    for (Value result : nest.results) zeros.push_back(b.constant(result->type, 0));
    b.exit(mapped(inst), zeros);
    map(nest.results, b.end());
  }

  Tree tree_;
  InstMap<bool> replaced_;
};

}  // namespace

bool canUnroll(const Function& function) {
  const Tree tree(function);
  bool found = false;
  forEachInst(function.root(), [&](const Inst* inst) { found = found || planFor(function, tree, inst); });
  return found;
}

Function unroll(const Function& function) { return rewrite<Unroll>(function); }

}  // namespace lanewise::passes
