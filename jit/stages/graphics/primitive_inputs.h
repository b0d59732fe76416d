// What the tessellation and geometry stages read through their abi::PrimitiveArguments.
#pragma once

#include "jit/ir/typed.h"
#include "jit/stages/graphics/linkage.h"

namespace lanewise::stages {

ir::UInt primitiveCount(ir::Builder& b);
ir::UInt cornerCount(ir::Builder& b);
/// The PrimitiveId of one of the call's primitives.
ir::UInt idOf(ir::Builder& b, ir::UInt primitive);

/// From the records of the stage before.
ir::Value loadInput(ir::Builder& b, ir::Type type, ir::UInt offset);
/// Lowers an `input` of one of a primitive's corners.
ir::Value loadCorner(ir::Builder& b, const ir::Inst* input, const RecordLayout& layout, ir::UInt primitive,
                     ir::UInt vertex);

}  // namespace lanewise::stages
