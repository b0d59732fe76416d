// Lowers what all stages have in common: buffers, push constants, descriptors and images.
#pragma once

#include "jit/abi/bindings.h"
#include "jit/ir/rewriter.h"
#include "jit/ir/shader.h"
#include "jit/stages/bound_images.h"
#include "jit/stages/heaps.h"

namespace lanewise::stages {

/// A stage derives from this, handles its own inputs and outputs in `visit`, and passes on the rest.
class ResourceLowering : public ir::Rewriter {
 public:
  /// `bindings` is the address of the abi::Bindings.
  ResourceLowering(const ir::Function& source, ir::Builder& builder, const abi::Layout& layout, ir::Value bindings)
      : Rewriter(source, builder), layout_(layout), bindings_(bindings) {}

  /// Inlines the image instructions that work on these records. `bound` must outlive the rewriting.
  void specializeOn(const BoundImages* bound) { bound_ = bound; }
  /// See ImageInstruction::takesShortcuts.
  void allowShortcuts() { takesShortcuts_ = true; }

 protected:
  void visit(ir::Inst* inst) override;
  const abi::BindingLayout& layoutOf(const ir::Inst* inst) const { return findBinding(layout_, inst); }
  /// Lets a stage change an image instruction before it is lowered.
  virtual void adjust(ImageInstruction&) const {}

  ShaderRecord shaderRecord_;  ///< A ray-tracing stage sets it.

 private:
  /// The records of the set that holds a binding, and the offset of the element that the instruction selects.
  std::pair<ir::Memory, ir::Value> locate(ir::Inst* inst);
  /// Whether a base or a record comes from a binding that may be stale.
  bool mayBeStale(const ir::Inst* origin) const;
  ir::Value lowerLoad(ir::Inst* inst);
  ir::Value lowerBuffer(ir::Inst* inst);
  ir::Value lowerInlineBlock(ir::Inst* inst);
  ir::Value lowerDescriptor(ir::Inst* inst);
  ir::Values lowerImage(ir::Inst* inst);
  ir::Values accessAnyFormat(const ImageInstruction& instruction, const abi::ViewState& declared, ir::Value calls);
  /// The address of a view and a sampler that were never written.
  ir::Value nullRecord();
  ir::Value recordOf(ir::Inst* descriptor);
  ir::Value samplerRecord(const ir::ImageOp& op, ir::Inst* inst);
  ir::Value exchangeMemory();

  const abi::Layout& layout_;
  ir::Value bindings_;
  const BoundImages* bound_ = nullptr;
  bool takesShortcuts_ = false;
  unsigned inlinedImages_ = 0;
  std::optional<uint32_t> exchangeOffset_;  ///< In the scratch memory.
};

}  // namespace lanewise::stages
