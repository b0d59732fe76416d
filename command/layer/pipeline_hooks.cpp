// Shaders, pipelines and their layouts, and the time that creating them takes.
#include <algorithm>
#include <chrono>
#include <memory>

#include "command/layer/device.h"

namespace lanewise::layer {
namespace {

using calls::find;
using Clock = std::chrono::steady_clock;

std::shared_ptr<const shader::Spirv> wordsOf(const void* code, size_t bytes) {
  const auto* words = static_cast<const uint32_t*>(code);
  const std::span all(words, bytes / sizeof(uint32_t));
  return std::make_shared<shader::Spirv>(all.begin(), all.end());
}

// Only a saved step needs the whole of such a create info.
calls::Copy copyIfSaving(const Device& device, const void* info) {
  return device.session.mode() == capture::Mode::OneStep ? calls::Copy(info) : calls::Copy();
}

template <class Call, class Note>
VkResult compile(Device& device, const Call& call, const Note& note) {
  const Clock::time_point start = Clock::now();
  const VkResult result = call();
  const std::chrono::duration<double> taken = Clock::now() - start;
  device.track([&] {
    device.session.addCompileTime(taken.count());
    note(result);
  });
  return result;
}

VkResult createModule(VkDevice handle, const VkShaderModuleCreateInfo* info, const VkAllocationCallbacks* allocator,
                      VkShaderModule* made) {
  Device& device = deviceOf(handle);
  return compile(
      device, [&] { return device.next.CreateShaderModule(handle, info, allocator, made); },
      [&](VkResult result) {
        if (result == VK_SUCCESS)
          device.objects.add(*made, copyIfSaving(device, info)).code = wordsOf(info->pCode, info->codeSize);
      });
}

void addStage(Device& device, Object& pipeline, const VkPipelineShaderStageCreateInfo& info) {
  Shader stage{.stage = info.stage, .entryPoint = info.pName, .module = device.objects.find(info.module)};
  if (stage.module) stage.code = stage.module->code;
  if (const auto* own = find<VkShaderModuleCreateInfo>(info.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO))
    stage.code = wordsOf(own->pCode, own->codeSize);
  pipeline.shaders.push_back(std::make_shared<Shader>(std::move(stage)));
}

void addLibraries(const Device& device, Object& pipeline, const VkPipelineLibraryCreateInfoKHR* linked) {
  for (uint32_t i = 0; linked != nullptr && i < linked->libraryCount; ++i) {
    if (const ObjectRef library = device.objects.find(linked->pLibraries[i]))
      std::ranges::copy(library->shaders, std::back_inserter(pipeline.shaders));
  }
}

void note(Device& device, VkPipeline made, const VkComputePipelineCreateInfo& info) {
  addStage(device, device.objects.add(made, copyIfSaving(device, &info)), info.stage);
}

// Whether a subpass has colour attachments, and whether it has a depth or stencil one.
template <class Info>
std::pair<bool, bool> attachmentsOf(const Info& pass, uint32_t index) {
  const auto isUsed = [](const auto& reference) { return reference.attachment != VK_ATTACHMENT_UNUSED; };
  const auto& subpass = pass.pSubpasses[index];
  return {std::ranges::any_of(std::span(subpass.pColorAttachments, subpass.colorAttachmentCount), isUsed),
          subpass.pDepthStencilAttachment != nullptr && isUsed(*subpass.pDepthStencilAttachment)};
}

// Clears the pointers that Vulkan ignores, since they may lead anywhere.
VkGraphicsPipelineCreateInfo withoutIgnored(const Device& device, VkGraphicsPipelineCreateInfo info) {
  const std::span stages(info.pStages, info.stageCount);
  const auto has = [&](auto stage) {
    return std::ranges::count(stages, stage, &VkPipelineShaderStageCreateInfo::stage);
  };
  const auto* dynamic = info.pDynamicState;
  const bool discards =
      (has(VK_SHADER_STAGE_VERTEX_BIT) || has(VK_SHADER_STAGE_MESH_BIT_EXT)) && info.pRasterizationState &&
      info.pRasterizationState->rasterizerDiscardEnable &&
      !(dynamic && std::count(dynamic->pDynamicStates, dynamic->pDynamicStates + dynamic->dynamicStateCount,
                              VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE));
  std::pair attachments(!discards, !discards);
  if (const ObjectRef pass = device.objects.find(info.renderPass); pass && !discards) {
    attachments = pass->info.type() == VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO
                      ? attachmentsOf(pass->info.get<VkRenderPassCreateInfo>(), info.subpass)
                      : attachmentsOf(pass->info.get<VkRenderPassCreateInfo2>(), info.subpass);
  }
  if (!has(VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT)) info.pTessellationState = nullptr;
  if (has(VK_SHADER_STAGE_MESH_BIT_EXT)) info.pVertexInputState = nullptr, info.pInputAssemblyState = nullptr;
  if (discards) info.pViewportState = nullptr, info.pMultisampleState = nullptr;
  if (!attachments.first) info.pColorBlendState = nullptr;
  if (!attachments.second) info.pDepthStencilState = nullptr;
  return info;
}

void note(Device& device, VkPipeline made, const VkGraphicsPipelineCreateInfo& given) {
  const VkGraphicsPipelineCreateInfo info = withoutIgnored(device, given);
  Object& pipeline = device.objects.add(made, copyIfSaving(device, &info));
  for (const auto& stage : std::span(info.pStages, info.stageCount)) addStage(device, pipeline, stage);
  addLibraries(device, pipeline,
               find<VkPipelineLibraryCreateInfoKHR>(info.pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR));
}

void note(Device& device, VkPipeline made, const VkRayTracingPipelineCreateInfoKHR& info) {
  Object& pipeline = device.objects.add(made);
  for (const auto& stage : std::span(info.pStages, info.stageCount)) addStage(device, pipeline, stage);
  addLibraries(device, pipeline, info.pLibraryInfo);
}

void note(Device& device, VkShaderEXT made, const VkShaderCreateInfoEXT& info) {
  Shader stage{.stage = info.stage};
  if (info.codeType == VK_SHADER_CODE_TYPE_SPIRV_EXT)
    stage = {info.stage, info.pName, wordsOf(info.pCode, info.codeSize)};
  device.objects.add(made, copyIfSaving(device, &info)).shaders.push_back(std::make_shared<Shader>(std::move(stage)));
}

// Those that failed are null.
template <class Info, class Handle>
auto noteAll(Device& device, uint32_t count, const Info* infos, const Handle* made) {
  return [=, &device](VkResult) {
    for (uint32_t i = 0; i < count; ++i) {
      if (made[i] != VK_NULL_HANDLE) note(device, made[i], infos[i]);
    }
  };
}

template <auto Next, class Info>
VkResult createPipelines(VkDevice handle, VkPipelineCache cache, uint32_t count, const Info* infos,
                         const VkAllocationCallbacks* allocator, VkPipeline* made) {
  Device& device = deviceOf(handle);
  return compile(
      device, [&] { return (device.next.*Next)(handle, cache, count, infos, allocator, made); },
      noteAll(device, count, infos, made));
}

// The work is never deferred, so that the pipelines exist when the call returns.
VkResult createRayPipelines(VkDevice handle, VkDeferredOperationKHR deferred, VkPipelineCache cache, uint32_t count,
                            const VkRayTracingPipelineCreateInfoKHR* infos, const VkAllocationCallbacks* allocator,
                            VkPipeline* made) {
  Device& device = deviceOf(handle);
  const VkResult result = compile(
      device,
      [&] {
        return device.next.CreateRayTracingPipelinesKHR(handle, VK_NULL_HANDLE, cache, count, infos, allocator, made);
      },
      noteAll(device, count, infos, made));
  return result == VK_SUCCESS && deferred != VK_NULL_HANDLE ? VK_OPERATION_NOT_DEFERRED_KHR : result;
}

VkResult createShaders(VkDevice handle, uint32_t count, const VkShaderCreateInfoEXT* infos,
                       const VkAllocationCallbacks* allocator, VkShaderEXT* made) {
  Device& device = deviceOf(handle);
  return compile(
      device, [&] { return device.next.CreateShadersEXT(handle, count, infos, allocator, made); },
      noteAll(device, count, infos, made));
}

// A program may destroy a layout once it has recorded the commands that name it, but the layer records them again.
VkResult createLayout(VkDevice handle, const VkPipelineLayoutCreateInfo* info, const VkAllocationCallbacks*,
                      VkPipelineLayout* made) {
  Device& device = deviceOf(handle);
  const VkResult result = device.next.CreatePipelineLayout(handle, info, nullptr, made);
  if (result != VK_SUCCESS) return result;
  device.track([&] {
    device.objects.add(*made, calls::Copy(info)).keeper = device.own(*made, device.next.DestroyPipelineLayout);
  });
  return result;
}

void destroyLayout(VkDevice handle, VkPipelineLayout layout, const VkAllocationCallbacks*) {
  Device& device = deviceOf(handle);
  device.track([&] { device.objects.remove(layout); });
}

}  // namespace

std::span<const Hook> pipelineHooks() {
  using calls::Functions;
  static const Hook kHooks[] = {
      LANEWISE_HOOK(CreateShaderModule, createModule),
      LANEWISE_HOOK(CreateGraphicsPipelines, createPipelines<&Functions::CreateGraphicsPipelines>),
      LANEWISE_HOOK(CreateComputePipelines, createPipelines<&Functions::CreateComputePipelines>),
      LANEWISE_HOOK(CreateRayTracingPipelinesKHR, createRayPipelines),
      LANEWISE_HOOK(CreateShadersEXT, createShaders),
      LANEWISE_HOOK(CreatePipelineLayout, createLayout),
      LANEWISE_HOOK(DestroyPipelineLayout, destroyLayout),
      LANEWISE_DESTROY_HOOK(DestroyShaderModule),
      LANEWISE_DESTROY_HOOK(DestroyPipeline),
      LANEWISE_DESTROY_HOOK(DestroyShaderEXT)};
  return kHooks;
}

}  // namespace lanewise::layer
