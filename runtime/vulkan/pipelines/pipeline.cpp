#include "runtime/vulkan/pipelines/pipeline.h"

#include <chrono>

#include "runtime/vulkan/commands/command_buffer.h"
#include "runtime/vulkan/device/device.h"
#include "runtime/vulkan/entry/failure.h"
#include "runtime/vulkan/pipelines/create_flags.h"
#include "runtime/vulkan/pipelines/pipeline_cache.h"
#include "runtime/vulkan/pipelines/shader_module.h"
#include "runtime/vulkan/sync/deferred_operation.h"

namespace lanewise::vulkan {
namespace {

struct BindPipeline {
  const Pipeline* pipeline;

  void run(Execution& execution) const {
    // Some programs go on after a pipeline was refused. They must not take what is then left out for a result. If their
    // command buffer failed, they would wait for its work for ever, but a lost device ends every wait.
    if (pipeline == nullptr)
      throw Error(VK_ERROR_UNKNOWN, "a null pipeline is bound, as a creation that failed leaves");
    pipeline->bind(execution);
  }
};

/// Stages are not timed apart, so their feedback is marked as absent.
void giveFeedback(const void* chain, std::chrono::nanoseconds duration, bool hitCache) {
  const auto* feedback = find<VkPipelineCreationFeedbackCreateInfo>(chain);
  if (feedback == nullptr) return;
  const VkFlags hit = hitCache ? VK_PIPELINE_CREATION_FEEDBACK_APPLICATION_PIPELINE_CACHE_HIT_BIT : 0;
  *feedback->pPipelineCreationFeedback = {VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT | hit,
                                          static_cast<uint64_t>(duration.count())};
  std::fill_n(feedback->pPipelineStageCreationFeedbacks, feedback->pipelineStageCreationFeedbackCount,
              VkPipelineCreationFeedback{});
}

template <typename Info>
VkResult createPipeline(Device& device, PipelineCache* cache, const Info& info, const VkAllocationCallbacks* allocator,
                        VkPipeline& handle) {
  try {
    const auto start = std::chrono::steady_clock::now();
    ShaderReader reader(device, cache, flagsOf(info));
    handle = handleOf(create<Pipeline>(allocator, device, info, reader));
    giveFeedback(info.pNext, std::chrono::steady_clock::now() - start, reader.hitCache());
    return VK_SUCCESS;
  } catch (const ShaderReader::CompileRequired&) {
    return VK_PIPELINE_COMPILE_REQUIRED;
  } catch (...) {
    return reportFailure(&device);
  }
}

/// A pipeline that fails is null, and does not stop the others unless it asks to. An error outranks any other code.
template <typename Info>
VkResult createPipelines(Device& device, PipelineCache* cache, std::span<const Info> infos,
                         const VkAllocationCallbacks* allocator, std::span<VkPipeline> handles) {
  std::ranges::fill(handles, nullptr);
  if (cache != nullptr) cache->announcedSize = 0;
  VkResult overall = VK_SUCCESS;
  for (size_t i = 0; i < infos.size(); ++i) {
    const VkResult result = createPipeline(device, cache, infos[i], allocator, handles[i]);
    if (result == VK_SUCCESS) continue;
    if (overall >= VK_SUCCESS) overall = result;
    if ((flagsOf(infos[i]) & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT) != 0) break;
  }
  return overall;
}

}  // namespace

Pipeline::Pipeline(Device& device, const VkComputePipelineCreateInfo& info, ShaderReader& reader) {
  compute = reader.read({device, info.stage, info.pNext}, from(info.layout));
}

Pipeline::Pipeline(Device& device, const VkGraphicsPipelineCreateInfo& info, ShaderReader& reader)
    : graphics(std::make_unique<GraphicsPipeline>(device, info, reader)) {}

Pipeline::Pipeline(Device& device, const VkRayTracingPipelineCreateInfoKHR& info, ShaderReader& reader)
    : rayTracing(std::make_unique<RayTracingPipeline>(device, info, reader)) {}

void Pipeline::bind(Execution& execution) const {
  if (rayTracing) {
    execution.rayTracing = rayTracing.get();
    return;
  }
  if (compute) {
    execution.compute = compute.get();
    return;
  }
  graphics->applyTo(execution.drawState);
  execution.shaders = {};
  execution.drawStateChanged = true;
}

VkResult api::createComputePipelines(Device& device, PipelineCache* cache,
                                     std::span<const VkComputePipelineCreateInfo> infos,
                                     const VkAllocationCallbacks* allocator, std::span<VkPipeline> handles) {
  return createPipelines(device, cache, infos, allocator, handles);
}

VkResult api::createGraphicsPipelines(Device& device, PipelineCache* cache,
                                      std::span<const VkGraphicsPipelineCreateInfo> infos,
                                      const VkAllocationCallbacks* allocator, std::span<VkPipeline> handles) {
  return createPipelines(device, cache, infos, allocator, handles);
}

/// Creating a pipeline only reads its shaders, which is too little work to defer.
VkResult api::createRayTracingPipelines(Device& device, DeferredOperation* operation, PipelineCache* cache,
                                        std::span<const VkRayTracingPipelineCreateInfoKHR> infos,
                                        const VkAllocationCallbacks* allocator, std::span<VkPipeline> handles) {
  const VkResult result = createPipelines(device, cache, infos, allocator, handles);
  return result == VK_SUCCESS ? completed(operation) : result;
}

void api::cmdBindPipeline(CommandBuffer& commands, VkPipelineBindPoint, Pipeline* pipeline) {
  commands.record(BindPipeline{pipeline});
}

}  // namespace lanewise::vulkan
