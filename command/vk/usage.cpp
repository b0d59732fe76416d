#include "command/vk/usage.h"

#include <fmt/core.h>

namespace lanewise::vk {
namespace {

using namespace workload;

void add(Usage& usage, const Usage& more) {
  usage.buffer |= more.buffer;
  usage.image |= more.image;
  usage.bufferFeatures |= more.bufferFeatures;
  usage.imageFeatures |= more.imageFeatures;
}

bool filtersLinearly(const VkSamplerCreateInfo& sampler) {
  return !sampler.compareEnable && (sampler.minFilter == VK_FILTER_LINEAR || sampler.magFilter == VK_FILTER_LINEAR ||
                                    sampler.mipmapMode == VK_SAMPLER_MIPMAP_MODE_LINEAR);
}

void addPipeline(const Workload& workload, const Pipeline& pipeline, std::vector<Usage>& usages) {
  for (const auto& [slot, binding] : pipeline.bindings) {
    for (const Descriptor& descriptor : binding.descriptors) {
      if (!descriptor.resource) continue;
      add(usages[*descriptor.resource], usageOf(binding.type));
      if (descriptor.sampler && filtersLinearly(workload.samplers[*descriptor.sampler])) {
        usages[*descriptor.resource].imageFeatures |= VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT;
      }
    }
  }
  for (const auto& [binding, buffer] : pipeline.feedback)
    usages[buffer].buffer |= VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT;
  const Usage color{.image = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
                    .imageFeatures = VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT};
  for (const auto& [location, attachment] : pipeline.targets.resolves) add(usages[attachment.resource], color);
  for (const auto& [location, attachment] : pipeline.targets.colors) {
    add(usages[attachment.resource], color);
    if (pipeline.state.blend.blendEnable && !workload.resources[attachment.resource].type.holdsIntegers()) {
      usages[attachment.resource].imageFeatures |= VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT;
    }
  }
  if (pipeline.targets.depthStencil) {
    add(usages[pipeline.targets.depthStencil->resource],
        {.image = VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT,
         .imageFeatures = VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT});
  }
}

// What the usage needs of the resource, and its declaration did not give. Null if nothing.
const char* findLack(const Resource& resource, const Usage& usage) {
  if ((usage.image || usage.buffer) && resource.data.empty()) return "size";
  if (usage.image && resource.shape.width == 0) return "width and height";
  if ((usage.image || usage.bufferFeatures) && resource.type.format == VK_FORMAT_UNDEFINED) return "image format";
  return nullptr;
}

}  // namespace

Usage usageOf(VkDescriptorType type) {
  switch (type) {
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC: return {.buffer = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT};
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC: return {.buffer = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
      return {.buffer = VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT,
              .bufferFeatures = VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT};
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER:
      return {.buffer = VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT,
              .bufferFeatures = VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT};
    case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE:
      return {.image = VK_IMAGE_USAGE_STORAGE_BIT, .imageFeatures = VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT};
    case VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT:
      return {.image = VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT, .imageFeatures = VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT};
    default: return {.image = VK_IMAGE_USAGE_SAMPLED_BIT, .imageFeatures = VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT};
  }
}

std::vector<BufferUse> buffersOf(const Command& command) {
  std::vector<BufferUse> uses;
  const auto use = [&](std::optional<size_t> resource, VkBufferUsageFlags usage) {
    if (resource) uses.push_back({*resource, usage});
  };
  if (const auto* draw = std::get_if<Draw>(&command.action)) {
    for (const VertexInput& input : draw->inputs) use(input.resource, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
    use(draw->indices, VK_BUFFER_USAGE_INDEX_BUFFER_BIT);
    use(draw->indirect, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
    use(draw->drawCount, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
  } else if (const auto* dispatch = std::get_if<Dispatch>(&command.action)) {
    use(dispatch->indirect, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
  } else if (const auto* trace = std::get_if<TraceRays>(&command.action)) {
    use(trace->indirect, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT);
  } else if (const auto* copy = std::get_if<Copy>(&command.action)) {
    use(copy->from, VK_BUFFER_USAGE_TRANSFER_SRC_BIT);
    use(copy->to, VK_BUFFER_USAGE_TRANSFER_DST_BIT);
  }
  if (command.condition) use(command.condition->resource, VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT);
  if (command.query) use(command.query->resource, VK_BUFFER_USAGE_TRANSFER_DST_BIT);
  return uses;
}

std::vector<Usage> findUsage(const Workload& workload) {
  std::vector<Usage> usages(workload.resources.size());
  for (const Pipeline& pipeline : workload.pipelines) addPipeline(workload, pipeline, usages);
  for (const Command& command : workload.commands) {
    for (const auto& [resource, usage] : buffersOf(command)) usages[resource].buffer |= usage;
  }
  for (const Structure& structure : workload.structures) {
    for (const size_t resource : structure.inputs()) {
      usages[resource].buffer |= VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR |
                                 VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    }
  }
  for (size_t i = 0; i < usages.size(); ++i) {
    const Resource& resource = workload.resources[i];
    for (const Pointer& pointer : resource.pointers)
      usages[pointer.target].buffer |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    if (const char* lack = findLack(resource, usages[i]))
      throw std::runtime_error(fmt::format("{} has no {}, which the way it is bound needs", resource.name, lack));
  }
  return usages;
}

VkImageCreateInfo describeImage(const Resource& image, const Usage& usage) {
  const VkImageViewType view = image.shape.viewType;
  const bool cube = view == VK_IMAGE_VIEW_TYPE_CUBE || view == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
  const bool line = view == VK_IMAGE_VIEW_TYPE_1D || view == VK_IMAGE_VIEW_TYPE_1D_ARRAY;
  return {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
          .flags = cube ? VkImageCreateFlags{VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT} : 0,
          .imageType = line                            ? VK_IMAGE_TYPE_1D
                       : view == VK_IMAGE_VIEW_TYPE_3D ? VK_IMAGE_TYPE_3D
                                                       : VK_IMAGE_TYPE_2D,
          .format = image.type.format,
          .extent = image.shape.extent(0),
          .mipLevels = image.shape.levels,
          .arrayLayers = image.shape.layers,
          .samples = static_cast<VkSampleCountFlagBits>(image.shape.samples),
          .usage = usage.image | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
}

Layouts findLayouts(const Pipeline& pipeline) {
  Layouts layouts;
  const auto use = [&](size_t resource, VkImageLayout layout) {
    VkImageLayout& chosen = layouts.try_emplace(resource, layout).first->second;
    if (chosen != layout) chosen = VK_IMAGE_LAYOUT_GENERAL;
  };
  for (const auto& [slot, binding] : pipeline.bindings) {
    if (!binding.isImage()) continue;
    for (const Descriptor& descriptor : binding.descriptors) {
      if (!descriptor.resource) continue;
      use(*descriptor.resource,
          binding.hasWritableType() ? VK_IMAGE_LAYOUT_GENERAL : VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
    }
  }
  const Targets& targets = pipeline.targets;
  for (const auto& [location, color] : targets.colors) use(color.resource, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
  for (const auto& [location, color] : targets.resolves) use(color.resource, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
  if (targets.depthStencil) use(targets.depthStencil->resource, VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL);
  return layouts;
}

}  // namespace lanewise::vk
