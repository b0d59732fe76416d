// What the stages before the rasterizer share: their arguments, and the way that a vertex leaves them.
#pragma once

#include <map>

#include "jit/stages/graphics/vertex.h"
#include "jit/stages/resources.h"

namespace lanewise::stages {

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
