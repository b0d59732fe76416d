// What task and mesh shaders have beside a compute shader's: a payload, outputs for primitives, and counts that the
// whole workgroup gives.
#pragma once

#include "jit/frontend/context.h"

namespace lanewise::frontend {

/// The pointer to a variable of the storage class TaskPayloadWorkgroupEXT.
Object payloadPointer(Context& context, const Instruction& declaration);

/// Whether a variable is an output of a mesh shader that is decorated PerPrimitiveEXT.
bool isPerPrimitive(const Context& context, Id variable, const DataType& type);

/// Gives the counts of ir::kCountSlot, as the workgroup's first invocation has them.
void giveCounts(ir::Builder& b, std::span<const ir::Value> counts);

}  // namespace lanewise::frontend
