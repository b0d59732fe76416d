// What the stages before the rasterizer share: their arguments, and the way that a vertex leaves them.
#pragma once

#include <map>

#include "jit/stages/graphics/vertex.h"
#include "jit/stages/resources.h"

namespace lanewise::stages {

/// Memory that the runtime hands to this kernel alone, and memory that it has filled.
inline constexpr ir::Access kOwnedMemory{ir::Space::Local, ir::Bounds::Trusted};
inline constexpr ir::Access kGivenMemory{ir::Space::Constant, ir::Bounds::Trusted};

/// A field of the kernel's arguments, which start with an abi::StageArguments.
inline ir::UInt argumentField(ir::Builder& b, ir::Type type, size_t offset) {
  return {b, loadField(b, type, b.argument(1), offset)};
}
inline ir::UInt parameter(ir::Builder& b, unsigned index) {
  return ir::UInt(b, b.argument(2 + index)).resize(ir::Type::I32);
}

/// The kernel of a shader, whose code `build(builder)` emits.
template <typename Build>
ir::Function buildKernel(const StageSource& source, const Build& build) {
  ir::Function kernel(static_cast<const ir::Attributes&>(source.shader.function));
  kernel.width = source.width;
  ir::Builder builder(kernel);
  build(builder);
  builder.finish();
  return kernel;
}

class VertexOutputs : public ResourceLowering {
 protected:
  VertexOutputs(const StageSource& source, ir::Builder& builder);

  void visit(ir::Inst* inst) override;
  /// A stage adds its own to those that all have.
  virtual ir::Value builtIn(ir::BuiltInSlot slot) const;
  /// Stores the outputs, as they stand, as the vertex at a place.
  void storeVertex(ir::UInt place) const;

  const Linkage& linkage;

 private:
  void set(uint32_t varying, ir::Value value) const;

  const RecordLayout& layout_;
  std::map<uint32_t, uint32_t> rows_;  ///< The varying that goes to each abi::VertexOutput.
  std::map<uint32_t, ir::Var<ir::UInt>> outputs_;
};

}  // namespace lanewise::stages
