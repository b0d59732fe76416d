#include "runtime/vulkan/pipeline.h"

#include <chrono>
#include <cmath>

#include "runtime/vulkan/command_buffer.h"
#include "runtime/vulkan/descriptor_layout.h"
#include "runtime/vulkan/device.h"
#include "runtime/vulkan/failure.h"
#include "runtime/vulkan/pipeline_cache.h"
#include "runtime/vulkan/shader_module.h"

namespace lanewise::vulkan {
namespace {

/// With a null pipeline, the draws or dispatches that follow do nothing.
struct BindPipeline {
  VkPipelineBindPoint point;
  const Pipeline* pipeline;

  void run(Execution& execution) const {
    if (point == VK_PIPELINE_BIND_POINT_COMPUTE) {
      execution.compute = pipeline != nullptr ? &*pipeline->compute : nullptr;
      return;
    }
    execution.drawState.program = nullptr;
    if (pipeline != nullptr) pipeline->graphics->applyTo(execution.drawState);
    execution.drawStateChanged = true;
  }
};

/// The device's compiler options and monitor, with the cache, if there is one, ahead of the disk's.
compiler::Options optionsWith(const PipelineCache* cache, const Device& device) {
  compiler::Options options = device.settings.compiler;
  options.monitor = device.monitor;
  if (cache != nullptr) options.caches.insert(options.caches.begin(), cache->kernels);
  return options;
}

/// Stages are not timed apart, so their feedback is marked as absent.
void giveFeedback(const void* chain, std::chrono::nanoseconds duration) {
  const auto* feedback = find<VkPipelineCreationFeedbackCreateInfo>(chain);
  if (feedback == nullptr) return;
  *feedback->pPipelineCreationFeedback = {VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT,
                                          static_cast<uint64_t>(duration.count())};
  std::fill_n(feedback->pPipelineStageCreationFeedbacks, feedback->pipelineStageCreationFeedbackCount,
              VkPipelineCreationFeedback{});
}

bool isQuickToMake(const VkComputePipelineCreateInfo&) { return false; }
bool isQuickToMake(const VkGraphicsPipelineCreateInfo& info) { return GraphicsPipeline::isQuickToMake(info); }

template <typename Info>
VkResult createPipeline(Device& device, PipelineCache* cache, const Info& info, const VkAllocationCallbacks* allocator,
                        VkPipeline& handle) {
  const bool mustBeQuick = (info.flags & VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT) != 0;
  if (mustBeQuick && !isQuickToMake(info)) return VK_PIPELINE_COMPILE_REQUIRED;
  try {
    const auto start = std::chrono::steady_clock::now();
    handle = handleOf(create<Pipeline>(allocator, device, info, cache));
    giveFeedback(info.pNext, std::chrono::steady_clock::now() - start);
    return VK_SUCCESS;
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
    if ((infos[i].flags & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT) != 0) break;
  }
  return overall;
}

}  // namespace

Pipeline::Pipeline(Device& device, const VkComputePipelineCreateInfo& info, const PipelineCache* cache) {
  compiler::Options options = optionsWith(cache, device);
  // A program may make a pipeline only to fill its cache.
  if (cache != nullptr && std::isfinite(options.patience)) options.patience = 0;
  compute.emplace(ShaderStage(device, info.stage, info.pNext).source, from(info.layout)->bindings, std::move(options));
}

Pipeline::Pipeline(Device& device, const VkGraphicsPipelineCreateInfo& info, const PipelineCache* cache)
    : graphics(std::make_unique<GraphicsPipeline>(device, info, optionsWith(cache, device))) {}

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

void api::cmdBindPipeline(CommandBuffer& commands, VkPipelineBindPoint point, Pipeline* pipeline) {
  commands.record(BindPipeline{point, pipeline});
}

}  // namespace lanewise::vulkan
