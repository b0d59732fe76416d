// Buffers, images and what is made of them. Those that may be captured get the usage for transfers.
#include "command/layer/device.h"

namespace lanewise::layer {
namespace {

using calls::find;

void widenImageUsage(VkImageUsageFlags& usage) {
  if ((usage & VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT) == 0)
    usage |= VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
}

void widen(VkBufferCreateInfo& info) {
  constexpr VkBufferUsageFlags kTransfers = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
  info.usage |= kTransfers;
  if (auto* more = find<VkBufferUsageFlags2CreateInfo>(info.pNext, VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO))
    more->usage |= kTransfers;
}

void widen(VkImageCreateInfo& info) {
  widenImageUsage(info.usage);
  if (auto* stencil =
          find<VkImageStencilUsageCreateInfo>(info.pNext, VK_STRUCTURE_TYPE_IMAGE_STENCIL_USAGE_CREATE_INFO))
    widenImageUsage(stencil->stencilUsage);
}

// A framebuffer without images must state their usage exactly.
void widen(VkFramebufferCreateInfo& info) {
  const auto* images =
      find<VkFramebufferAttachmentsCreateInfo>(info.pNext, VK_STRUCTURE_TYPE_FRAMEBUFFER_ATTACHMENTS_CREATE_INFO);
  for (uint32_t i = 0; images != nullptr && i < images->attachmentImageInfoCount; ++i)
    widenImageUsage(const_cast<VkImageUsageFlags&>(images->pAttachmentImageInfos[i].usage));
}

// The create info to pass on, which may lie in `copy`.
template <class Info>
const Info* widened(Device& device, const Info* info, calls::Copy& copy) {
  copy = calls::Copy(info);
  if (device.session.mode() == capture::Mode::Times) return info;
  if (!copy.isComplete()) {
    device.track(
        [] { throw std::runtime_error("a buffer or an image uses an extension that the layer does not know"); });
    return info;
  }
  widen(copy.get<Info>());
  return &copy.get<Info>();
}

template <auto Next, class Info, class Handle>
VkResult createWidened(VkDevice handle, const Info* info, const VkAllocationCallbacks* allocator, Handle* made) {
  calls::Copy copy;
  return create<Next>(handle, widened(deviceOf(handle), info, copy), allocator, made);
}

template <auto Next, class Query>
void getRequirements(VkDevice handle, const Query* given, VkMemoryRequirements2* requirements) {
  Device& device = deviceOf(handle);
  calls::Copy copy;
  Query query = *given;
  query.pCreateInfo = widened(device, given->pCreateInfo, copy);
  (device.next.*Next)(handle, &query, requirements);
}

// Its record holds the create info of an image that could stand in for one of its own.
VkResult createSwapchain(VkDevice handle, const VkSwapchainCreateInfoKHR* given, const VkAllocationCallbacks* allocator,
                         VkSwapchainKHR* made) {
  Device& device = deviceOf(handle);
  VkSwapchainCreateInfoKHR info = *given;
  if (device.session.mode() != capture::Mode::Times) widenImageUsage(info.imageUsage);
  const VkResult result = device.next.CreateSwapchainKHR(handle, &info, allocator, made);
  const bool isMutable = (info.flags & VK_SWAPCHAIN_CREATE_MUTABLE_FORMAT_BIT_KHR) != 0;
  const VkImageCreateInfo image{
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .flags = isMutable ? VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | VK_IMAGE_CREATE_EXTENDED_USAGE_BIT : 0U,
      .imageType = VK_IMAGE_TYPE_2D,
      .format = info.imageFormat,
      .extent = {info.imageExtent.width, info.imageExtent.height, 1},
      .mipLevels = 1,
      .arrayLayers = info.imageArrayLayers,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .usage = info.imageUsage};
  if (result == VK_SUCCESS) device.track([&] { device.objects.add(*made, calls::Copy(&image)); });
  return result;
}

VkResult getSwapchainImages(VkDevice handle, VkSwapchainKHR swapchain, uint32_t* count, VkImage* images) {
  Device& device = deviceOf(handle);
  const VkResult result = device.next.GetSwapchainImagesKHR(handle, swapchain, count, images);
  if (result < VK_SUCCESS || images == nullptr) return result;
  device.track([&] {
    const ObjectRef owner = device.objects.find(swapchain);
    for (VkImage image : std::span(images, owner ? *count : 0)) {
      if (device.objects.find(image)) continue;
      device.objects.add(image, calls::Copy(&owner->info.get<VkImageCreateInfo>()));
      owner->children.push_back(device.objects.find(image));
    }
  });
  return result;
}

void name(Device& device, VkObjectType type, uint64_t handle, const char* text) {
  device.track([&] {
    if (const ObjectRef object = device.objects.find(type, handle)) object->name = text != nullptr ? text : "";
  });
}

VkResult setName(VkDevice handle, const VkDebugUtilsObjectNameInfoEXT* info) {
  Device& device = deviceOf(handle);
  name(device, info->objectType, info->objectHandle, info->pObjectName);
  return device.next.SetDebugUtilsObjectNameEXT(handle, info);
}

// The two enumerations agree on all the objects of core Vulkan.
VkResult setMarkerName(VkDevice handle, const VkDebugMarkerObjectNameInfoEXT* info) {
  Device& device = deviceOf(handle);
  name(device, static_cast<VkObjectType>(info->objectType), info->object, info->pObjectName);
  return device.next.DebugMarkerSetObjectNameEXT(handle, info);
}

}  // namespace

std::span<const Hook> resourceHooks() {
  using calls::Functions;
  static const Hook kHooks[] = {
      LANEWISE_HOOK(CreateBuffer, createWidened<&Functions::CreateBuffer>),
      LANEWISE_HOOK(CreateImage, createWidened<&Functions::CreateImage>),
      LANEWISE_HOOK(CreateFramebuffer, createWidened<&Functions::CreateFramebuffer>),
      LANEWISE_HOOK(GetDeviceBufferMemoryRequirements, getRequirements<&Functions::GetDeviceBufferMemoryRequirements>),
      LANEWISE_HOOK(GetDeviceImageMemoryRequirements, getRequirements<&Functions::GetDeviceImageMemoryRequirements>),
      LANEWISE_HOOK(CreateSwapchainKHR, createSwapchain),
      LANEWISE_HOOK(GetSwapchainImagesKHR, getSwapchainImages),
      LANEWISE_HOOK(SetDebugUtilsObjectNameEXT, setName),
      LANEWISE_HOOK(DebugMarkerSetObjectNameEXT, setMarkerName),
      LANEWISE_CREATE_HOOK(CreateBufferView),
      LANEWISE_CREATE_HOOK(CreateImageView),
      LANEWISE_CREATE_HOOK(CreateSampler),
      LANEWISE_CREATE_HOOK(CreateSamplerYcbcrConversion),
      LANEWISE_CREATE_HOOK(CreateRenderPass),
      LANEWISE_CREATE_HOOK(CreateRenderPass2),
      LANEWISE_DESTROY_HOOK(DestroyBuffer),
      LANEWISE_DESTROY_HOOK(DestroyImage),
      LANEWISE_DESTROY_HOOK(DestroyFramebuffer),
      LANEWISE_DESTROY_HOOK(DestroySwapchainKHR),
      LANEWISE_DESTROY_HOOK(DestroyBufferView),
      LANEWISE_DESTROY_HOOK(DestroyImageView),
      LANEWISE_DESTROY_HOOK(DestroySampler),
      LANEWISE_DESTROY_HOOK(DestroySamplerYcbcrConversion),
      LANEWISE_DESTROY_HOOK(DestroyRenderPass)};
  return kHooks;
}

}  // namespace lanewise::layer
