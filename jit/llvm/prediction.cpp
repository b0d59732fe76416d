#include "jit/llvm/prediction.h"

namespace lanewise::backend {
namespace {

using ir::Inst;
using ir::Op;
using llvm::CmpInst;

/// How an index compares with its bound where a clamp leaves it alone, or where a comparison holds.
std::optional<CmpInst::Predicate> orderingOf(Op op) {
  switch (op) {
    case Op::ULt: return CmpInst::ICMP_ULT;
    case Op::SLt: return CmpInst::ICMP_SLT;
    case Op::ULe:
    case Op::UMin: return CmpInst::ICMP_ULE;
    case Op::SLe:
    case Op::SMin: return CmpInst::ICMP_SLE;
    case Op::UMax: return CmpInst::ICMP_UGE;
    case Op::SMax: return CmpInst::ICMP_SGE;
    default: return std::nullopt;
  }
}

/// Of the two operands from `first` on, the one with offsets and then the other.
std::pair<const Inst*, const Inst*> indexAndOther(const passes::Shapes& shapes, const Inst* inst, size_t first = 0) {
  const bool swapped = !shapes[inst->args[first]].offsets;
  return {inst->args[first + (swapped ? 1 : 0)], inst->args[first + (swapped ? 0 : 1)]};
}

}  // namespace

bool Prediction::isPossible(const passes::Shapes& shapes, const Inst* value, int depth) {
  const passes::Shape& shape = shapes[value];
  if (value->type != ir::Type::I32 || shape.run == 1 || depth == 0) return false;
  if (shape.isExact()) return true;
  const auto follows = [&](const Inst* arg) {
    return shapes[arg].run >= shape.run && isPossible(shapes, arg, depth - 1);
  };
  switch (value->op) {
    case Op::Mul: return value->args[1]->isConst() && follows(value->args[0]);
    case Op::Add:
    case Op::Sub: return std::ranges::all_of(value->args, follows);
    case Op::Select: {
      const auto [index, other] = indexAndOther(shapes, value, 1);
      return index == value->args[1] && other->isConst() && follows(index);
    }
    default: {
      if (!orderingOf(value->op)) return false;
      const auto [index, bound] = indexAndOther(shapes, value);
      return shapes[index].flatRun() < shape.run && shapes[bound].flatRun() >= shape.run && follows(index) &&
             follows(bound);
    }
  }
}

Prediction::Prediction(Batch& batch, const Inst* value) : batch_(batch), b(batch.b), holds_(b.getTrue()) {
  firstsOf(value);
}

Code Prediction::scalar(const Inst* value, unsigned lane) {
  const passes::Shape& shape = batch_.shapes[value];
  if (shape.isExact()) return batch_.scalar(value, lane);
  Code first = firstsOf(value)[lane / shape.run];
  return shape.offset(lane) == 0 ? first : b.CreateAdd(first, b.getInt32(shape.offset(lane)));
}

const Parts& Prediction::firstsOf(const Inst* value) {
  if (const auto found = firsts_.find(value); found != firsts_.end()) return found->second;
  const unsigned run = batch_.shapes[value].run;
  const Inst* kept = nullptr;
  if (value->op == Op::Select) {
    require(value->args[0]);
    kept = value->args[1];
  } else if (const auto ordering = orderingOf(value->op)) {
    const auto [index, bound] = indexAndOther(batch_.shapes, value);
    requireOrder(*ordering, index, bound, run);
    kept = index;
  }
  const auto op = value->op == Op::Add   ? llvm::Instruction::Add
                  : value->op == Op::Sub ? llvm::Instruction::Sub
                                         : llvm::Instruction::Mul;
  Parts firsts;
  for (unsigned lane = 0; lane < batch_.width; lane += run) {
    Code first = scalar(kept ? kept : value->args[0], lane);
    firsts.push_back(kept ? first : b.CreateBinOp(op, first, scalar(value->args[1], lane)));
  }
  return firsts_[value] = firsts;
}

void Prediction::require(const Inst* condition) {
  const passes::Shapes& shapes = batch_.shapes;
  if (condition->op == Op::And && !shapes.isUniform(condition) && ++terms_ < kMaxTerms) {
    for (const Inst* operand : condition->args) require(operand);
    return;
  }
  const auto isKnown = [&](const Inst* operand) { return isPossible(shapes, operand); };
  if (const auto ordering = orderingOf(condition->op); ordering && std::ranges::all_of(condition->args, isKnown)) {
    const auto [index, bound] = indexAndOther(shapes, condition);
    const unsigned run = std::min<unsigned>(shapes[index].run, shapes[bound].flatRun());
    if (run >= passes::kMinRun) {
      return requireOrder(index == condition->args[0] ? *ordering : CmpInst::getSwappedPredicate(*ordering), index,
                          bound, run);
    }
  }
  Code everywhere = batch_.allOf(condition);
  holds_ = batch_.both(holds_, everywhere);
}

void Prediction::requireOrder(CmpInst::Predicate predicate, const Inst* index, const Inst* bound, unsigned run) {
  const bool isSigned = CmpInst::isSigned(predicate);
  const bool limitsAbove = llvm::ICmpInst::isLT(predicate) || llvm::ICmpInst::isLE(predicate);
  const auto widened = [&](Code value) { return b.CreateIntCast(value, b.getInt64Ty(), isSigned); };
  const passes::Shape& shape = batch_.shapes[index];
  for (unsigned first = 0; first < batch_.width; first += run) {
    const auto distance = [&](unsigned lane) { return shape.distance(first, lane); };
    unsigned low = first;
    unsigned high = first;
    for (unsigned lane = first; lane < first + run; ++lane) {
      if (distance(lane) < distance(low)) low = lane;
      if (distance(lane) > distance(high)) high = lane;
    }
    // In 64 bits, the highest lane also shows whether any wrapped.
    Code lowest = widened(scalar(index, low));
    Code highest = b.CreateAdd(lowest, b.getInt64(distance(high) - distance(low)));
    Code passes = b.CreateICmp(predicate, limitsAbove ? highest : lowest, widened(scalar(bound, first)));
    if (!limitsAbove)
      passes = b.CreateAnd(passes, b.CreateICmpSLE(highest, b.getInt64(isSigned ? INT32_MAX : UINT32_MAX)));
    holds_ = batch_.both(holds_, passes);
  }
}

}  // namespace lanewise::backend
