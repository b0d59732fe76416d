// What the stages before the rasterizer share: the way that a vertex leaves them. Their arguments all start
// with an abi::StageArguments.
#pragma once

#include <map>

#include "jit/stages/graphics/stage_source.h"
#include "jit/stages/resources.h"

namespace lanewise::stages {

class PreRasterStage : public ResourceLowering {
 public:
  /// Runs a shader that makes one vertex, and stores that at a place.
  void shadeVertex(ir::UInt place);

 protected:
  PreRasterStage(const StageSource& source, ir::Builder& builder);

  void visit(ir::Inst* inst) override;
  /// What an `input` instruction gives.
  virtual ir::Value lowerInput(const ir::Inst* inst) = 0;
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
