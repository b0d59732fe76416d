// How a stage reads what the runtime hands it.
#pragma once

#include "jit/ir/builder.h"

namespace lanewise::stages {

/// The fields of a struct of jit/abi that does not change while the kernel runs.
inline ir::Value loadField(ir::Builder& b, ir::Type type, ir::Value address, size_t offset) {
  return b.load(type, {address, nullptr, {ir::Space::Constant, ir::Bounds::Trusted}}, b.i32(offset));
}

}  // namespace lanewise::stages
