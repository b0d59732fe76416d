#include "command/vk/support.h"

#include <fmt/format.h>

#include "command/vk/ray_pipeline.h"

namespace lanewise::vk {
namespace {

using namespace workload;

constexpr std::pair<VkFormatFeatureFlags, std::string_view> kFormatUses[] = {
    {VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT, "sampled images"},
    {VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT, "linear filtering"},
    {VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT, "storage images"},
    {VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT, "color attachments"},
    {VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT, "blending"},
    {VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT, "depth and stencil attachments"},
    {VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT, "uniform texel buffers"},
    {VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT, "storage texel buffers"},
    {VK_FORMAT_FEATURE_VERTEX_BUFFER_BIT, "vertex buffers"},
    {VK_FORMAT_FEATURE_ACCELERATION_STRUCTURE_VERTEX_BUFFER_BIT_KHR, "the vertices of acceleration structures"}};

// By VkLineRasterizationModeEXT: the features of a plain line and of a stippled one.
constexpr std::pair<const char*, const char*> kLineFeatures[] = {{"strictLines", "stippledRectangularLines"},
                                                                 {"rectangularLines", "stippledRectangularLines"},
                                                                 {"bresenhamLines", "stippledBresenhamLines"},
                                                                 {"smoothLines", "stippledSmoothLines"}};

constexpr VkPrimitiveTopology kLists[] = {
    VK_PRIMITIVE_TOPOLOGY_POINT_LIST, VK_PRIMITIVE_TOPOLOGY_LINE_LIST, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
    VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY};

void atLeast(uint64_t limit, uint64_t needed, std::string_view name) {
  if (limit < needed) throw Unsupported(fmt::format("{} of {} (the device has {})", name, needed, limit));
}

// It stops growing once it is past any limit.
uint64_t volumeOf(const std::array<uint32_t, 3>& size) {
  return std::min(uint64_t{size[0]} * size[1], uint64_t{1} << 32) * size[2];
}

class Checker {
 public:
  Checker(const Workload& workload, VkPhysicalDevice physical, Features& features)
      : workload_(workload), physical_(physical), features_(features), limits_(features.properties.limits) {}

  void checkResource(const Resource& resource, const Usage& usage) {
    checkFormat(resource.type.format, usage);
    if (usage.bufferFeatures)
      atLeast(limits_.maxTexelBufferElements, resource.elementCount(), "maxTexelBufferElements");
    if (!usage.image) return;
    const VkImageCreateInfo image = describeImage(resource, usage);
    VkImageFormatProperties most{};
    if (vkGetPhysicalDeviceImageFormatProperties(physical_, image.format, image.imageType, image.tiling, image.usage,
                                                 image.flags, &most) != VK_SUCCESS) {
      throw Unsupported(fmt::format("{}D images of format {} for the uses of {}", image.imageType + 1,
                                    resource.type.name, resource.name));
    }
    needIf(image.samples > 1 && (usage.image & VK_IMAGE_USAGE_STORAGE_BIT), "shaderStorageImageMultisample");
    if ((most.sampleCounts & image.samples) == 0) {
      throw Unsupported(fmt::format("{} samples in format {}", resource.shape.samples, resource.type.name));
    }
    atLeast(most.maxExtent.width, image.extent.width, "an image width");
    atLeast(most.maxExtent.height, image.extent.height, "an image height");
    atLeast(most.maxExtent.depth, image.extent.depth, "an image depth");
    atLeast(most.maxArrayLayers, image.arrayLayers, "maxImageArrayLayers");
  }

  void checkPipeline(const Pipeline& pipeline) {
    for (const ShaderStage& stage : pipeline.stages) checkSubgroups(stage);
    checkBindings(pipeline);
    needIf(pipeline.pushesLastSet, VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME);
    if (pipeline.pushConstants) {
      atLeast(limits_.maxPushConstantsSize, workload_.resources[*pipeline.pushConstants].data.size(),
              "maxPushConstantsSize");
    }
    const auto& group = pipeline.workgroupSize;
    for (size_t i = 0; i < group.size(); ++i)
      atLeast(limits_.maxComputeWorkGroupSize[i], group[i], "maxComputeWorkGroupSize");
    atLeast(limits_.maxComputeWorkGroupInvocations, uint64_t{group[0]} * group[1] * group[2],
            "maxComputeWorkGroupInvocations");
    atLeast(limits_.maxComputeSharedMemorySize, pipeline.sharedBytes, "maxComputeSharedMemorySize");
    if (pipeline.graphics) checkGraphics(pipeline);
    if (pipeline.rays) checkRays(*pipeline.rays);
    needIf(pipeline.has(shader::Stage::Task), "taskShader");
    needIf(pipeline.has(shader::Stage::Mesh), "meshShader");
  }

