// Runs a fragment shader: gives it its inputs and built-ins, keeps helper invocations from writing memory, and
// collects its outputs.
#pragma once

#include <map>

#include "jit/stages/graphics/fragment_inputs.h"
#include "jit/stages/graphics/neighbours.h"
#include "jit/stages/graphics/stage_source.h"
#include "jit/stages/resources.h"
#include "jit/stages/texel.h"

namespace lanewise::stages {

ir::Bool anyCovered(std::span<const Sample> samples);

class FragmentShader : public ResourceLowering {
 public:
  /// `samples` are those that the invocation stands for: all of the pixel's, or one. `neighbours` is given if the
  /// lanes are not quads.
  FragmentShader(const StageSource& source, const Pixel& pixel, std::span<const Sample> samples,
                 const Neighbours* neighbours);

  /// Emits the shader. The functions below are for after that.
  void shade();

  ir::Bool isHelper() const { return helper_.get(); }
  /// Components that the shader does not write are (0, 0, 0, 1).
  Texel color(uint32_t location, ir::Type type) const;
  /// Null if the shader does not write it.
  ir::Value output(ir::BuiltIn builtIn, ir::Type type) const;

 private:
  void visit(ir::Inst* inst) override;
  void adjust(ImageInstruction& instruction) const override;
  void visitWrite(ir::Inst* inst);
  void visitImage(ir::Inst* inst);
  ir::Value lowerShuffle(const ir::Inst* inst);
  /// What the source's values are at a corner of the quad.
  ir::Values valuesAt(std::span<const ir::Value> values, ir::UInt corner);
  ir::Value repeat(ir::Inst* inst, const FragmentInputs& inputs, std::map<ir::Value, ir::Value>& repeated);
  ir::Value lowerInput(const ir::Inst* inst, const FragmentInputs& inputs);

  const Linkage& linkage_;
  FragmentInputs inputs_;
  const Neighbours* neighbours_;
  std::array<ir::Values, 3> cornerCoordinates_;  ///< Of the image instruction being lowered, if it needs them.
  ir::Var<ir::Bool> helper_;
  std::map<uint32_t, ir::Var<ir::UInt>> colors_;
  std::map<ir::BuiltIn, ir::Var<ir::UInt>> builtIns_;
};

}  // namespace lanewise::stages
