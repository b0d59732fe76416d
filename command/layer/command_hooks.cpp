// Keeps a copy of each command, in a form that can be recorded again into one primary command buffer.
#include <algorithm>
#include <memory>

#include "command/layer/device.h"

namespace lanewise::layer {
namespace {

using namespace calls;

// The commands of secondary buffers are copied into their primary one.
void makeContentsInline(const Copy& copy) {
  const auto change = [](const VkSubpassContents& contents) {
    const_cast<VkSubpassContents&>(contents) = VK_SUBPASS_CONTENTS_INLINE;
  };
  if (const auto* begin = copy.as<CmdBeginRenderPass>()) change(begin->contents);
  if (const auto* next = copy.as<CmdNextSubpass>()) change(next->contents);
  if (const auto* begin = copy.as<CmdBeginRenderPass2>()) change(begin->pSubpassBeginInfo->contents);
  if (const auto* next = copy.as<CmdNextSubpass2>()) change(next->pSubpassBeginInfo->contents);
  if (const auto* begin = copy.as<CmdBeginRendering>()) {
    const_cast<VkRenderingFlags&>(begin->pRenderingInfo->flags) &=
        ~(VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT | VK_RENDERING_CONTENTS_INLINE_BIT_KHR);
  }
}

void keep(Device& device, VkCommandBuffer target, size_t index, const void* arguments) {
  Copy copy(commands()[index], arguments);
  makeContentsInline(copy);
  device.commandBuffers[target].commands.push_back(std::make_shared<Held>(device.objects.hold(std::move(copy))));
}

// The data of a template has no form of its own, so the copy is of plain writes.
void keepPush(Device& device, VkCommandBuffer target, const CmdPushDescriptorSetWithTemplate& push) {
  const ObjectRef entries = device.objects.find(push.descriptorUpdateTemplate),
                  layout = device.objects.find(push.layout);
  if (!entries || !layout) return;
  const TemplateWrites update(*entries, layoutOfSet(*layout, push.set), push.pData);
  const CmdPushDescriptorSet plain{entries->info.get<VkDescriptorUpdateTemplateCreateInfo>().pipelineBindPoint,
                                   push.layout, push.set, static_cast<uint32_t>(update.writes.size()),
                                   update.writes.data()};
  keep(device, target, CmdPushDescriptorSet::kIndex, &plain);
}

void intercept(VkCommandBuffer target, size_t index, const void* arguments) {
  Device& device = deviceOf(target);
  commands()[index].record(device.next, target, arguments);
  device.track([&] {
    if (index == CmdExecuteCommands::kIndex) {
      const auto& [count, buffers] = *static_cast<const CmdExecuteCommands*>(arguments);
      auto& own = device.commandBuffers[target].commands;
      for (VkCommandBuffer buffer : std::span(buffers, count))
        std::ranges::copy(device.commandBuffers[buffer].commands, std::back_inserter(own));
    } else if (index == CmdPushDescriptorSetWithTemplate::kIndex) {
      keepPush(device, target, *static_cast<const CmdPushDescriptorSetWithTemplate*>(arguments));
    } else if (index == CmdPushDescriptorSetWithTemplate2::kIndex) {
      const auto& info =
          *static_cast<const CmdPushDescriptorSetWithTemplate2*>(arguments)->pPushDescriptorSetWithTemplateInfo;
      keepPush(device, target, {info.descriptorUpdateTemplate, info.layout, info.set, info.pData});
    } else {
      keep(device, target, index, arguments);
    }
  });
}

template <class Arguments, class... Parameters>
void command(VkCommandBuffer target, Parameters... parameters) {
  const Arguments arguments{parameters...};
  intercept(target, Arguments::kIndex, &arguments);
}

VkResult allocateBuffers(VkDevice handle, const VkCommandBufferAllocateInfo* info, VkCommandBuffer* buffers) {
  Device& device = deviceOf(handle);
  const VkResult result = device.next.AllocateCommandBuffers(handle, info, buffers);
  device.track([&] {
    for (VkCommandBuffer buffer : std::span(buffers, result == VK_SUCCESS ? info->commandBufferCount : 0))
      device.commandBuffers[buffer] = {info->commandPool};
  });
  return result;
}

VkResult begin(VkCommandBuffer buffer, const VkCommandBufferBeginInfo* info) {
  Device& device = deviceOf(buffer);
  device.track([&] { device.commandBuffers[buffer].commands.clear(); });
  return device.next.BeginCommandBuffer(buffer, info);
}

void freeBuffers(VkDevice handle, VkCommandPool pool, uint32_t count, const VkCommandBuffer* buffers) {
  Device& device = deviceOf(handle);
  device.track([&] {
    for (VkCommandBuffer buffer : std::span(buffers, count)) device.commandBuffers.erase(buffer);
  });
  device.next.FreeCommandBuffers(handle, pool, count, buffers);
}

void destroyPool(VkDevice handle, VkCommandPool pool, const VkAllocationCallbacks* allocator) {
  Device& device = deviceOf(handle);
  device.track(
      [&] { std::erase_if(device.commandBuffers, [&](const auto& entry) { return entry.second.pool == pool; }); });
  device.next.DestroyCommandPool(handle, pool, allocator);
}

}  // namespace

std::span<const Hook> commandHooks() {
#define LANEWISE_COMMAND_HOOK(name) LANEWISE_HOOK(name, command<name>),
  static const Hook kHooks[] = {
      LANEWISE_HOOK(AllocateCommandBuffers, allocateBuffers), LANEWISE_HOOK(BeginCommandBuffer, begin),
      LANEWISE_HOOK(FreeCommandBuffers, freeBuffers), LANEWISE_HOOK(DestroyCommandPool, destroyPool),
      LANEWISE_FOR_EACH_COMMAND(LANEWISE_COMMAND_HOOK)};
  return kHooks;
}

}  // namespace lanewise::layer
