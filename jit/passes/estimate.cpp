#include "jit/passes/estimate.h"

#include <algorithm>
#include <cmath>

#include "jit/passes/tree.h"

namespace lanewise::passes {
namespace {

using namespace ir;

constexpr double kAssumedTrips = 16;
constexpr unsigned kMaxCountedDepth = 4;

/// Numbers the instructions in program order, and finds the interval in which each varying value is needed.
class Liveness {
 public:
  explicit Liveness(const Function& function) : values_(function) { walk(function.root()->nest->body); }

  Estimate result() const {
    std::vector<int> changes(steps_.size() + 2);
    for (const Interval& interval : intervals_) {
      ++changes[interval.first];
      --changes[interval.last];
    }
    double size = 0;
    double work = 0;
    double weighted = 0;
    int live = 0;
    for (size_t i = 0; i < steps_.size(); ++i) {
      live += changes[i];
      const double weight = steps_[i].cost * std::pow(kAssumedTrips, std::min(steps_[i].depth, kMaxCountedDepth));
      size += steps_[i].cost;
      work += weight;
      weighted += weight * live;
    }
    const auto clamped = [](double value) { return static_cast<uint32_t>(std::min(std::ceil(value), 1e9)); };
    return {clamped(size), clamped(work), clamped(weighted / std::max(work, 1.0))};
  }

 private:
  struct Step {
    unsigned cost;
    unsigned depth;
  };
  struct Interval {
    size_t first, last;
  };
  struct Definition {
    bool varies = false;
    size_t depth = 0;
    size_t interval = 0;
  };

  void define(const Inst* value) {
    values_[value] = {true, loops_.size(), intervals_.size()};
    intervals_.push_back({steps_.size(), steps_.size()});
  }

  /// A value from outside a loop is needed throughout it, but it is only read, which can be done from the stack.
  void use(const Inst* value) {
    const Definition& definition = values_[value];
    if (definition.varies && definition.depth == loops_.size()) intervals_[definition.interval].last = steps_.size();
  }

  void walk(const Region& region) {
    for (const Inst* inst : region) {
      const auto varies = [&](const Inst* arg) { return values_[arg].varies || arg->op == Op::Lanes; };
      const bool isSource =
          inst->op == Op::BuiltIn || inst->op == Op::Input || inst->op == Op::Get || inst->op == Op::Image;
      const bool isWide = isSource || std::ranges::any_of(inst->args, varies);
      for (const Inst* arg : inst->args) use(arg);
      steps_.push_back({isWide ? infoOf(inst->op).cost : 0U, static_cast<unsigned>(loops_.size())});
      if (isWide && inst->type != Type::Void) define(inst);
      if (!inst->nest) continue;
      if (inst->op == Op::Loop) loops_.push_back(inst);
      for (const Inst* parameter : inst->nest->parameters) {
        if (inst->op != Op::Loop || !isCounter(inst, parameter)) define(parameter);
      }
      walk(inst->nest->body);
      walk(inst->nest->otherwise);
      if (inst->op == Op::Loop) loops_.pop_back();
      for (const Inst* result : inst->nest->results) define(result);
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
  std::vector<const Inst*> loops_;
};

}  // namespace

Estimate estimate(const Function& function) { return Liveness(function).result(); }

}  // namespace lanewise::passes
