#include <algorithm>
#include <optional>

#include "jit/ir/evaluate.h"
#include "jit/ir/rewriter.h"
#include "jit/passes/passes.h"
#include "jit/passes/tree.h"

namespace lanewise::passes {
namespace {

using namespace ir;

// A wide batch already hides a loop's overhead, and LLVM's time grows with the copies. What pays is folding, above all
// of indices into a variable, which can then live in registers.
constexpr uint32_t kMaxTrips = 64;
constexpr uint32_t kMaxUnrolledSize = 160;
constexpr uint32_t kMaxUnrolledSizeWithVariables = 2400;
constexpr int kMaxCounterDepth = 8;

using Bits = std::optional<uint64_t>;

/// The value in an iteration, if constants and the parameters known in that iteration decide it.
Bits valueIn(const Inst* loop, std::span<const Bits> parameters, Value value, int depth = kMaxCounterDepth) {
  if (value->isConst()) return value->imm;
  if (value->op == Op::Parameter && value->target == loop) return parameters[value->imm];
  if (!isArithmetic(value->op) || depth == 0) return std::nullopt;
  std::array<uint64_t, 3> args{};
  for (size_t i = 0; i < value->args.size(); ++i) {
    const Bits arg = valueIn(loop, parameters, value->args[i], depth - 1);
    if (!arg) return std::nullopt;
    args[i] = *arg;
  }
  return evaluate(value->op, value->type, value->args[0]->type, args, value->imm);
}

/// The branches that every iteration reaches unless it has left the loop.
std::vector<const Inst*> testsOf(const Inst* loop) {
  std::vector<const Inst*> tests;
  for (const Inst* inst : loop->nest->body) {
    while (inst && inst->op == Op::Scope) {
      const auto first = std::ranges::find(inst->nest->body, kConstruct, &Inst::kind);
      inst = first != inst->nest->body.end() ? *first : nullptr;
    }
    if (inst && inst->op == Op::If) tests.push_back(inst);
  }
  return tests;
}

/// How many times the body is started, if that is known and small.
std::optional<uint32_t> countTrips(const Inst* loop) {
  const std::vector<const Inst*> tests = testsOf(loop);
  std::vector<Bits> parameters;
  for (Value arg : loop->args) parameters.push_back(arg->isConst() ? Bits(arg->imm) : std::nullopt);
  for (uint32_t trips = 1; trips <= kMaxTrips + 1; ++trips) {
    for (const Inst* test : tests) {
      const Bits condition = valueIn(loop, parameters, test->args[0]);
      if (!condition) continue;
      const Inst* last = (*condition != 0 ? test->nest->body : test->nest->otherwise).back();
      if (last->op == Op::Exit && last->target->id <= loop->id) return trips;
    }
    std::vector<Bits> next;
    for (Value arg : repeatOf(loop)->args) next.push_back(valueIn(loop, parameters, arg));
    if (next == parameters) break;
    parameters = std::move(next);
  }
  return std::nullopt;
}

/// Whether a parameter of the loop goes into the value.
bool followsCounter(const Inst* loop, Value value, int depth = kMaxCounterDepth) {
  if (value->op == Op::Parameter) return value->target == loop && loop->args[value->imm]->isConst();
  const auto follows = [&](Value arg) { return followsCounter(loop, arg, depth - 1); };
  return isArithmetic(value->op) && depth > 0 && std::ranges::any_of(value->args, follows);
}

/// The number of copies to make, or 0.
uint32_t copiesOf(const Tree& tree, const Inst* loop) {
  if (loop->op != Op::Loop || !repeatOf(loop)) return 0;
  bool indexesVariable = false;
  bool isInnermost = true;
  forEachInst(loop, [&](const Inst* inst) {
    indexesVariable |= (inst->op == Op::Get || inst->op == Op::Set) && followsCounter(loop, inst->args[1]);
    isInnermost &= inst->op != Op::Loop;
  });
  const uint32_t trips = isInnermost ? countTrips(loop).value_or(0) : 0;
  const uint64_t size = uint64_t{std::max(trips, 1U) - 1} * tree.size(loop);
  return trips <= 2 || size <= (indexesVariable ? kMaxUnrolledSizeWithVariables : kMaxUnrolledSize) ? trips : 0;
}

class Unroll : public Rewriter {
 public:
  Unroll(const Function& source, Builder& builder) : Rewriter(source, builder), tree_(source) {}

 private:
  void visit(Inst* inst) override {
    const uint32_t copies = copiesOf(tree_, inst);
    if (copies == 0) return copy(inst);
    const Nest& nest = *inst->nest;
    map(inst, b.beginScope(typesOf(nest.results)));
    map(nest.parameters, mapped(inst->args));
    for (uint32_t trip = 0; trip < copies && b.reachable(); ++trip) {
      visitAll(std::span(nest.body).first(nest.body.size() - 1));
      if (b.reachable()) map(nest.parameters, mapped(repeatOf(inst)->args));
    }
    // Nothing gets past the last copy's test, which `simplify` will see.
    Values zeros;
    for (Value result : nest.results) zeros.push_back(b.constant(result->type, 0));
    b.exit(mapped(inst), zeros);
    map(nest.results, b.end());
  }

  Tree tree_;
};

}  // namespace

bool canUnroll(const Function& function) {
  const Tree tree(function);
  bool found = false;
  forEachInst(function.root(), [&](const Inst* inst) { found = found || copiesOf(tree, inst) != 0; });
  return found;
}

Function unroll(const Function& function) { return rewrite<Unroll>(function); }

}  // namespace lanewise::passes
