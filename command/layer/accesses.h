// The parts of buffers and images that one step reads or writes.
#pragma once

#include <memory>

#include "command/capture/journal.h"
#include "command/layer/objects.h"

namespace lanewise::layer {

struct Access {
  calls::Footprint footprint;
  capture::Output output;
  std::shared_ptr<const shader::Spirv> shader;  // Which declares the type of a buffer block.
};

// One aspect of an attachment, in a pass.
struct AttachmentUse {
  std::string name;
  const Object* view;
  VkImageAspectFlags aspect;
  VkRect2D area;
  uint32_t layers;
  VkImageLayout layoutBefore, layoutAfter;
  bool isLoaded, isStored;
};

class Accesses {
 public:
  // Without inputs, only what is written is listed.
  explicit Accesses(bool withInputs) : withInputs_(withInputs) {}

  void addAttachment(const AttachmentUse& use);
  void addDescriptor(const Descriptor& descriptor, uint32_t dynamicOffset, const std::string& name,
                     const Shader& shader, const Shader::Binding& binding);
  void addResolved(const Object& image, const VkImageSubresourceLayers& layers, VkRect2D area, VkImageLayout layout);
  // For vertices, indices, indirect commands and the like.
  void addWholeBuffer(const Object& buffer);

  std::vector<Access> all;
  std::string unreadable;  // The name of an input that cannot be copied, if there is one.
  bool hasUnreadableOutput = false;

 private:
  void addView(const Object& view, const VkImageSubresourceRange& range, const VkRect2D* area, Access access);
  void addImage(const Object& image, const VkImageViewCreateInfo& view, const VkRect2D* area, Access access);
  void addRange(const Object& buffer, VkDeviceSize offset, VkDeviceSize range, Access access);
  void add(Access access);

  bool withInputs_;
};

}  // namespace lanewise::layer