  void checkStructure(const Structure& structure) {
    const auto& most = features_.structures;
    need("accelerationStructure");
    need("bufferDeviceAddress");
    needIf(structure.flags & VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_DATA_ACCESS_BIT_KHR, "rayTracingPositionFetch");
    atLeast(most.maxGeometryCount, structure.geometries.size(), "maxGeometryCount");
    atLeast(structure.isTop ? most.maxInstanceCount : most.maxPrimitiveCount, structure.primitiveCount(),
            structure.isTop ? "maxInstanceCount" : "maxPrimitiveCount");
    for (const Geometry& geometry : structure.geometries)
      checkFormat(geometry.format, {.bufferFeatures = VK_FORMAT_FEATURE_ACCELERATION_STRUCTURE_VERTEX_BUFFER_BIT_KHR});
  }

  void checkTrace(const TraceRays& trace) {
    needIf(trace.indirect.has_value(), "rayTracingPipelineTraceRaysIndirect");
    atLeast(features_.rays.maxRayDispatchInvocationCount, volumeOf(trace.size), "maxRayDispatchInvocationCount");
    for (size_t i = 0; i < trace.size.size(); ++i) {
      atLeast(uint64_t{limits_.maxComputeWorkGroupCount[i]} * limits_.maxComputeWorkGroupSize[i], trace.size[i],
              "a launch size");
    }
  }

  void checkDraw(const Draw& draw) {
    for (const VertexInput& input : draw.inputs) {
      checkFormat(input.format, {.bufferFeatures = VK_FORMAT_FEATURE_VERTEX_BUFFER_BIT});
      atLeast(limits_.maxVertexInputAttributes, uint64_t{input.location} + 1, "maxVertexInputAttributes");
      atLeast(limits_.maxVertexInputBindingStride, input.stride, "maxVertexInputBindingStride");
      needIf(input.divisor != 1, "vertexAttributeInstanceRateDivisor");
      needIf(input.divisor == 0, "vertexAttributeInstanceRateZeroDivisor");
    }
    const bool patches = draw.topology == VK_PRIMITIVE_TOPOLOGY_PATCH_LIST;
    needIf(patches, "tessellationShader");
    needIf(!patches && draw.topology >= VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY, "geometryShader");
    if (workload_.pipelines[draw.pipeline].state.primitiveRestart) {
      needIf(std::ranges::count(kLists, draw.topology) > 0, "primitiveTopologyListRestart");
      needIf(patches, "primitiveTopologyPatchListRestart");
    }
    if (draw.meshGroups) checkMeshGroups(workload_.pipelines[draw.pipeline], *draw.meshGroups);
    needIf(!draw.ranges.empty(), "multiDraw");
    needIf(draw.drawCount.has_value(), "drawIndirectCount");
    if (!draw.indirect) return;
    const uint64_t draws = workload_.resources[*draw.indirect].data.size() / draw.indirectStride();
    needIf(draws > 1, "multiDrawIndirect");
    atLeast(limits_.maxDrawIndirectCount, draws, "maxDrawIndirectCount");
  }

