// How a stage reads what the runtime hands it. A kernel takes its scratch memory, the address of a struct of
// arguments, and up to four parameters.
#pragma once

#include "jit/ir/typed.h"

namespace lanewise::stages {

/// Memory that the runtime hands to this kernel alone, and memory that it has filled.
inline constexpr ir::Access kOwnedMemory{ir::Space::Local, ir::Bounds::Trusted};
inline constexpr ir::Access kGivenMemory{ir::Space::Constant, ir::Bounds::Trusted};

/// A field of a struct that does not change while the kernel runs.
inline ir::Value loadField(ir::Builder& b, ir::Type type, ir::Value address, size_t offset) {
  return b.load(type, {address, nullptr, kGivenMemory}, b.i32(offset));
}

inline ir::Value argumentsAddress(ir::Builder& b) { return b.argument(1); }
inline ir::Value argumentField(ir::Builder& b, ir::Type type, size_t offset) {
  return loadField(b, type, argumentsAddress(b), offset);
}
/// The memory that a field of the arguments points to.
inline ir::Memory argumentMemory(ir::Builder& b, size_t offset, ir::Access access) {
  return {argumentField(b, ir::Type::I64, offset), nullptr, access};
}

/// Parameter 0 is the one after the address of the arguments.
inline ir::UInt parameter(ir::Builder& b, unsigned index, ir::Type type = ir::Type::I32) {
  const ir::UInt whole(b, b.argument(2 + index));
  return type == ir::Type::I64 ? whole : whole.resize(type);
}

}  // namespace lanewise::stages
