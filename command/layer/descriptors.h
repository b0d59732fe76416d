// The contents of descriptor sets.
#pragma once

#include <deque>
#include <map>
#include <memory>

#include "command/calls/copy.h"

namespace lanewise::layer {

struct Object;
class Objects;
using ObjectRef = std::shared_ptr<Object>;

struct Descriptor {
  VkDescriptorType type;
  ObjectRef resource;  // A buffer, a buffer view or an image view.
  ObjectRef sampler;
  VkImageLayout layout = VK_IMAGE_LAYOUT_UNDEFINED;
  VkDeviceSize offset = 0, range = 0;

  // Not so if any object that it leads to has been destroyed.
  bool isUsable() const;
};

struct Slot {
  uint32_t binding, element;
  auto operator<=>(const Slot&) const = default;
};

struct DescriptorSet {
  // `layout` is that of this set.
  void write(const Objects& objects, const Object& layout, const VkWriteDescriptorSet& write);

  std::map<Slot, Descriptor> descriptors;
  std::map<uint32_t, calls::Block> inlineBlocks;  // By binding.
};

const Object& layoutOfSet(const Object& set);
// The layout of one of a pipeline layout's sets.
const Object& layoutOfSet(const Object& pipelineLayout, uint32_t set);
// What lies past the end of a binding belongs to the next.
Slot advance(const Object& layout, Slot slot, uint32_t count);
// In the order in which they take dynamic offsets.
std::vector<Slot> dynamicSlotsOf(const Object& layout);

// An update through a template, as plain writes. They point into `data`.
class TemplateWrites {
 public:
  TemplateWrites(const Object& updateTemplate, const Object& layout, const void* data);

  std::vector<VkWriteDescriptorSet> writes;

 private:
  std::deque<VkWriteDescriptorSetInlineUniformBlock> blocks_;
  std::deque<VkWriteDescriptorSetAccelerationStructureKHR> structures_;
};

}  // namespace lanewise::layer
