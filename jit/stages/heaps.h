// Finds one element of a binding that is mapped to a descriptor heap, to push data or to an address.
#pragma once

#include "jit/abi/bindings.h"
#include "jit/ir/typed.h"

namespace lanewise::stages {

/// The data of an invocation's record in a shader binding table. A stage that has none leaves it null.
struct ShaderRecord {
  ir::Memory table;
  ir::UInt offset;
};

class MappedElement {
 public:
  /// `bindings` is the address of the abi::Bindings.
  MappedElement(ir::Value bindings, const ShaderRecord& record, const abi::BindingLayout& binding, ir::UInt element)
      : b_(element.builder()), bindings_(bindings), record_(record), binding_(binding), element_(element) {}

  /// The base and the size of a buffer.
  ir::Memory buffer() const;
  /// The address of an image's or a sampler's record, or `otherwise` if the heap ends before it.
  ir::Value record(ir::Value otherwise) const;

 private:
  ir::Memory bound(uint32_t set) const;
  ir::Memory pushData() const;
  ir::Memory recordData() const;
  ir::Memory memoryAt(ir::UInt address) const;
  ir::UInt pushed(ir::Type type) const;
  ir::UInt offset() const;

  ir::Builder& b_;
  ir::Value bindings_;
  const ShaderRecord& record_;
  const abi::BindingLayout& binding_;
  ir::UInt element_;
};

/// The address of the device's abi::AddressPages.
ir::Value addressPages(ir::Builder& b, ir::Value bindings);

}  // namespace lanewise::stages
