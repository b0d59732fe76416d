#include "runtime/vulkan/pipelines/ray_tracing_pipeline.h"

#include <fmt/core.h>

#include "runtime/vulkan/commands/command_buffer.h"
#include "runtime/vulkan/descriptors/descriptor_layout.h"
#include "runtime/vulkan/pipelines/create_flags.h"
#include "runtime/vulkan/pipelines/pipeline.h"

namespace lanewise::vulkan {
namespace {

static_assert(rays::kNoShader == VK_SHADER_UNUSED_KHR);

rays::Group groupOf(const VkRayTracingShaderGroupCreateInfoKHR& info) {
  if (info.type == VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR) return {.general = info.generalShader};
  const bool isProcedural = info.type == VK_RAY_TRACING_SHADER_GROUP_TYPE_PROCEDURAL_HIT_GROUP_KHR;
  return {.closestHit = info.closestHitShader,
          .anyHit = info.anyHitShader,
          .intersection = isProcedural ? info.intersectionShader : rays::kNoShader};
}

std::span<const rays::Group> groupsOf(const Pipeline& pipeline, uint32_t first, uint32_t count) {
  const std::span groups =
      pipeline.rayTracing ? pipeline.rayTracing->program().groups() : std::span<const rays::Group>();
  if (uint64_t{first} + count <= groups.size()) return groups.subspan(first, count);
  throw Error(VK_ERROR_UNKNOWN, fmt::format("{} shader groups from {} on are asked for, but the pipeline has {}", count,
                                            first, groups.size()));
}

}  // namespace

RayTracingPipeline::RayTracingPipeline(Device& device, const VkRayTracingPipelineCreateInfoKHR& info,
                                       ShaderReader& reader) {
  for (const VkPipelineShaderStageCreateInfo& stage : items(info.pStages, info.stageCount))
    program_.addShader(reader.read({device, stage, info.pNext}, from(info.layout)));
  // A library's shaders and groups are numbered after the pipeline's own, whose groups may name those shaders.
  std::vector<std::pair<const rays::Program*, uint32_t>> libraries;
  if (const VkPipelineLibraryCreateInfoKHR* linked = info.pLibraryInfo) {
    for (VkPipeline library : items(linked->pLibraries, linked->libraryCount)) {
      if (library == VK_NULL_HANDLE || !from(library)->rayTracing)
        throw Error(VK_ERROR_UNKNOWN, "a ray-tracing pipeline links something that is no ray-tracing library");
      const rays::Program& program = from(library)->rayTracing->program();
      libraries.emplace_back(&program, program_.addShadersOf(program));
    }
  }
  for (const auto& group : items(info.pGroups, info.groupCount)) program_.addGroup(groupOf(group));
  for (const auto& [library, firstShader] : libraries) program_.addGroupsOf(*library, firstShader);
  const VkPipelineCreateFlags2 flags = flagsOf(info);
  if ((flags & VK_PIPELINE_CREATE_RAY_TRACING_SKIP_TRIANGLES_BIT_KHR) != 0)
    program_.addedRayFlags |= abi::kSkipTriangles;
  if ((flags & VK_PIPELINE_CREATE_RAY_TRACING_SKIP_AABBS_BIT_KHR) != 0) program_.addedRayFlags |= abi::kSkipBoxes;
}

void api::getRayTracingShaderGroupHandles(Device&, Pipeline& pipeline, uint32_t first, uint32_t count,
                                          std::span<std::byte> data) {
  if (data.size() / abi::kGroupHandleBytes < count)
    throw Error(VK_ERROR_UNKNOWN, fmt::format("{} bytes are too few for {} shader group handles", data.size(), count));
  for (const rays::Group& group : groupsOf(pipeline, first, count)) {
    const std::array<uint64_t, abi::kGroupHandleBytes / sizeof(uint64_t)> handle{group.name};
    std::memcpy(data.data(), handle.data(), sizeof handle);
    data = data.subspan(sizeof handle);
  }
}

/// The driver allocates frames as they are needed, so no shader takes any of a stack that the application sizes.
VkDeviceSize api::getRayTracingShaderGroupStackSize(Device&, Pipeline&, uint32_t, VkShaderGroupShaderKHR) { return 0; }
void api::cmdSetRayTracingPipelineStackSize(CommandBuffer&, uint32_t) {}

}  // namespace lanewise::vulkan
