// VkDescriptorSetLayout and VkPipelineLayout: where in a set's flat array of records each binding is.
#pragma once

#include <memory>

#include "jit/abi/bindings.h"
#include "jit/abi/sampler_descriptor.h"
#include "runtime/vulkan/entry/object.h"

namespace lanewise::vulkan {

struct SetLayout {
  /// The elements of an inline block are its bytes.
  struct Binding : abi::BindingLayout {
    VkDescriptorType type{};
    std::vector<abi::SamplerDescriptor> immutableSamplers;
  };

  explicit SetLayout(const VkDescriptorSetLayoutCreateInfo& info);

  /// The size of the records, if the binding of variable size has this many elements.
  uint32_t recordBytesWith(uint32_t variableCount) const;

  std::vector<Binding> bindings;  ///< In order of their numbers, without the empty ones.
  uint32_t recordBytes = 0;
  uint32_t dynamicBufferCount = 0;
  bool lastIsVariable = false;
  size_t signature = 0;  ///< A hash of the bindings' numbers, types and counts.
};

/// Sets and pipeline layouts may outlive the handle, so they share the contents.
struct DescriptorSetLayout : Object {
  DescriptorSetLayout(Device&, const VkDescriptorSetLayoutCreateInfo& info);
  std::shared_ptr<const SetLayout> layout;
};

struct PipelineLayout : Object {
  PipelineLayout(Device&, const VkPipelineLayoutCreateInfo& info);
  std::vector<std::shared_ptr<const SetLayout>> sets;  ///< Null for those that a library leaves to another.
  abi::Layout bindings;
};

}  // namespace lanewise::vulkan
