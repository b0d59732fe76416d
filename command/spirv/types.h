// Questions about a module's types: their shapes, and the scalars in them with their places in memory and in a
// stage's interface.
#pragma once

#include "command/spirv/module.h"

namespace lanewise::spirv {

// One scalar, or one buffer address, inside a composite.
struct Leaf {
  Id type = 0;
  std::vector<uint32_t> path;  // The indices of an access chain to it.
  std::string label;           // ".lights[2].color.x"
  uint64_t byteOffset = 0;
  uint32_t location = 0, component = 0;
};

// How the nearest enclosing structure member lays out matrices.
struct MatrixLayout {
  uint32_t stride = 0;
  bool rowMajor = false;
};

class Types {
 public:
  explicit Types(const Module& module);

  spv::Op kind(Id type) const { return module_.definition(type).op; }
  Id typeOf(Id value) const { return module_.definition(value).type; }
  Id pointee(Id pointerType) const { return module_.definition(pointerType)[1]; }
  Id valueType(Id variable) const { return pointee(typeOf(variable)); }

  bool isArray(Id type) const { return kind(type) == spv::OpTypeArray || kind(type) == spv::OpTypeRuntimeArray; }
  // False for 0, which stands for no type.
  bool isBufferAddress(Id type) const;
  // The number of members, elements, columns or components. 0 for a runtime array, and for what is no composite.
  uint32_t length(Id type) const;
  Id part(Id type, uint32_t index) const;
  // The type itself, or a vector's component.
  Id scalar(Id type) const { return kind(type) == spv::OpTypeVector ? part(type, 0) : type; }
  uint32_t bits(Id scalarType) const;
  uint64_t packedBytes(Id type) const;

  // The value of an integer constant, with specialization constants at their defaults.
  std::optional<uint32_t> constant(Id id) const;
  MatrixLayout matrixLayout(Id structure, uint32_t member) const;
  // ".color", or ".2" for a member without a name.
  std::string memberLabel(Id structure, uint32_t member) const;

  // In the order of declaration. Runtime arrays have none.
  std::vector<Leaf> leaves(Id type, MatrixLayout layout = {}) const;
  std::vector<Leaf> interfaceLeaves(Id variable) const;

 private:
  struct Walk;

  const Module& module_;
  std::optional<Module> folded_;  // With operations on specialization constants worked out, if there are any.
};

}  // namespace lanewise::spirv
