#include "command/vk/ray_pipeline.h"

#include "command/vk/stages.h"

namespace lanewise::vk {
namespace {

using namespace workload;
using shader::Stage;

VkRayTracingShaderGroupCreateInfoKHR describe(const Pipeline& pipeline, const ShaderGroup& group) {
  VkRayTracingShaderGroupCreateInfoKHR info{VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR};
  info.generalShader = info.closestHitShader = info.anyHitShader = info.intersectionShader = VK_SHADER_UNUSED_KHR;
  for (const uint32_t index : group.stages) {
    const Stage stage = pipeline.stages[index].stage;
    (stage == Stage::ClosestHit     ? info.closestHitShader
     : stage == Stage::AnyHit       ? info.anyHitShader
     : stage == Stage::Intersection ? info.intersectionShader
                                    : info.generalShader) = index;
  }
  info.type = group.kind != GroupKind::Hit ? VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR
              : info.intersectionShader == VK_SHADER_UNUSED_KHR
                  ? VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR
                  : VK_RAY_TRACING_SHADER_GROUP_TYPE_PROCEDURAL_HIT_GROUP_KHR;
  return info;
}

}  // namespace

uint64_t recordStride(const Workload& workload, const BindingTable& table, const Features& features) {
  uint64_t data = 0;
  for (const BindingTable::Record& record : table.records) {
    if (record.data) data = std::max<uint64_t>(data, workload.resources[*record.data].data.size());
  }
  const uint64_t alignment = features.rays.shaderGroupHandleAlignment;
  return (features.rays.shaderGroupHandleSize + data + alignment - 1) / alignment * alignment;
}

RayPipeline::RayPipeline(Context& context, const BoundPipeline& bound)
    : context_(context), bound_(bound), handle_(link(bound.pipeline)) {
  for (const BindingTable& table : bound.pipeline.rays->tables) tables_.push_back(upload(table));
}

// A library must have the layout and the depth of the pipeline that uses it, so each pipeline makes its own.
VkPipeline RayPipeline::link(const Pipeline& part) {
  Device& device = context_.device;
  const RayState& whole = *bound_.pipeline.rays;
  std::vector<VkPipeline> libraries;
  for (const size_t library : part.rays->libraries) libraries.push_back(link(context_.workload.pipelines[library]));
  const Stages stages(context_, part);
  std::vector<VkRayTracingShaderGroupCreateInfoKHR> groups;
  for (const ShaderGroup& group : part.rays->groups) groups.push_back(describe(part, group));
  const VkPipelineLibraryCreateInfoKHR linked{VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, nullptr,
                                              countOf(libraries), libraries.data()};
  const VkRayTracingPipelineInterfaceCreateInfoKHR interface{
      VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_INTERFACE_CREATE_INFO_KHR, nullptr, whole.payloadBytes,
      whole.attributeBytes};
  const VkRayTracingPipelineCreateInfoKHR info{.sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
                                               .flags = part.rays->flags,
                                               .stageCount = countOf(stages.infos),
                                               .pStages = stages.infos.data(),
                                               .groupCount = countOf(groups),
                                               .pGroups = groups.data(),
                                               .maxPipelineRayRecursionDepth = whole.recursionDepth,
                                               .pLibraryInfo = libraries.empty() ? nullptr : &linked,
                                               .pLibraryInterface = whole.libraries.empty() ? nullptr : &interface,
                                               .layout = bound_.descriptors.layout};
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(LANEWISE_EXTENSION(device, vkCreateRayTracingPipelinesKHR)(device.handle(), VK_NULL_HANDLE, VK_NULL_HANDLE, 1,
                                                                   &info, nullptr, &pipeline),
        "vkCreateRayTracingPipelinesKHR");
  return device.own(pipeline, vkDestroyPipeline);
}

VkStridedDeviceAddressRegionKHR RayPipeline::upload(const BindingTable& table) {
  if (table.records.empty()) return {};
  Device& device = context_.device;
  const Workload& workload = context_.workload;
  const uint64_t handleBytes = device.features().rays.shaderGroupHandleSize,
                 stride = recordStride(workload, table, device.features());
  Bytes bytes(stride * table.records.size());
  uint8_t* next = bytes.data();
  for (const BindingTable::Record& record : table.records) {
    check(
        LANEWISE_EXTENSION(device, vkGetRayTracingShaderGroupHandlesKHR)(
            device.handle(), handle_, workload.findGroup(bound_.pipeline, record.group)->number, 1, handleBytes, next),
        "vkGetRayTracingShaderGroupHandlesKHR");
    if (record.data) std::ranges::copy(workload.resources[*record.data].data, next + handleBytes);
    next += stride;
  }
  const Addressable place = device.upload(bytes, VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR,
                                          device.features().rays.shaderGroupBaseAlignment);
  return {place.address, stride, bytes.size()};
}

void RayPipeline::record(const TraceRays& trace) const {
  Device& device = context_.device;
  std::array<VkStridedDeviceAddressRegionKHR, 4> tables{};
  for (size_t i = 0; i < tables.size(); ++i) {
    if (trace.tables[i]) tables[i] = tables_[*trace.tables[i]];
  }
  auto& [generation, miss, hit, callable] = tables;
  generation.size = generation.stride;  // Only the first record runs.
  if (trace.indirect) {
    return LANEWISE_EXTENSION(device, vkCmdTraceRaysIndirectKHR)(
        device.commands(), &generation, &miss, &hit, &callable,
        device.addressOf(context_.storage[*trace.indirect].buffer()));
  }
  LANEWISE_EXTENSION(device, vkCmdTraceRaysKHR)(device.commands(), &generation, &miss, &hit, &callable, trace.size[0],
                                                trace.size[1], trace.size[2]);
}

}  // namespace lanewise::vk