  void checkQuery(const Query& query) {
    const bool generated = query.type == VK_QUERY_TYPE_PRIMITIVES_GENERATED_EXT;
    needIf(query.type == VK_QUERY_TYPE_OCCLUSION, "occlusionQueryPrecise");
    needIf(query.type == VK_QUERY_TYPE_PIPELINE_STATISTICS, "pipelineStatisticsQuery");
    constexpr VkFlags kMeshStatistics = VK_QUERY_PIPELINE_STATISTIC_TASK_SHADER_INVOCATIONS_BIT_EXT |
                                        VK_QUERY_PIPELINE_STATISTIC_MESH_SHADER_INVOCATIONS_BIT_EXT;
    needIf(query.type == VK_QUERY_TYPE_MESH_PRIMITIVES_GENERATED_EXT || (query.statistic & kMeshStatistics) != 0,
           "meshShaderQueries");
    needIf(generated, "primitivesGeneratedQuery");
    needIf(generated && query.stream > 0, "primitivesGeneratedQueryWithNonZeroStreams");
    if (!generated && query.type != VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT) return;
    need("transformFeedback");
    needIf(!generated, "transformFeedbackQueries");
    atLeast(features_.feedback.maxTransformFeedbackStreams, uint64_t{query.stream} + 1, "maxTransformFeedbackStreams");
  }

  void checkDispatch(const Dispatch& dispatch) {
    for (size_t i = 0; i < 3; ++i)
      atLeast(limits_.maxComputeWorkGroupCount[i], dispatch.groups[i], "maxComputeWorkGroupCount");
  }

 private:
  void need(const std::string& name) { features_.require({{name}}); }
  void needIf(bool condition, const std::string& name) {
    if (condition) need(name);
  }

  void checkFormat(VkFormat format, const Usage& usage) {
    if (!usage.bufferFeatures && !usage.imageFeatures) return;
    VkFormatProperties has;
    vkGetPhysicalDeviceFormatProperties(physical_, format, &has);
    const VkFormatFeatureFlags missing =
        (usage.bufferFeatures & ~has.bufferFeatures) | (usage.imageFeatures & ~has.optimalTilingFeatures);
    for (const auto& [flag, use] : kFormatUses) {
      if ((missing & flag) == 0) continue;
      const auto row = std::ranges::find(registry::formats(), format, &registry::Format::format);
      throw Unsupported(fmt::format("format {} for {}", row->name, use));
    }
  }

  void checkRays(const RayState& rays) {
    const auto& most = features_.rays;
    need("rayTracingPipeline");
    needIf(!rays.libraries.empty(), VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME);
    atLeast(most.maxRayRecursionDepth, rays.recursionDepth, "maxRayRecursionDepth");
    atLeast(most.maxRayHitAttributeSize, rays.attributeBytes, "maxRayHitAttributeSize");
    for (const BindingTable& table : rays.tables)
      atLeast(most.maxShaderGroupStride, recordStride(workload_, table, features_), "maxShaderGroupStride");
  }

  void checkMeshGroups(const Pipeline& pipeline, const std::array<uint32_t, 3>& groups) {
    const auto& most = features_.meshes;
    const bool tasks = pipeline.has(shader::Stage::Task);
    for (size_t i = 0; i < groups.size(); ++i) {
      atLeast((tasks ? most.maxTaskWorkGroupCount : most.maxMeshWorkGroupCount)[i], groups[i],
              tasks ? "maxTaskWorkGroupCount" : "maxMeshWorkGroupCount");
    }
    atLeast(tasks ? most.maxTaskWorkGroupTotalCount : most.maxMeshWorkGroupTotalCount, volumeOf(groups),
            tasks ? "maxTaskWorkGroupTotalCount" : "maxMeshWorkGroupTotalCount");
  }

  void checkSubgroups(const ShaderStage& stage) {
    const std::string_view name = shader::stageName(stage.stage);
    needIf(workload_.shaders[stage.shader].usesSubgroups, fmt::format("subgroups in {} shaders", name));
    needIf(stage.subgroupFlags & VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT, "computeFullSubgroups");
    needIf(stage.subgroupFlags != 0 || stage.subgroupSize != 0, "subgroupSizeControl");
    if (stage.subgroupSize == 0) return;
    const auto& sizes = features_.subgroupSizes;
    const bool inRange = stage.subgroupSize >= ShaderStage::kSmallestSubgroup ||
                         (stage.subgroupSize >= sizes.minSubgroupSize && stage.subgroupSize <= sizes.maxSubgroupSize);
    if ((sizes.requiredSubgroupSizeStages & stage.bit()) == 0) {
      throw Unsupported(fmt::format("a required subgroup size in {} shaders", name));
    }
    if (!inRange) throw Unsupported(fmt::format("a subgroup size of {}", stage.subgroupSize));
  }

