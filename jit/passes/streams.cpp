#include "jit/passes/streams.h"

#include <cmath>

#include "jit/passes/instructions.h"

namespace lanewise::passes {
namespace {

using namespace ir;

constexpr uint64_t kFewestBytes = 64;
/// The other batches of the workgroup, and the other copies of an unrolled body, read what lies between two steps.
constexpr uint64_t kMostWindowsInStep = 16;
constexpr int64_t kFarBytes = 512;

/// It only guides prefetches. So it takes a mask or a clamp to change nothing, takes what is loaded or chosen to stay
/// the same, and gives up on a long expression.
class Differentiation {
 public:
  Differentiation(const Inst* loop, const Shapes& shapes) : loop_(loop), shapes_(shapes) {}

  std::optional<Slope> slopeOf(const Inst* value) {
    if (value->kind() == kLeaf || value->id < loop_->id) return Slope{};
    if (--stepsLeft_ < 0) return std::nullopt;
    if (value->op == Op::Parameter) return slopeOfParameter(value);
    if (!isArithmetic(value->op) || value->args.size() != 2) return Slope{};
    const std::optional<Slope> first = slopeOf(value->args[0]);
    const std::optional<Slope> second = slopeOf(value->args[1]);
    if (!first || !second || (first->factor != 0 && second->factor != 0)) return std::nullopt;
    const bool isFirst = first->factor != 0;
    const Slope slope = isFirst ? *first : *second;
    const Inst* other = value->args[isFirst ? 1 : 0];
    if (slope.factor == 0 || value->op == Op::Add || value->op == Op::And || value->op == Op::UMin) return slope;
    const auto constant = static_cast<double>(other->imm);
    if (value->op == Op::LShr && isFirst && other->isConst())
      return Slope{slope.factor / std::exp2(constant), slope.times};
    if (value->op != Op::Mul) return std::nullopt;
    if (other->isConst()) return Slope{slope.factor * constant, slope.times};
    if (slope.times || !shapes_.isUniform(other)) return std::nullopt;
    return Slope{slope.factor, other};
  }

 private:
  std::optional<Slope> slopeOfParameter(const Inst* parameter) {
    if (parameter->target != loop_) return slopeOf(parameter->target->args[parameter->imm]);
    const Inst* next = repeatOf(loop_) ? repeatOf(loop_)->args[parameter->imm] : parameter;
    if (next->op != Op::Add || next->args[0] != parameter || !next->args[1]->isConst()) return std::nullopt;
    return Slope{static_cast<double>(signExtend(next->args[1]->imm, next->type))};
  }

  const Inst* loop_;
  const Shapes& shapes_;
  int stepsLeft_ = 64;
};

/// Whether some lane reads far from the one before it, or may.
bool hasFarLanes(const AccessGroup& group, const Shape& offset, unsigned width) {
  for (unsigned lane = 1; lane < width; ++lane) {
    if (lane % group.run != 0 && std::abs(offset.distance(lane - 1, lane)) > kFarBytes) return true;
  }
  return group.run * kFewRuns < width;
}

}  // namespace

std::optional<Stream> streamOf(const AccessGroup& group, const Function& function, const Shapes& shapes) {
  const Inst* load = group.leader;
  const Inst* root = termsOf(function, load->args[kOffset]).root;
  const bool readsBuffer = load->op == Op::Load && group.checked && load->access().space != Space::Local;
  if (!readsBuffer || !root || group.pattern != Pattern::Window || !shapes.isUniform(load->args[kBase]))
    return std::nullopt;
  std::vector<const Inst*> inner;  // From the inside out.
  for (const Inst* above = load; above; above = shapes.tree().parent(above)) {
    if (above->op == Op::Loop) inner.push_back(above);
  }
  if (inner.empty()) return std::nullopt;
  const Inst* outermost = inner.back();
  inner.pop_back();
  const auto slopeIn = [&](const Inst* loop) {
    const Slope slope = Differentiation(loop, shapes).slopeOf(root).value_or(Slope{});
    return slope.factor > 0 && slope.factor <= INT32_MAX ? slope : Slope{};
  };

  const bool isFar = hasFarLanes(group, shapes[load->args[kOffset]], function.width);
  const auto walks = [&](const Inst* loop) {
    const auto [factor, times] = slopeIn(loop);
    return !times && factor >= kFewestBytes && factor <= static_cast<double>(kMostWindowsInStep * group.windowBytes);
  };
  if (!isFar && group.windowBytes >= kFewestBytes && std::ranges::any_of(inner, walks)) {
    if (const Slope pitch = slopeIn(outermost); pitch.factor != 0) return Stream{Stream::Rows, pitch};
  }
  if (inner.empty() || (!isFar && group.run == function.width)) return std::nullopt;
  const Inst* steps = inner.back();
  const auto hasLoop = [&](const Inst* inst) { return shapes.tree().hasLoop(inst); };
  const Slope pitch = std::ranges::any_of(steps->nest->body, hasLoop) ? slopeIn(steps) : Slope{};
  return pitch.factor != 0 ? std::optional(Stream{Stream::Tiles, pitch}) : std::nullopt;
}

}  // namespace lanewise::passes
