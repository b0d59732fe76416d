#include "jit/frontend/rays/rows.h"

#include "jit/frontend/memory/variable.h"

namespace lanewise::frontend {

using ir::Op;
using ir::Type;
using ir::UInt;

ir::Value loadFromRows(Type type, UInt row) {
  ir::Builder& b = row.builder();
  const UInt low(b, b.emit(Op::LoadRow, {row}));
  if (type == Type::Bool) return fromStored(b, type, low);
  const UInt bits = rowsOf(type) == 1 ? low : joinWords(low, UInt(b, b.emit(Op::LoadRow, {row + 1})));
  return b.bitcast(type, bits.resize(ir::integerType(bitsOf(type))));
}

void storeToRows(UInt row, ir::Value value) {
  ir::Builder& b = row.builder();
  value = toStored(b, value);
  const UInt bits(b, b.bitcast(ir::integerType(bitsOf(value->type)), value));
  b.emit(Op::StoreRow, {row, bits.resize(Type::I32)});
  if (rowsOf(value->type) == 2) b.emit(Op::StoreRow, {row + 1, (bits >> 32).resize(Type::I32)});
}

void clearRows(ir::Builder& b, uint32_t first, uint32_t count) {
  if (count == 0) return;
  b.forRange(b.i32(0), b.i32(count), b.i32(1),
             [&](ir::Value i) { storeToRows(min(UInt(b, i), count - 1) + first, b.i32(0)); });
}

}  // namespace lanewise::frontend
