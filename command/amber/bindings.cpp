// The BIND statement of a pipeline.
#include <fmt/core.h>

#include "command/amber/parser.h"

namespace lanewise::amber {
namespace {

using namespace workload;

constexpr Choice<VkDescriptorType> kDescriptorTypes[] = {
    {"uniform", VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER},
    {"storage", VK_DESCRIPTOR_TYPE_STORAGE_BUFFER},
    {"uniform_dynamic", VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC},
    {"storage_dynamic", VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC},
    {"uniform_texel_buffer", VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER},
    {"storage_texel_buffer", VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER},
    {"storage_image", VK_DESCRIPTOR_TYPE_STORAGE_IMAGE},
    {"sampled_image", VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE},
    {"combined_image_sampler", VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER}};

class BindingReader {
 public:
  BindingReader(Parser& parser, Pipeline& pipeline, PipelineExtras& extras)
      : parser_(parser), in_(parser.in), pipeline_(pipeline), extras_(extras) {}

  void read() {
    if (in_.accept("SAMPLER") || in_.accept("SAMPLER_ARRAY")) return bindSamplers();
    if (in_.accept("NULL")) return bindNull();
    if (in_.accept("ACCELERATION_STRUCTURE")) return bindStructures();
    const bool array = in_.accept("BUFFER_ARRAY");
    if (!array && !in_.accept("BUFFER"))
      in_.failExpecting("BUFFER, BUFFER_ARRAY, SAMPLER, SAMPLER_ARRAY or ACCELERATION_STRUCTURE");
    std::vector<Descriptor> descriptors;
    do {
      descriptors.push_back({.resource = parser_.resources.use(in_)});
    } while (array && in_.peek() != "AS");
    in_.expect("AS");
    if (array || !bindOutsideSets(*descriptors[0].resource))
      bindDescriptors({in_.oneOf(kDescriptorTypes), descriptors});
  }

 private:
  const Resource& resource(size_t index) const { return parser_.workload.resources[index]; }

  void bindSamplers() {
    Binding binding{VK_DESCRIPTOR_TYPE_SAMPLER};
    do {
      binding.descriptors.push_back({.sampler = parser_.samplers.use(in_)});
    } while (parser_.samplers.contains(in_.peek()));
    pipeline_.bindings[slot()] = binding;
  }

  void bindStructures() {
    Binding binding{VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR};
    do {
      binding.descriptors.push_back({.structure = parseStructureOf(parser_, true)});
    } while (parser_.structures.contains(in_.peek()));
    pipeline_.bindings[slot()] = binding;
  }

  void bindNull() {
    in_.expect("AS");
    if (in_.accept("acceleration_structure")) {
      pipeline_.bindings[slot()] = {VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR, {Descriptor{}}};
    } else {
      bindDescriptors({in_.oneOf(kDescriptorTypes), {Descriptor{}}});
    }
    parser_.workload.require("nullDescriptor");
  }

  bool bindOutsideSets(size_t buffer) {
    if (in_.accept("color")) {
      in_.expect("LOCATION");
      const uint32_t location = in_.integer(0, 31);
      pipeline_.targets.colors[location] = {buffer, in_.accept("BASE_MIP_LEVEL") ? level(buffer) : 0};
    } else if (in_.accept("depth_stencil")) {
      const ElementType& type = resource(buffer).type;
      if (!type.hasDepth && !type.hasStencil) in_.fail(fmt::format("{} is no depth or stencil format", type.name));
      pipeline_.targets.depthStencil = {buffer};
    } else if (in_.accept("resolve")) {
      extras_.resolves.push_back(buffer);
    } else if (pipeline_.graphics && in_.accept("transform_feedback")) {
      in_.expect("BINDING");
      pipeline_.feedback[in_.integer()] = buffer;
    } else if (in_.accept("push_constant")) {
      pipeline_.pushConstants = buffer;
    } else {
      return false;
    }
    return true;
  }

  uint32_t level(size_t image) { return in_.integer(0, resource(image).shape.levels - 1); }

  Pipeline::Slot slot() {
    in_.expect("DESCRIPTOR_SET");
    const uint32_t set = in_.integer();
    in_.expect("BINDING");
    return {set, in_.integer()};
  }

  void bindDescriptors(Binding binding) {
    std::vector<Descriptor>& all = binding.descriptors;
    if (binding.type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER) {
      in_.expect("SAMPLER");
      const size_t sampler = parser_.samplers.use(in_);
      for (Descriptor& descriptor : all) descriptor.sampler = sampler;
    }
    const Pipeline::Slot place = slot();
    while (!in_.atLineEnd()) {
      if (in_.accept("MUTABLE")) {
        if (isDynamic(binding.type) || all[0].sampler)
          in_.fail("a MUTABLE binding is neither dynamic nor has a sampler");
        binding.isMutable = true;
      } else if (all[0].resource && in_.accept("BASE_MIP_LEVEL")) {
        const uint32_t base = level(*all[0].resource);
        for (Descriptor& descriptor : all) descriptor.baseLevel = base;
      } else if (in_.accept("OFFSET")) {
        for (Descriptor& descriptor : all) descriptor.dynamicOffset = in_.integer();
      } else if (in_.accept("DESCRIPTOR_OFFSET")) {
        for (Descriptor& descriptor : all) descriptor.offset = in_.integer();
      } else if (in_.accept("DESCRIPTOR_RANGE")) {
        for (Descriptor& descriptor : all) descriptor.range = in_.accept("-1") ? VK_WHOLE_SIZE : in_.integer(1);
      } else {
        in_.failExpecting("OFFSET, DESCRIPTOR_OFFSET, DESCRIPTOR_RANGE, BASE_MIP_LEVEL or MUTABLE");
      }
    }
    pipeline_.bindings[place] = std::move(binding);
  }

  Parser& parser_;
  Tokens& in_;
  Pipeline& pipeline_;
  PipelineExtras& extras_;
};

}  // namespace

void parseBinding(Parser& parser, Pipeline& pipeline, PipelineExtras& extras) {
  BindingReader(parser, pipeline, extras).read();
}

}  // namespace lanewise::amber
