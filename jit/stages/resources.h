// Lowers what all stages have in common: buffers, push constants, descriptors and images.
#pragma once

#include "jit/abi/bindings.h"
#include "jit/ir/rewriter.h"
#include "jit/ir/shader.h"

namespace lanewise::stages {

/// The fields of a struct of jit/abi that does not change while the kernel runs.
inline ir::Value loadField(ir::Builder& b, ir::Type type, ir::Value address, size_t offset) {
  return b.load(type, {address, nullptr, {ir::Space::Constant, ir::Bounds::Trusted}}, b.i32(offset));
}

/// A stage derives from this, handles its own inputs and outputs in `visit`, and passes on the rest.
class ResourceLowering : public ir::Rewriter {
 public:
  /// `bindings` is the address of the abi::Bindings.
  ResourceLowering(const ir::Function& source, ir::Builder& builder, const abi::Layout& layout, ir::Value bindings)
      : Rewriter(source, builder), layout_(layout), bindings_(bindings) {}

 protected:
  void visit(ir::Inst* inst) override;
  const abi::BindingLayout& layoutOf(const ir::Inst* inst) const;

 private:
  /// The records of the set that holds a binding, and the offset of the element that the instruction selects.
  std::pair<ir::Memory, ir::Value> locate(ir::Inst* inst);
  ir::Value lowerBuffer(ir::Inst* inst);

  const abi::Layout& layout_;
  ir::Value bindings_;
};

}  // namespace lanewise::stages
