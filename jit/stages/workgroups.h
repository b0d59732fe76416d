// What compute, task and mesh shaders share: the loops over workgroups and batches, the built-ins that tell invocations
// apart, barriers and shared memory.
#pragma once

#include "jit/ir/typed.h"
#include "jit/stages/compute.h"
#include "jit/stages/resources.h"

namespace lanewise::stages {

/// A kernel runs a range of numbers. The stage that derives from this says which workgroup each one stands for.
class WorkgroupStage : public ResourceLowering {
 public:
  /// An empty kernel for the shader, whose lanes have the order that it needs.
  static ir::Function kernelFor(const ir::Shader& shader, unsigned width);

  /// Emits the whole kernel.
  void build(ir::UInt first, ir::UInt end);

 protected:
  WorkgroupStage(const ir::Shader& shader, ir::Builder& builder, const abi::Layout& layout, ir::Value bindings);

  void visit(ir::Inst* inst) override;
  /// Gives the id of the workgroup with the number `first + position`. Where workgroups share a batch, the position
  /// differs between lanes, and may be past the end.
  virtual std::array<ir::UInt, 3> enterWorkgroup(ir::UInt first, ir::UInt position) = 0;
  /// A stage adds its own to those that all have. NumWorkgroups is one of its own.
  virtual ir::Value builtIn(ir::BuiltInSlot slot) const;
  /// It changes no valid id, but tells the passes that an id is never negative and that its neighbours do not wrap.
  ir::UInt bounded(uint32_t axis, ir::UInt group) const;

 private:
  void runSharedBatch(ir::UInt first, ir::UInt end, unsigned groups);
  void runBatch(ir::UInt batch);
  ir::UInt digit(uint32_t divisor, uint32_t extent) const;
  ir::UInt localId(uint32_t axis) const;
  ir::UInt localIndex() const;

  const ir::Shader& shader_;
  unsigned width_;
  uint32_t invocations_;
  uint32_t batches_;
  ir::Value shared_;
  std::array<ir::UInt, 3> group_;
  ir::UInt batch_;
  ir::UInt lane_;  ///< The invocation's place among those of its workgroup in this batch.
};

}  // namespace lanewise::stages
