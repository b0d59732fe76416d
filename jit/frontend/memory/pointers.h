// Walks, loads and stores through a pointer of any kind: into a variable, into memory, or at a descriptor.
#pragma once

#include "jit/frontend/context.h"
#include "jit/frontend/memory/addresses.h"

namespace lanewise::frontend {

/// A pointer of an OpVariable's type, which points nowhere yet, and one which points into memory.
Object nullPointer(Context& context, const Instruction& declaration);
Object memoryPointer(Context& context, const Instruction& declaration, const ir::Memory& memory, uint32_t offset);

/// Tells an untyped pointer what it points to. Any other stays as it is.
Object viewAs(Object pointer, const DataType& pointee);

/// Moves a pointer to a member or an element of `type`, and returns the type that it then points to.
const DataType& stepInto(Context& context, Object& pointer, const DataType& type, const Object& index);
/// Moves a pointer into memory by a signed number of strides.
void advance(ir::Builder& b, Object& pointer, ir::Value index, uint32_t stride);
/// If the pointer has come down to one buffer's descriptor, makes it point into that buffer.
void openBuffer(ir::Builder& b, Object& pointer, const DataType& pointee);
/// Makes a pointer point to the start of a buffer.
void enterBuffer(ir::Builder& b, Object& pointer, ir::Binding binding, ir::Value element);
/// Makes accesses see, and be seen by, other invocations.
void makeVolatile(Place& place);

Object load(Context& context, const Object& pointer);
void store(Context& context, const Object& pointer, const Object& value);
/// Both pointers are into memory.
void copyBytes(Context& context, const Object& target, const Object& source, ir::UInt size);

/// Where a pointer into memory points.
Location locate(Context& context, const Object& pointer);
/// The same, for a pointer that is written through.
Location locateWritable(Context& context, const Object& pointer);

/// Between the scalars of a pointer into memory and a 64-bit address.
ir::Value addressOf(ir::Builder& b, std::span<const ir::Value> pointer);
ir::Values pointerAt(ir::Builder& b, ir::Value address);

}  // namespace lanewise::frontend
