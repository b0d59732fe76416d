// Runs a step that was saved from a program, by making its Vulkan calls again.
#pragma once

#include "command/calls/functions.h"
#include "command/vk/device.h"
#include "command/vk/outcome.h"

namespace lanewise::vk {

class Replayer {
 public:
  // Makes every object. Throws workload::Unsupported for an image that the device cannot make.
  Replayer(Device& device, VkPhysicalDevice physical, const workload::Workload& workload);

  double pipelineSeconds() const { return pipelineSeconds_; }
  // Runs the step from its initial content.
  Repetition run();
  std::vector<workload::Bytes> outputs() const;

 private:
  calls::Copy restore(const calls::StoredCall& stored) const;
  uint64_t objectAt(uint64_t number, VkObjectType type) const;
  void perform(calls::Copy call);
  VkBuffer makeBuffer(VkBufferCreateInfo info);
  VkImage makeImage(VkImageCreateInfo info);
  VkDescriptorSet allocateSet(VkDescriptorSetAllocateInfo info);
  template <class Info>
  VkPipeline makePipeline(VkResult (*create)(VkDevice, VkPipelineCache, uint32_t, const Info*,
                                             const VkAllocationCallbacks*, VkPipeline*),
                          Info info);
  VkShaderEXT makeShader(VkShaderCreateInfoEXT info);
  void transfer(calls::Direction direction);

  Device& device_;
  VkPhysicalDevice physical_;
  const workload::Workload& workload_;
  calls::Functions functions_;
  std::vector<std::pair<VkObjectType, uint64_t>> objects_;  // By the calls that set up.
  std::map<uint64_t, calls::Copy> setLayouts_;              // Their create infos, by handle.
  std::vector<calls::Copy> commands_;
  std::vector<calls::Footprint> footprints_;
  std::vector<Buffer> staging_;  // By footprint.
  double pipelineSeconds_ = 0;
};

}  // namespace lanewise::vk
