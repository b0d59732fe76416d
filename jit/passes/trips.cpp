#include "jit/passes/trips.h"

#include <algorithm>
#include <bit>

#include "jit/ir/evaluate.h"
#include "jit/passes/instructions.h"

namespace lanewise::passes {
namespace {

using namespace ir;

constexpr uint32_t kMaxTrips = 64;

/// A constant, plus a value from before the loop if `root` is not null.
struct Sum {
  Value root = nullptr;
  uint64_t constant = 0;
  bool operator==(const Sum&) const = default;
};
using Known = std::optional<Sum>;

/// Whether x < y, where that holds or fails for all that the roots can be, and neither sum can wrap.
std::optional<bool> isBelow(const Sum& x, const Sum& y, Type type, bool isSigned) {
  using Wide = __int128_t;
  const auto low = [&](const Sum& sum) { return isSigned ? Wide{signExtend(sum.constant, type)} : Wide{sum.constant}; };
  const auto high = [&](const Sum& sum) { return low(sum) + (sum.root ? sum.root->limit : 0); };
  if (std::max(high(x), high(y)) > (isSigned ? signBitOf(type) - 1 : onesOf(type))) return std::nullopt;
  if (x.root == y.root) return low(x) < low(y);
  if (high(x) < low(y) || low(x) >= high(y)) return high(x) < low(y);
  return std::nullopt;
}

Known compare(Op op, Type type, const Sum& x, const Sum& y) {
  const bool negates = op == Op::Ne || op == Op::ULe || op == Op::SLe;
  std::optional<bool> holds;
  if ((op == Op::Eq || op == Op::Ne) && x.root == y.root) holds = x.constant == y.constant;
  if (op == Op::ULt || op == Op::SLt) holds = isBelow(x, y, type, op == Op::SLt);
  if (op == Op::ULe || op == Op::SLe) holds = isBelow(y, x, type, op == Op::SLe);
  return holds ? Known({nullptr, *holds != negates}) : std::nullopt;
}

/// The branches that every trip reaches unless it has left the loop.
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

/// Whether that arm of the test always leaves the loop.
bool leaves(const Inst* loop, const Inst* test, bool taken) {
  const Region& arm = taken ? test->nest->body : test->nest->otherwise;
  if (arm.back()->op != Op::Exit || arm.back()->target->id > loop->id) return false;
  // On its way to that exit, the arm might still go on with the loop.
  bool continues = false;
  for (const Inst* construct : arm) {
    if (construct->kind() != kConstruct) continue;
    forEachInst(construct, [&](const Inst* inst) {
      continues |= inst->op == Op::Exit && inst->target->id > loop->id && inst->target->id <= test->id;
    });
  }
  return !continues;
}

bool isInvariant(const Inst* loop, Value value) { return value->id < loop->id || value->kind() == kLeaf; }

/// What each trip adds to a parameter of the loop, or to such a parameter plus a constant. It is 0 for other values.
uint64_t stepOf(const Inst* loop, Value value) {
  while (value->op == Op::Add && value->args[1]->kind() == kLeaf) value = value->args[0];
  if (value->op != Op::Parameter || value->target != loop) return 0;
  Value next = repeatOf(loop)->args[value->imm];
  return next->op == Op::Add && next->args[0] == value && next->args[1]->isConst() ? next->args[1]->imm : 0;
}

/// Whether the test compares a counter with a bound, and leaves for some value that the counter is sure to take. A
/// counter wraps, so in time it takes one of any 2^k values in a row, if its step has k low zero bits.
bool countsToBound(const Inst* loop, const Inst* test, bool leavesWhen) {
  Value condition = test->args[0];
  const Op op = condition->op;
  if (op < Op::Eq || op > Op::SLe) return false;
  const bool counterIsFirst = isInvariant(loop, condition->args[1]);
  Value bound = condition->args[counterIsFirst ? 1 : 0];
  const uint64_t step = stepOf(loop, condition->args[counterIsFirst ? 0 : 1]);
  if (step == 0 || !isInvariant(loop, bound)) return false;
  const uint64_t gap = (uint64_t{1} << std::countr_zero(step)) - 1;
  if (op == Op::Eq || op == Op::Ne) return gap == 0 || leavesWhen == (op == Op::Ne);

  // It leaves for all values on one side of the bound, and maybe at the bound. There must be enough of those.
  const bool leavesAtBound = leavesWhen == (op == Op::ULe || op == Op::SLe);
  const uint64_t room = gap + (leavesAtBound ? 0 : 1);
  const uint64_t shift = op == Op::SLt || op == Op::SLe ? signBitOf(bound->type) : 0;
  // The bound's least and greatest value, counted from the type's least one.
  const bool isSmall = bound->isConst() || bound->limit < shift;
  const uint64_t least = bound->isConst() ? bound->imm ^ shift : isSmall ? shift : 0;
  const uint64_t greatest = isSmall || shift == 0 ? bound->limit ^ shift : onesOf(bound->type);
  return leavesWhen == counterIsFirst ? least >= room : onesOf(bound->type) - greatest >= room;
}

/// Runs the loop in one lane, as far as its values are known.
class Rehearsal {
 public:
  Rehearsal(const Function& function, const Inst* loop, unsigned lane)
      : function_(function), loop_(loop), lane_(lane) {}

