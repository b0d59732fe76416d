// How a shader names what is in a descriptor heap. jit/abi/heaps.h has the model.
#pragma once

#include "jit/abi/heaps.h"
#include "jit/frontend/context.h"

namespace lanewise::frontend {

/// The binding of a variable that has a set and a binding number, and that holds one `type` or an array of them.
ir::Binding mappedBinding(const Context& context, const Instruction& declaration, const DataType& type);

/// The binding of the sampler that goes with that of a combined image sampler. In a set, that is the same one.
ir::Binding samplerOf(ir::Binding combined);

/// For a shader that addresses a heap itself.
ir::Binding directBinding(abi::HeapResource resource, bool isTexelBuffer = false);

/// The image or sampler at an offset in its heap.
ir::Value loadFromHeap(ir::Builder& b, const DataType& type, ir::Value offset);

}  // namespace lanewise::frontend
