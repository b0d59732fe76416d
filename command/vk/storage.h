// A resource on a device. It may exist as staging memory, a device-local buffer and an image at once; this tracks
// which of them hold the newest content, and records the copies between them.
#pragma once

#include "command/vk/device.h"
#include "command/vk/usage.h"

namespace lanewise::vk {

enum class Form { Host, Buffer, Image };

class Storage {
 public:
  Storage(Device& device, const workload::Resource& resource, const Usage& usage);

  // Goes back to the initial content, and records its upload. Pointers are resolved in `all`. The `last` time,
  // the resource's own copy is discarded.
  void reset(std::span<const Storage> all, bool last);

  bool isIn(Form form) const { return current_[static_cast<size_t>(form)]; }
  bool isInLayout(VkImageLayout layout) const { return isIn(Form::Image) && layout_ == layout; }
  bool hasBeenWritten() const { return written_; }
  // These two record commands, so no render pass may be open.
  void bringTo(Form form);
  void bringToLayout(VkImageLayout layout);
  void noteWrite(Form form);

  // Valid once the commands of bringTo(Form::Host) have run.
  std::span<const uint8_t> hostBytes() const;
  VkBuffer buffer() const { return local_.handle; }
  VkImageAspectFlags aspects() const;
  VkBufferView makeTexelView();
  VkImageView makeShaderView(uint32_t baseLevel, bool oneLevel);
  VkImageView makeAttachmentView(uint32_t level, uint32_t layers);

 private:
  VkImageView makeView(VkImageViewType type, const VkImageSubresourceRange& range);
  VkImageSubresourceRange wholeImage() const;
  std::vector<VkBufferImageCopy> regions() const;
  void transition(VkImageLayout layout);
  void fillImage(VkBuffer source);

  Device& device_;
  const workload::Resource& resource_;
  Buffer staging_, local_;
  VkImage image_ = VK_NULL_HANDLE;
  VkImageLayout layout_ = VK_IMAGE_LAYOUT_UNDEFINED;
  std::array<bool, 3> current_{true, false, false};
  bool written_ = false;  // By the device, since the last reset.
};

}  // namespace lanewise::vk