  void checkBindings(const Pipeline& pipeline) {
    std::map<VkFlags, uint64_t> buffers, images;
    uint64_t samplers = 0, structures = 0;
    for (const auto& [slot, binding] : pipeline.bindings) {
      atLeast(limits_.maxBoundDescriptorSets, uint64_t{slot.first} + 1, "maxBoundDescriptorSets");
      needIf(binding.isMutable, "mutableDescriptorType");
      if (binding.type == VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR) structures += binding.descriptors.size();
      const Usage usage = usageOf(binding.type);
      for (const Descriptor& descriptor : binding.descriptors) {
        samplers += descriptor.sampler.has_value();
        if (!descriptor.resource) continue;
        ++buffers[usage.buffer];
        ++images[usage.image];
        if (usage.buffer && !usage.bufferFeatures) checkRange(descriptor, binding.hasWritableType());
      }
    }
    needIf(structures > 0, "accelerationStructure");
    atLeast(features_.structures.maxPerStageDescriptorAccelerationStructures, structures,
            "maxPerStageDescriptorAccelerationStructures");
    atLeast(limits_.maxPerStageDescriptorSamplers, samplers, "maxPerStageDescriptorSamplers");
    atLeast(limits_.maxPerStageDescriptorUniformBuffers, buffers[VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT],
            "maxPerStageDescriptorUniformBuffers");
    atLeast(limits_.maxPerStageDescriptorStorageBuffers, buffers[VK_BUFFER_USAGE_STORAGE_BUFFER_BIT],
            "maxPerStageDescriptorStorageBuffers");
    atLeast(limits_.maxPerStageDescriptorSampledImages,
            images[VK_IMAGE_USAGE_SAMPLED_BIT] + buffers[VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT],
            "maxPerStageDescriptorSampledImages");
    atLeast(limits_.maxPerStageDescriptorStorageImages,
            images[VK_IMAGE_USAGE_STORAGE_BIT] + buffers[VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT],
            "maxPerStageDescriptorStorageImages");
    atLeast(limits_.maxPerStageDescriptorInputAttachments, images[VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT],
            "maxPerStageDescriptorInputAttachments");
  }

  void checkRange(const Descriptor& descriptor, bool storage) {
    const Resource& buffer = workload_.resources[*descriptor.resource];
    const uint64_t start = descriptor.offset + descriptor.dynamicOffset;
    const bool whole = descriptor.range == VK_WHOLE_SIZE;
    if (start + (whole ? 1 : descriptor.range) > buffer.data.size()) {
      throw std::runtime_error(
          fmt::format("a binding's offset and range go past the {} bytes of {}", buffer.data.size(), buffer.name));
    }
    const VkDeviceSize alignment =
        storage ? limits_.minStorageBufferOffsetAlignment : limits_.minUniformBufferOffsetAlignment;
    if (descriptor.offset % alignment != 0 || descriptor.dynamicOffset % alignment != 0) {
      throw Unsupported(fmt::format("buffer offsets that are not multiples of {}", alignment));
    }
    atLeast(storage ? limits_.maxStorageBufferRange : limits_.maxUniformBufferRange,
            whole ? buffer.data.size() - start : descriptor.range,
            storage ? "maxStorageBufferRange" : "maxUniformBufferRange");
  }

  void checkGraphics(const Pipeline& pipeline) {
    atLeast(limits_.maxCombinedClipAndCullDistances, pipeline.distances, "maxCombinedClipAndCullDistances");
    atLeast(limits_.maxVertexOutputComponents, uint64_t{pipeline.varyingLocations} * 4, "maxVertexOutputComponents");
    atLeast(limits_.maxFragmentInputComponents, uint64_t{pipeline.varyingLocations} * 4, "maxFragmentInputComponents");
    if (!pipeline.targets.colors.empty()) {
      atLeast(limits_.maxColorAttachments, pipeline.targets.colors.rbegin()->first + 1, "maxColorAttachments");
    }
    atLeast(limits_.maxFramebufferWidth, pipeline.targets.width, "maxFramebufferWidth");
    atLeast(limits_.maxFramebufferHeight, pipeline.targets.height, "maxFramebufferHeight");
    atLeast(limits_.maxFramebufferLayers, pipeline.targets.layers, "maxFramebufferLayers");
    if (pipeline.targets.viewMask != 0) checkMultiview(pipeline);
    for (const auto& [binding, buffer] : pipeline.feedback) {
      need("transformFeedback");
      needIf(pipeline.state.lastVertexProvokes, "transformFeedbackPreservesProvokingVertex");
      atLeast(features_.feedback.maxTransformFeedbackBuffers, uint64_t{binding} + 1, "maxTransformFeedbackBuffers");
    }
    checkState(pipeline.state);
    checkExtendedState(pipeline.state);
  }

