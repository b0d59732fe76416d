#include "jit/passes/estimate.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "jit/ir/matrix.h"
#include "jit/passes/instructions.h"
#include "jit/passes/tree.h"

namespace lanewise::passes {
namespace {

using namespace ir;

constexpr double kAssumedTrips = 16;
constexpr unsigned kMaxCountedDepth = 4;

/// A product of matrices is many instructions, here of a batch of the usual width.
unsigned costOf(const Inst* inst) {
  constexpr unsigned kUsualWidth = 32;
  if (inst->op != Op::MatrixProduct) return infoOf(inst->op).cost;
  return inst->args[kProductRows]->imm * inst->args[kProductColumns]->imm * inst->args[kProductDepth]->imm /
         kUsualWidth;
}

/// In cycles, roughly, on any recent CPU.
unsigned latencyOf(const Inst* inst) {
  constexpr unsigned kOfMemory = 24;
  const unsigned cost = infoOf(inst->op).cost;
  if (!inst->isPure() || isAccess(inst->op)) return inst->kind() >= kConstruct ? 0 : std::max(cost, kOfMemory);
  if (inst->op == Op::Mul && inst->args[1]->op == Op::Const && std::has_single_bit(inst->args[1]->imm)) return 1;
  const bool isPipelined = inst->op == Op::Mul || (inst->op != Op::Select && isFloat(inst->type));
  return cost + (isPipelined && cost != 0 ? 3 : 0);
}

/// Numbers the instructions in program order, and finds the interval in which each varying value is needed.
class Liveness {
 public:
  explicit Liveness(const Function& function) : values_(function) { walk(function.root()->nest->body); }

  Estimate result() const {
    // A value that is merely carried past an inner loop waits on the stack, so each depth counts only its own.
    std::vector<std::array<int, kMaxCountedDepth + 1>> changes(steps_.size() + 2);
    for (const Interval& interval : intervals_) {
      ++changes[interval.first][interval.depth];
      --changes[interval.last][interval.depth];
    }
    double size = 0;
    double work = 0;
    double weighted = 0;
    std::array<int, kMaxCountedDepth + 1> live{};
    for (size_t i = 0; i < steps_.size(); ++i) {
      std::ranges::transform(live, changes[i], live.begin(), std::plus());
      const double weight = steps_[i].cost * std::pow(kAssumedTrips, steps_[i].depth);
      size += steps_[i].cost;
      work += weight;
      weighted += weight * live[steps_[i].depth];
    }
    const auto clamped = [](double value) { return static_cast<uint32_t>(std::min(std::ceil(value), 1e9)); };
    return {clamped(size), clamped(work), clamped(weighted / std::max(work, 1.0)),
            2 * heaviest_.work > work ? heaviest_.parallelism : 0};
  }

 private:
  struct Step {
    unsigned cost;
    unsigned depth;
  };
  struct Interval {
    size_t first, last;
    unsigned depth;
  };
  struct OpenLoop {
    const Inst* loop;
    size_t first;
    size_t keptForExits = 0;
    uint64_t cost = 0;   ///< Of one iteration, without its inner loops.
    uint64_t chain = 0;  ///< In cycles.
  };
  struct Definition {
    bool varies = false;
    size_t depth = 0;
    size_t interval = 0;
    uint64_t readyAt = 0;  ///< In cycles from the start of its loop's iteration.
  };
  struct DivergentLoop {
    double work = 0;
    float parallelism = 0;
  };

  unsigned countedDepth() const { return std::min<size_t>(loops_.size(), kMaxCountedDepth); }

  void define(const Inst* value) {
    values_[value] = {true, loops_.size(), intervals_.size()};
    intervals_.push_back({steps_.size(), steps_.size(), countedDepth()});
  }

  /// A value from outside a loop is needed throughout it, but it is only read, which can be done from the stack.
  void use(const Inst* value) {
    const Definition& definition = values_[value];
    if (definition.varies && definition.depth == loops_.size()) intervals_[definition.interval].last = steps_.size();
  }

  void walk(const Region& region) {
    for (const Inst* inst : region) {
      const auto varies = [&](const Inst* arg) { return values_[arg].varies || arg->op == Op::Lanes; };
      const bool isSource = inst->op == Op::BuiltIn || inst->op == Op::Input || inst->op == Op::Get ||
                            inst->op == Op::Image || isMatrixOp(inst->op);
      const bool isWide = isSource || std::ranges::any_of(inst->args, varies);
      for (const Inst* arg : inst->args) use(arg);
      steps_.push_back({isWide ? costOf(inst) : 0U, countedDepth()});
      if (isWide && inst->type != Type::Void) define(inst);
      if (isWide && !loops_.empty()) addToIteration(inst);
      if (!inst->nest) continue;
      if (inst->op == Op::If && isWide) noteDivergentExits(inst);
      if (inst->op == Op::Loop) loops_.push_back({inst, steps_.size()});
      for (const Inst* parameter : inst->nest->parameters) {
        if (inst->op != Op::Loop || !isCounter(inst, parameter)) define(parameter);
      }
      walk(inst->nest->body);
      walk(inst->nest->otherwise);
      if (inst->op == Op::Loop) {
        intervals_.insert(intervals_.end(), loops_.back().keptForExits,
                          {loops_.back().first, steps_.size(), countedDepth()});
        noteLoop(loops_.back());
        loops_.pop_back();
      }
      for (const Inst* result : inst->nest->results) {
        define(result);
        if (!loops_.empty()) values_[result].readyAt = loops_.back().chain;
      }
    }
  }

  void addToIteration(const Inst* inst) {
    uint64_t start = 0;
    for (const Inst* arg : inst->args) {
      if (values_[arg].depth == loops_.size()) start = std::max(start, values_[arg].readyAt);
    }
    OpenLoop& loop = loops_.back();
    loop.cost += infoOf(inst->op).cost;
    loop.chain = std::max(loop.chain, values_[inst].readyAt = start + latencyOf(inst));
  }

  void noteLoop(const OpenLoop& loop) {
    const double work = static_cast<double>(loop.cost) * std::pow(kAssumedTrips, countedDepth());
    if (loop.keptForExits == 0 || work <= heaviest_.work) return;
    heaviest_ = {work, static_cast<float>(loop.cost) / static_cast<float>(std::max<uint64_t>(loop.chain, 1))};
  }

  /// A loop that lanes leave at different times also carries its mask, and the results of those that have left.
  void noteDivergentExits(const Inst* branch) {
    for (const Inst* last : {branch->nest->body.back(), branch->nest->otherwise.back()}) {
      if (loops_.empty() || last->op != Op::Exit || last->target->id > loops_.back().loop->id) continue;
      loops_.back().keptForExits = std::max(loops_.back().keptForExits, 1 + last->args.size());
    }
  }

  bool isCounter(const Inst* loop, const Inst* parameter) const {
    const Inst* next = repeatOf(loop) ? repeatOf(loop)->args[parameter->imm] : parameter;
    return !values_[loop->args[parameter->imm]].varies && next->args.size() == 2 && next->args[0] == parameter &&
           next->args[1]->isConst();
  }

  InstMap<Definition> values_;
  std::vector<Step> steps_;
  std::vector<Interval> intervals_;
  std::vector<OpenLoop> loops_;
  DivergentLoop heaviest_;
};

}  // namespace

Estimate estimate(const Function& function) { return Liveness(function).result(); }

}  // namespace lanewise::passes
