#include "jit/ir/float_bounds.h"

#include <algorithm>
#include <cmath>

#include "jit/ir/evaluate.h"

namespace lanewise::ir {

double upperBoundOf(const Inst* value, int depth) {
  if (value->isConst()) {
    const double number = decodeFloat(value->type, value->imm);
    return std::isnan(number) ? HUGE_VAL : number;
  }
  if (depth == 0) return HUGE_VAL;
  const auto operand = [&](size_t index) { return upperBoundOf(value->args[index], depth - 1); };
  switch (value->op) {
    case Op::FMin: return operand(1);
    case Op::FMax: return std::max(operand(0), operand(1));
    case Op::Floor: return operand(0);
    case Op::FMul: {
      // A constant is the second operand. A positive, finite one keeps the order, and so does rounding.
      const double factor = value->args[1]->isConst() ? operand(1) : 0;
      if (factor <= 0 || factor == HUGE_VAL) return HUGE_VAL;
      return decodeFloat(value->type, encodeFloat(value->type, operand(0) * factor));
    }
    default: return HUGE_VAL;
  }
}

}  // namespace lanewise::ir