  void checkState(const GraphicsState& state) {
    const auto& blend = state.blend;
    const auto outsideUnit = [](float depth) { return depth < 0 || depth > 1; };
    needIf(state.raster.depthClampEnable, "depthClamp");
    needIf(state.raster.polygonMode != VK_POLYGON_MODE_FILL, "fillModeNonSolid");
    needIf(state.raster.depthBiasClamp != 0, "depthBiasClamp");
    needIf(state.raster.lineWidth != 1, "wideLines");
    needIf(state.depthStencil.depthBoundsTestEnable, "depthBounds");
    needIf(state.logicOp.has_value(), "logicOp");
    needIf(std::max({blend.srcColorBlendFactor, blend.dstColorBlendFactor, blend.srcAlphaBlendFactor,
                     blend.dstAlphaBlendFactor}) >= VK_BLEND_FACTOR_SRC1_COLOR,
           "dualSrcBlend");
    needIf(std::max(blend.colorBlendOp, blend.alphaBlendOp) > VK_BLEND_OP_MAX,
           VK_EXT_BLEND_OPERATION_ADVANCED_EXTENSION_NAME);
    needIf(state.viewportCount() > 1, "multiViewport");
    for (const auto& [index, viewport] : state.viewports) {
      needIf(outsideUnit(viewport.minDepth) || outsideUnit(viewport.maxDepth),
             VK_EXT_DEPTH_RANGE_UNRESTRICTED_EXTENSION_NAME);
    }
  }

  void checkExtendedState(const GraphicsState& state) {
    const auto [plain, stippled] = kLineFeatures[state.lines.lineRasterizationMode];
    needIf(state.setsLineState(), plain);
    needIf(state.lines.stippledLineEnable, stippled);
    needIf(state.depthClip.has_value(), "depthClipEnable");
    needIf(state.depthFromMinusOne, "depthClipControl");
    needIf(state.lastVertexProvokes, "provokingVertexLast");
    needIf(!state.unwrittenColors.empty(), "colorWriteEnable");
  }

  void checkMultiview(const Pipeline& pipeline) {
    need("multiview");
    for (const ShaderStage& stage : pipeline.stages) {
      needIf(stage.stage == shader::Stage::Geometry, "multiviewGeometryShader");
      needIf(stage.stage == shader::Stage::TessellationControl, "multiviewTessellationShader");
      needIf(stage.stage == shader::Stage::Mesh, "multiviewMeshShader");
    }
  }

  const Workload& workload_;
  VkPhysicalDevice physical_;
  Features& features_;
  const VkPhysicalDeviceLimits& limits_;
};

}  // namespace

void requireSupport(const Workload& workload, std::span<const Usage> usages, VkPhysicalDevice physical,
                    Features& features) {
  for (const Requirement& requirement : workload.requirements) features.require(requirement);
  Checker checker(workload, physical, features);
  for (size_t i = 0; i < usages.size(); ++i) checker.checkResource(workload.resources[i], usages[i]);
  for (const Structure& structure : workload.structures) checker.checkStructure(structure);
  for (const Pipeline& pipeline : workload.pipelines) checker.checkPipeline(pipeline);
  for (const Command& command : workload.commands) {
    if (const auto* draw = std::get_if<Draw>(&command.action)) checker.checkDraw(*draw);
    if (const auto* dispatch = std::get_if<Dispatch>(&command.action)) checker.checkDispatch(*dispatch);
    if (const auto* trace = std::get_if<TraceRays>(&command.action)) checker.checkTrace(*trace);
    if (command.query) checker.checkQuery(*command.query);
    if (command.condition) features.require({{"conditionalRendering"}});
  }
  if (!workload.customBorders.empty()) features.require({{"customBorderColorWithoutFormat"}});
}

}  // namespace lanewise::vk
