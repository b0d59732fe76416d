#include "jit/passes/streams.h"

#include <cmath>

#include "jit/passes/instructions.h"

namespace lanewise::passes {
namespace {

using namespace ir;

constexpr uint64_t kFewestBytes = 64;
/// The other batches of the workgroup, and the other copies of an unrolled body, read what lies between two steps.
constexpr uint64_t kMostSpansInStep = 16;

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

}  // namespace

std::optional<Slope> streamPitchOf(const Span& span, const Shapes& shapes) {
  std::vector<const Inst*> loops;
  for (const Inst* above = span.first; above; above = shapes.tree().parent(above)) {
    if (above->op == Op::Loop) loops.push_back(above);
  }
  if (!span.root || span.bytes() < kFewestBytes || loops.empty()) return std::nullopt;
  const auto slopeIn = [&](const Inst* loop) {
    return Differentiation(loop, shapes).slopeOf(span.root).value_or(Slope{});
  };
  const bool walks = std::any_of(loops.begin(), loops.end() - 1, [&](const Inst* loop) {
    const auto [factor, times] = slopeIn(loop);
    return !times && factor >= kFewestBytes && factor <= static_cast<double>(kMostSpansInStep * span.bytes());
  });
  const Slope pitch = walks ? slopeIn(loops.back()) : Slope{};
  return pitch.factor > 0 && pitch.factor <= INT32_MAX ? std::optional(pitch) : std::nullopt;
}

}  // namespace lanewise::passes
