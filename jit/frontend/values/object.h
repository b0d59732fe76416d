// What a SPIR-V id has become: a list of IR scalars, and what is known about them at compile time.
#pragma once

#include "jit/frontend/values/types.h"
#include "jit/ir/shader.h"

namespace lanewise::frontend {

class Variable;

/// The first index on the way to a pointer that was outside its array, if one was.
struct StrayIndex {
  ir::Value happens;
  ir::Value index;
  ir::Value length;
};

/// Where a pointer points, or where an image came from. For a pointer that was chosen or loaded at run time, this
/// follows from its type alone.
struct Place {
  /// In a variable: the first leaf of what it points to.
  Variable* variable = nullptr;
  uint64_t leaf = 0;
  bool isInVertex = false;  ///< Within an array by vertex. The pointer's size is then the number of the vertex.
  /// Within a cooperative matrix of this type. The pointer's size is then the index of the invocation's element.
  const DataType* cooperative = nullptr;

  /// At a descriptor or an array of them. Once a buffer's descriptor is chosen, the pointer is into memory.
  std::optional<ir::Binding> binding;
  uint32_t attachment = 0;

  /// What an untyped pointer is taken to point to, by the instruction that uses it.
  const DataType* pointee = nullptr;

  /// In memory.
  bool isMemory = false;
  bool isInHeap = false;
  ir::Access access;
  bool isAtomic = false;
  MatrixLayout matrix;
  uint32_t componentStride = 0;  ///< In a column of a row-major matrix.

  /// At a texel of an image of this type.
  const DataType* image = nullptr;

  /// In checking mode. These values are in reach only in the region that made the pointer.
  std::optional<StrayIndex> strayIndex;
};

struct Object {
  const DataType* type = nullptr;
  ir::Values scalars;
  Place place;
  /// For a product that a sum may fuse with, the two factors of each scalar.
  std::vector<std::array<ir::Value, 2>> factors;
};

/// An object of which nothing is known but its type.
Object plainObject(const DataType& type, ir::Values scalars);

}  // namespace lanewise::frontend