  std::optional<Trips> run() {
    const std::vector<const Inst*> tests = testsOf(loop_);
    std::vector<uint32_t> stays(tests.size());
    parameters_ = valuesOf(loop_->args);
    for (uint32_t trip = 0; trip <= kMaxTrips; ++trip) {
      for (size_t i = 0; i < tests.size(); ++i) {
        const Known condition = valueOf(tests[i]->args[0]);
        if (!condition || condition->root) continue;
        const bool taken = condition->constant != 0;
        if (leaves(loop_, tests[i], taken))
          return Trips{trip + 1, stays[i] == trip ? tests[i]->args[0] : nullptr, taken};
        ++stays[i];
      }
      std::vector<Known> next = valuesOf(repeatOf(loop_)->args);
      if (next == parameters_) break;
      parameters_ = std::move(next);
    }
    return std::nullopt;
  }

  bool dependsOnLane() const { return dependsOnLane_; }

 private:
  std::vector<Known> valuesOf(std::span<const Value> values) {
    std::vector<Known> known;
    for (Value value : values) known.push_back(valueOf(value));
    return known;
  }

  Known valueOf(Value value, int depth = kMaxCounterDepth) {
    if (value->isConst()) return Sum{nullptr, value->imm};
    if (value->op == Op::Lanes) return dependsOnLane_ = true, Sum{nullptr, function_.lanes[value->imm][lane_]};
    if (value->op == Op::Parameter && value->target == loop_) return parameters_[value->imm];
    if (isInvariant(loop_, value)) {
      const bool peels = value->op == Op::Add && value->args[1]->isConst();
      return peels ? Sum{value->args[0], value->args[1]->imm} : Sum{value, 0};
    }
    if (!isArithmetic(value->op) || depth == 0) return std::nullopt;

    std::array<Sum, 3> args;
    for (size_t i = 0; i < value->args.size(); ++i) {
      const Known arg = valueOf(value->args[i], depth - 1);
      if (!arg) return std::nullopt;
      args[i] = *arg;
    }
    const auto& [x, y, z] = args;
    const Type from = value->args[0]->type;
    const bool adds = value->op == Op::Add && !(x.root && y.root);
    if (!adds && (x.root || y.root || z.root)) return compare(value->op, from, x, y);
    return Sum{x.root ? x.root : y.root,
               evaluate(value->op, value->type, from, {x.constant, y.constant, z.constant}, value->imm)};
  }

  const Function& function_;
  const Inst* loop_;
  unsigned lane_;
  std::vector<Known> parameters_;
  bool dependsOnLane_ = false;
};

}  // namespace

std::optional<Trips> countTrips(const Function& function, const Inst* loop) {
  Rehearsal first(function, loop, 0);
  std::optional<Trips> trips = first.run();
  const unsigned lanes = !first.dependsOnLane() ? 1 : function.width != 0 ? function.width : kMaxWidth;
  for (unsigned lane = 1; trips && lane < lanes; ++lane) {
    const std::optional<Trips> other = Rehearsal(function, loop, lane).run();
    if (!other) return std::nullopt;
    const bool agrees =
        other->count == trips->count && other->condition == trips->condition && other->leavesWhen == trips->leavesWhen;
    if (!agrees) trips = Trips{std::max(other->count, trips->count)};
  }
  return trips;
}

bool mustEnd(const Function& function, const Inst* loop) {
  if (!repeatOf(loop)) return true;
  for (const Inst* test : testsOf(loop)) {
    for (const bool taken : {false, true}) {
      if (leaves(loop, test, taken) && countsToBound(loop, test, taken)) return true;
    }
  }
  return countTrips(function, loop).has_value();
}

}  // namespace lanewise::passes
