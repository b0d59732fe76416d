#include "command/vk/replayer.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

namespace lanewise::vk {
namespace {

using calls::Direction;

template <class Job>
double secondsOf(const Job& job) {
  const auto start = std::chrono::steady_clock::now();
  job();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// The one structure of a chain that is kept, where the others tie a resource to the program's memory or window.
template <class T>
const T* only(const void* chain, VkStructureType type) {
  T* kept = calls::find<T>(chain, type);
  if (kept != nullptr) kept->pNext = nullptr;
  return kept;
}

}  // namespace

Replayer::Replayer(Device& device, VkPhysicalDevice physical, const workload::Workload& workload)
    : device_(device),
      physical_(physical),
      workload_(workload),
      functions_(calls::loadFunctions([&](const char* name) { return vkGetDeviceProcAddr(device.handle(), name); })),
      footprints_(workload.excerpt->footprints) {
  for (const calls::StoredCall& call : workload.excerpt->setUp) perform(restore(call));
  for (const calls::StoredCall& command : workload.excerpt->commands) commands_.push_back(restore(command));
  for (calls::Footprint& footprint : footprints_) {
    calls::Region& region = footprint.region;
    region.resource = objectAt(region.resource, region.isImage() ? VK_OBJECT_TYPE_IMAGE : VK_OBJECT_TYPE_BUFFER);
    staging_.push_back(footprint.isRead || footprint.isWritten ? device.makeStagingBuffer(region.bytes) : Buffer{});
  }
}

uint64_t Replayer::objectAt(uint64_t number, VkObjectType type) const {
  if (number == 0) return 0;
  if (number > objects_.size() || objects_[number - 1].first != type)
    throw std::runtime_error("the saved step is damaged: a call names an object that it has not made");
  return objects_[number - 1].second;
}

calls::Copy Replayer::restore(const calls::StoredCall& stored) const {
  const calls::Command* command = registry::find(calls::commands(), stored.command);
  if (!stored.command.empty() && (command == nullptr || !calls::has(functions_, stored.command)))
    throw workload::Unsupported(stored.command);
  calls::Copy call(command, stored.blocks);
  for (const auto& [type, handle] : call.handles()) *handle = objectAt(*handle, type);
  return call;
}

void Replayer::perform(calls::Copy call) {
  auto& [type, handle] = objects_.emplace_back();
  const auto keep = [&, &type = type, &handle = handle](auto made) {
    type = calls::typeOf(made);
    handle = calls::bitsOf(made);
  };
  const auto make = [&]<class Info, class Handle>(
                        VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                        Device::Destroy<Handle> destroy) {
    keep(device_.make(create, destroy, call.get<Info>(), "creating an object of the saved step"));
  };
  const calls::Functions& f = functions_;
  switch (call.type()) {
    case VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO: return keep(makeBuffer(call.get<VkBufferCreateInfo>()));
    case VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO: return keep(makeImage(call.get<VkImageCreateInfo>()));
    case VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO: return make(f.CreateBufferView, f.DestroyBufferView);
    case VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO: return make(f.CreateImageView, f.DestroyImageView);
    case VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO: return make(f.CreateSampler, f.DestroySampler);
    case VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_CREATE_INFO:
      return make(f.CreateSamplerYcbcrConversion, f.DestroySamplerYcbcrConversion);
    case VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO: return make(f.CreateShaderModule, f.DestroyShaderModule);
    case VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO: return make(f.CreatePipelineLayout, f.DestroyPipelineLayout);
    case VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO: return make(f.CreateRenderPass, f.DestroyRenderPass);
    case VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO_2: return make(f.CreateRenderPass2, f.DestroyRenderPass);
    case VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO: return make(f.CreateFramebuffer, f.DestroyFramebuffer);
    case VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO:
      make(f.CreateDescriptorSetLayout, f.DestroyDescriptorSetLayout);
      return void(setLayouts_[handle] = std::move(call));
    case VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO:
      return keep(allocateSet(call.get<VkDescriptorSetAllocateInfo>()));
    case VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET:
      return f.UpdateDescriptorSets(device_.handle(), 1, &call.get<VkWriteDescriptorSet>(), 0, nullptr);
    case VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO:
      return keep(makePipeline(f.CreateGraphicsPipelines, call.get<VkGraphicsPipelineCreateInfo>()));
    case VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO:
      return keep(makePipeline(f.CreateComputePipelines, call.get<VkComputePipelineCreateInfo>()));
    case VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT: return keep(makeShader(call.get<VkShaderCreateInfoEXT>()));
    default: throw std::runtime_error("the saved step makes an object of a kind that this version does not know");
  }
}

VkBuffer Replayer::makeBuffer(VkBufferCreateInfo info) {
  const auto* usage =
      only<VkBufferUsageFlags2CreateInfo>(info.pNext, VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO);
  const auto bits = static_cast<VkBufferUsageFlags>(usage != nullptr ? usage->usage : info.usage);
  return device_.makeLocalBuffer({.sType = info.sType, .size = info.size, .usage = bits});
}

VkImage Replayer::makeImage(VkImageCreateInfo info) {
  info.pNext = only<VkImageFormatListCreateInfo>(info.pNext, VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO);
  info.flags &=
      ~(VK_IMAGE_CREATE_SPARSE_BINDING_BIT | VK_IMAGE_CREATE_SPARSE_RESIDENCY_BIT | VK_IMAGE_CREATE_SPARSE_ALIASED_BIT);
  info.tiling = VK_IMAGE_TILING_OPTIMAL;
  info.sharingMode = VK_SHARING_MODE_EXCLUSIVE;
  info.initialLayout = VK_IMAGE_LAYOUT_UNDEFINED;
  VkImageFormatProperties limits;
  if (vkGetPhysicalDeviceImageFormatProperties(physical_, info.format, info.imageType, info.tiling, info.usage,
                                               info.flags, &limits) != VK_SUCCESS ||
      (limits.sampleCounts & info.samples) == 0) {
    throw workload::Unsupported(fmt::format("images of VkFormat {} with {} samples and the usage {:#x}",
                                            int{info.format}, int{info.samples}, info.usage));
  }
  return device_.makeImage(info);
}

// From a pool of its own.
VkDescriptorSet Replayer::allocateSet(VkDescriptorSetAllocateInfo info) {
  const auto& layout = setLayouts_.at(calls::bitsOf(info.pSetLayouts[0])).get<VkDescriptorSetLayoutCreateInfo>();
  std::vector<VkDescriptorPoolSize> sizes;
  for (const VkDescriptorSetLayoutBinding& binding : std::span(layout.pBindings, layout.bindingCount)) {
    if (binding.descriptorCount != 0) sizes.push_back({binding.descriptorType, binding.descriptorCount});
  }
  const VkDescriptorPoolInlineUniformBlockCreateInfo blocks{
      VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_INLINE_UNIFORM_BLOCK_CREATE_INFO, nullptr,
      static_cast<uint32_t>(
          std::ranges::count(sizes, VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK, &VkDescriptorPoolSize::type))};
  const bool updatesLate = (layout.flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT) != 0;
  info.descriptorPool = device_.make(
      vkCreateDescriptorPool, vkDestroyDescriptorPool,
      {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, blocks.maxInlineUniformBlockBindings != 0 ? &blocks : nullptr,
       updatesLate ? uint32_t{VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT} : 0U, 1, countOf(sizes), sizes.data()},
      "vkCreateDescriptorPool");
  VkDescriptorSet set = VK_NULL_HANDLE;
  check(vkAllocateDescriptorSets(device_.handle(), &info, &set), "vkAllocateDescriptorSets");
  return set;
}

template <class Info>
VkPipeline Replayer::makePipeline(VkResult (*create)(VkDevice, VkPipelineCache, uint32_t, const Info*,
                                                     const VkAllocationCallbacks*, VkPipeline*),
                                  Info info) {
  constexpr VkPipelineCreateFlags kDropped =
      VK_PIPELINE_CREATE_DERIVATIVE_BIT | VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
  info.flags &= ~kDropped;
  if (auto* more = calls::find<VkPipelineCreateFlags2CreateInfo>(info.pNext,
                                                                 VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO))
    more->flags &= ~VkPipelineCreateFlags2{kDropped};
  VkPipeline made = VK_NULL_HANDLE;
  pipelineSeconds_ += secondsOf(
      [&] { check(create(device_.handle(), VK_NULL_HANDLE, 1, &info, nullptr, &made), "creating a pipeline"); });
  return device_.own(made, vkDestroyPipeline);
}

VkShaderEXT Replayer::makeShader(VkShaderCreateInfoEXT info) {
  if (functions_.CreateShadersEXT == nullptr) throw workload::Unsupported(VK_EXT_SHADER_OBJECT_EXTENSION_NAME);
  info.flags &= ~VK_SHADER_CREATE_LINK_STAGE_BIT_EXT;
  VkShaderEXT made = VK_NULL_HANDLE;
  pipelineSeconds_ += secondsOf(
      [&] { check(functions_.CreateShadersEXT(device_.handle(), 1, &info, nullptr, &made), "vkCreateShadersEXT"); });
  return device_.own(made, functions_.DestroyShaderEXT);
}

void Replayer::transfer(Direction direction) {
  const bool uploads = direction == Direction::Upload;
  const auto layoutOf = [&](const calls::Footprint& footprint) {
    return calls::withoutPresentation(uploads ? footprint.layoutBefore : footprint.layoutAfter);
  };
  // The transition of one aspect discards the other, so all come first.
  for (const calls::Footprint& footprint : footprints_) {
    if (uploads)
      recordTransition(functions_, device_.commands(), footprint.region, VK_IMAGE_LAYOUT_UNDEFINED,
                       layoutOf(footprint));
  }
  for (size_t i = 0; i < footprints_.size(); ++i) {
    const calls::Footprint& footprint = footprints_[i];
    if (!(uploads ? footprint.isRead : footprint.isWritten)) continue;
    if (uploads) std::ranges::copy(workload_.resources[i].data, staging_[i].mapped);
    device_.barrier();
    recordTransfer(functions_, device_.commands(), direction, footprint.region, layoutOf(footprint),
                   {staging_[i].handle});
  }
  device_.barrier();
  device_.submitAndWait();
}

Repetition Replayer::run() {
  Repetition times;
  times.upload = secondsOf([&] { transfer(Direction::Upload); });
  device_.takeBusySeconds();
  times.execute = secondsOf([&] {
    for (const calls::Copy& command : commands_) command.record(functions_, device_.commands());
    device_.submitAndWait();
  });
  times.onDevice = device_.takeBusySeconds();
  times.download = secondsOf([&] { transfer(Direction::Download); });
  return times;
}

std::vector<workload::Bytes> Replayer::outputs() const {
  std::vector<workload::Bytes> all;
  for (const workload::Output& output : workload_.outputs) {
    const uint8_t* first = staging_[output.resource].mapped + output.byteOffset;
    all.emplace_back(first, first + output.byteSize());
  }
  return all;
}

}  // namespace lanewise::vk
