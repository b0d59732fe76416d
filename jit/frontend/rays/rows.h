// Scalars of any type as the words of an invocation's frame.
#pragma once

#include "jit/ir/typed.h"

namespace lanewise::frontend {

inline uint32_t rowsOf(ir::Type type) { return bitsOf(type) == 64 ? 2 : 1; }

/// The row must be within the frame in every lane.
ir::Value loadFromRows(ir::Type type, ir::UInt row);
void storeToRows(ir::UInt row, ir::Value value);
/// Sets `count` rows to zero.
void clearRows(ir::Builder& b, uint32_t first, uint32_t count);

inline ir::UInt loadRow(ir::Builder& b, uint32_t row) { return {b, b.emit(ir::Op::LoadRow, {b.i32(row)})}; }
inline void storeRow(ir::Builder& b, uint32_t row, ir::Value value) { storeToRows({b, b.i32(row)}, value); }

}  // namespace lanewise::frontend
