#include "jit/passes/shape_rules.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "jit/ir/evaluate.h"
#include "jit/ir/known_bits.h"

namespace lanewise::passes {
namespace {

using namespace ir;

bool canBeStrided(Type type) { return type == Type::I32 || type == Type::I64; }

uint64_t largestOffset(const Shape& shape) { return shape.offsets ? std::ranges::max(*shape.offsets) : 0; }

Shape asGuess(Shape shape) {
  if (shape.run > 1) shape = {shape.run, 0, true, shape.offsets};
  return shape;
}

}  // namespace

template <typename Lane>
Shape ShapeRules::make(Type type, unsigned run, unsigned alignment, bool guessed, Lane offsetOf) {
  if (run < kMinRun || !canBeStrided(type)) return {};
  Offsets table{};
  for (unsigned lane = 0; lane < kMaxWidth; ++lane) {
    const unsigned index = lane & (width_ - 1);
    table[lane] = (offsetOf(index) - offsetOf(index & ~(run - 1))) & onesOf(type);
  }
  return {static_cast<uint8_t>(run), static_cast<uint8_t>(guessed ? 0 : std::min(alignment, bitsOf(type))), guessed,
          table == Offsets{} ? nullptr : &*tables_.insert(table).first};
}

Shape ShapeRules::shorten(const Shape& shape, unsigned run, Type type) {
  if (run == shape.run) return shape;
  unsigned alignment = shape.alignment;
  for (unsigned lane = 0; lane < width_; lane += run) {
    alignment = std::min<unsigned>(alignment, std::countr_zero(shape.offset(lane)));
  }
  return make(type, run, alignment, shape.guessed, [&](unsigned lane) { return shape.offset(lane); });
}

/// What depends on the runs of a bool takes a scalar for each, so only a few long ones are worth knowing.
Shape ShapeRules::ofBool(unsigned equalLanes) const {
  if (equalLanes == width_) return {static_cast<uint8_t>(width_)};
  const bool areFew = equalLanes > kMinRun && equalLanes * kFewRuns >= width_;
  return {.equalLanes = static_cast<uint8_t>(areFew ? equalLanes : 1)};
}

Shape ShapeRules::join(const Shape& a, const Shape& b, Type type) {
  if (type == Type::Bool) return ofBool(std::min(a.flatRun(), b.flatRun()));
  for (unsigned run = std::min(a.run, b.run); run >= kMinRun; run /= 2) {
    const Shape x = shorten(a, run, type);
    const Shape y = shorten(b, run, type);
    if (x.offsets == y.offsets) return {x.run, std::min(x.alignment, y.alignment), x.guessed || y.guessed, x.offsets};
  }
  return {};
}

/// Any operation gives equal results in lanes whose operands are equal.
Shape ShapeRules::flat(const Inst* inst, std::span<const Shape> args) const {
  Shape shape = uniform(inst);
  for (const Shape& arg : args) {
    shape.run = std::min<unsigned>(shape.run, arg.flatRun());
    if (arg.guessed) shape = asGuess(shape);
  }
  if (inst->type == Type::Bool && !shape.guessed) return ofBool(shape.run);
  return shape == uniform(inst) || (canBeStrided(inst->type) && shape.run >= kMinRun) ? shape : Shape{};
}

/// Whether an index is below a bound does not depend on offsets that fit into the low zero bits of both.
Shape ShapeRules::order(const Inst* inst, std::span<const Shape> args) {
  const bool strict = inst->op == Op::ULt || inst->op == Op::SLt;
  const Shape& index = args[strict ? 0 : 1];
  const Shape& bound = args[strict ? 1 : 0];
  if (!index.isExact() || !index.offsets || !bound.isExact() || bound.offsets) return flat(inst, args);
  const Type from = inst->args[0]->type;
  // The index is a vector, and so is the result.
  for (unsigned run = std::min<unsigned>({index.run, bound.run, width_ / 2}); run >= kMinRun; run /= 2) {
    const Shape x = shorten(index, run, from);
    const unsigned zeros = std::min<unsigned>({x.alignment, bound.alignment, bitsOf(from) - 1});
    if (largestOffset(x) >> zeros == 0) return ofBool(run);
  }
  return {};
}

/// Sums, and products with a constant. Offsets hold modulo the width, so nothing need be known about wrapping.
Shape ShapeRules::linear(const Inst* inst, const Shape& a, const Shape& b) {
  const unsigned run = std::min(a.run, b.run);
  const Shape x = shorten(a, run, inst->type);
  const Shape y = shorten(b, run, inst->type);
  const bool scales = inst->op == Op::Mul;
  const unsigned alignment = scales ? x.alignment + y.alignment : std::min(x.alignment, y.alignment);
  return make(inst->type, run, alignment, x.guessed || y.guessed, [&](unsigned lane) {
    if (scales) return x.offset(lane) * inst->args[1]->imm;
    return inst->op == Op::Add ? x.offset(lane) + y.offset(lane) : x.offset(lane) - y.offset(lane);
  });
}

/// Where the offsets fit into the first lane's low zero bits, adding them carries nothing. Then a mask, a shift or an
/// extension acts on the two parts separately.
Shape ShapeRules::withoutCarry(const Inst* inst, const Shape& a) {
  const Type from = inst->args[0]->type;
  const uint64_t constant = inst->args.size() > 1 ? inst->args[1]->imm : 0;
  for (unsigned run = a.run; run >= kMinRun && !a.guessed; run /= 2) {
    const Shape x = shorten(a, run, from);
    if (std::cmp_greater(std::bit_width(largestOffset(x)), std::min<unsigned>(x.alignment, bitsOf(from) - 1))) continue;
    unsigned alignment = x.alignment;
    if (inst->op == Op::And) alignment = std::max<unsigned>(alignment, std::countr_zero(constant));
    if (inst->op == Op::Or || inst->op == Op::Xor)
      alignment = std::min<unsigned>(alignment, std::countr_zero(constant));
    if (inst->op == Op::LShr || inst->op == Op::AShr) {
      alignment -= std::min<unsigned>(alignment, constant & (bitsOf(from) - 1));
    }
    return make(inst->type, run, alignment, false,
                [&](unsigned lane) { return evaluate(inst->op, inst->type, from, {x.offset(lane), constant}); });
  }
  return {};
}

/// Dropping the low bits of the first lane and of the offsets separately is right if the offsets have none set, but
/// for what a shift makes of a sum that wraps. It is also right if the first lane has none, as is usual.
Shape ShapeRules::withoutLowBits(const Inst* inst, const Shape& a) {
  const Inst* amount = inst->args[1];
  const bool masks = inst->op == Op::And;
  const unsigned count = masks ? amount->alignment : amount->imm & (bitsOf(inst->type) - 1);
  const auto isWhole = [&](uint64_t offset) { return std::countr_zero(offset) >= static_cast<int>(count); };
  const bool isExact = masks && !a.guessed && std::ranges::all_of(*a.offsets, isWhole);
  return make(inst->type, a.run, std::max<unsigned>(a.alignment, count), !isExact, [&](unsigned lane) {
    return evaluate(masks ? Op::And : Op::AShr, inst->type, inst->type, {a.offset(lane), amount->imm});
  });
}

/// Clamps, wraps and extensions leave most batches as they were, and most batches lie within one row of a division.
Shape ShapeRules::guess(const Inst* inst, std::span<const Shape> args) {
  const bool swapped = infoOf(inst->op).kind == kCommutes && !args[0].offsets;
  const Shape& index = args[swapped ? 1 : 0];
  const Shape& bound = args[swapped ? 0 : args.size() - 1];
  const Inst* boundValue = inst->args[swapped ? 0 : args.size() - 1];
  const Type from = inst->args[0]->type;
  if (!index.offsets) return {};
  const auto same = [&](unsigned lane) { return static_cast<uint64_t>(signExtend(index.offset(lane), from)); };
  if (args.size() == 1) return make(inst->type, index.run, 0, true, same);

  const unsigned run = std::min<unsigned>(index.run, bound.flatRun());
  const bool spansBatch = !boundValue->isConst() || boundValue->imm > 2 * largestOffset(shorten(index, run, from));
  switch (inst->op) {
    case Op::UMin:
    case Op::UMax:
    case Op::SMin:
    case Op::SMax: return make(from, run, 0, true, same);
    case Op::And: return spansBatch && boundValue->alignment == 0 ? make(from, run, 0, true, same) : Shape{};
    case Op::URem:
    case Op::SRem: return spansBatch ? make(from, run, 0, true, same) : Shape{};
    case Op::UDiv:
    case Op::SDiv: return spansBatch ? make(from, run, 0, true, [](unsigned) { return uint64_t{0}; }) : Shape{};
    default: return {};
  }
}

Shape ShapeRules::select(const Inst* inst, std::span<const Shape> args) {
  if (inst->type == Type::Bool) return flat(inst, args);
  const Shape joined = join(args[1], args[2], inst->type);
  if (const unsigned run = std::min<unsigned>(args[0].flatRun(), joined.run); run > 1)
    return shorten(joined, run, inst->type);
  if (joined.offsets) return asGuess(joined);
  // An index, with a constant in its place where it is not valid.
  for (const size_t index : {1, 2}) {
    if (args[index].offsets && inst->args[3 - index]->isConst()) return asGuess(args[index]);
  }
  return {};
}

Shape ShapeRules::load(const Inst* inst, std::span<const Shape> args) const {
  const Shape shape = flat(inst, args.first(kOffset + 1));
  // A raw load for each run would have to know which runs have an active lane.
  return shape.guessed || (shape.run != width_ && inst->access().bounds == Bounds::Raw) ? Shape{} : shape;
}

Shape ShapeRules::of(const Inst* inst, std::span<const Shape> args) {
  switch (inst->op) {
    case Op::Lanes: {
      const auto& table = function_.lanes[inst->imm];
      return make(inst->type, width_, std::countr_zero(table[0]), false, [&](unsigned lane) { return table[lane]; });
    }
    case Op::Ballot:
    case Op::Any:
    case Op::AnyInGroup:
    case Op::Call: return uniform(inst);
    case Op::Shuffle:
      return flat(inst, args.first(1)) == uniform(inst) || flat(inst, args.last(1)) == uniform(inst) ? uniform(inst)
                                                                                                     : Shape{};
    case Op::Load: return load(inst, args);
    case Op::Select: return select(inst, args);
    case Op::ULt:
    case Op::ULe:
    case Op::SLt:
    case Op::SLe: return order(inst, args);
    case Op::BuiltIn:
    case Op::Input: return {};
    default: break;
  }
  if (!inst->isPure()) return {};
  const bool byConstant = args.size() == 2 && inst->args[1]->isConst();
  const bool isSum = inst->op == Op::Add || inst->op == Op::Sub;
  if (canBeStrided(inst->type) && (isSum || (inst->op == Op::Mul && byConstant))) return linear(inst, args[0], args[1]);
  if (inst->op == Op::Truncate && inst->type == Type::I32) {
    return make(inst->type, args[0].run, args[0].alignment, args[0].guessed,
                [&](unsigned lane) { return args[0].offset(lane); });
  }
  constexpr Op kBitwise[] = {Op::And, Op::Or, Op::Xor, Op::LShr, Op::AShr};
  const bool extends = inst->op == Op::ZExt || inst->op == Op::SExt;
  if ((extends || (byConstant && std::ranges::count(kBitwise, inst->op) != 0)) && args[0].offsets) {
    if (const Shape shape = withoutCarry(inst, args[0]); shape.run > 1) return shape;
    const bool shifts = inst->op == Op::LShr || inst->op == Op::AShr;
    const bool dropsLowBits = shifts || (inst->op == Op::And && roundsDown(inst->args[1]));
    if (dropsLowBits && args[0].flatRun() < kMinRun) return withoutLowBits(inst, args[0]);
  }
  const Shape shape = flat(inst, args);
  return shape == Shape{} && (extends || args.size() == 2) ? guess(inst, args) : shape;
}

}  // namespace lanewise::passes
