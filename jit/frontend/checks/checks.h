// Checking mode. Beside each instruction that may have undefined behaviour stands code that reports when it does.
// docs/checking.md lists what they find.
#pragma once

#include "jit/frontend/context.h"

namespace lanewise::frontend {

enum class Use : uint8_t { Load, Store, Update };

/// The bytes of one scalar, from where a pointer points.
struct Extent {
  uint32_t offset;
  uint32_t bytes;
};

/// Notes in the pointer whether `index` is outside the array, vector or matrix that it is about to step into. That is
/// a fault only once the pointer is used.
void noteIndex(Context& context, Object& pointer, const DataType& type, ir::Value index);
void checkIndices(Context& context, const Object& pointer, Use use);
void checkComponent(Context& context, ir::Value index, size_t components);

/// For a pointer into memory, and extents in ascending order. Returns the lanes that may go on to touch it.
ir::Value checkMemory(Context& context, const Object& pointer, std::span<const Extent> extents, Use use);

/// For an image instruction that names a texel by integers.
void checkTexel(Context& context, const ir::ImageOp& op, std::span<const ir::Value> operands);

/// For a barrier of the workgroup or the patch.
void checkBarrier(Context& context);

/// For the operands of OpEmitMeshTasksEXT and of OpSetMeshOutputsEXT.
void checkMeshGrid(Context& context, const ir::Values& grid);
void checkMeshCounts(Context& context, const ir::Values& counts);
/// For the vertex or the primitive whose output a mesh shader uses, and for a vertex that it makes a primitive of.
void checkMeshElement(Context& context, ir::UInt element, bool isPrimitive);
void checkCorner(Context& context, ir::UInt vertex);

}  // namespace lanewise::frontend
