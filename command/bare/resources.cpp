// The buffers, images and samplers of a bare shader.
#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "command/bare/addresses.h"
#include "command/bare/lowering.h"
#include "command/registry/registry.h"

namespace lanewise::bare {
namespace {

using namespace workload;
using spirv::Id;

constexpr uint32_t kRuntimeDescriptors = 16, kMostDescriptors = 4096, kLayers = 4, kVolumeSide = 16;

// The operands of OpTypeImage.
struct ImageType {
  Id scalar;
  uint32_t dimension, depth, arrayed, multisampled, sampled, format;

  bool isReadWithoutSampler() const { return sampled == 2; }
  bool isStorage() const { return isReadWithoutSampler() && dimension != spv::DimSubpassData; }
};

// The members of a block, and the buffer addresses among them with the type that each points to.
struct BlockLayout {
  std::vector<Part> parts;
  std::vector<std::pair<uint64_t, Id>> addresses;
  uint64_t bytes = 4;
};

class Binder {
 public:
  explicit Binder(Lowering& lowering)
      : lowering_(lowering), shader_(lowering.shader), types_(shader_.types), workload_(lowering.workload) {}

  void bindAll() {
    refuseWildAddresses(shader_);
    for (const Id variable : shader_.descriptorVariables()) bind(variable);
    for (const Id variable : shader_.variables(spv::StorageClassPushConstant)) {
      lowering_.pipeline.pushConstants =
          addBlock(types_.valueType(variable), "push constants", "", variable, Values::parse(lowering_.options.push));
    }
    while (!unresolved_.empty()) {
      const auto [resource, offset, pointee] = unresolved_.back();
      unresolved_.pop_back();
      // Every address of one type leads to the same buffer, so a linked structure ends.
      if (!pointees_.contains(pointee)) {
        const std::string name = shader_.module.name(pointee);
        pointees_[pointee] =
            addBlock(pointee, name.empty() ? fmt::format("%{}", pointee) : name, " (by address)", 0, {});
      }
      workload_.resources[resource].pointers.push_back({offset, pointees_[pointee]});
    }
    confineAddresses(lowering_, runtimeLengths_);
  }

 private:
  VkDescriptorType descriptorType(Id variable, Id type) const {
    switch (types_.kind(type)) {
      case spv::OpTypeSampler: return VK_DESCRIPTOR_TYPE_SAMPLER;
      case spv::OpTypeStruct: {
        const bool storage = shader_.storageOf(variable) == spv::StorageClassStorageBuffer ||
                             shader_.module.decoration(type, spv::DecorationBufferBlock);
        return storage ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
      }
      case spv::OpTypeImage:
      case spv::OpTypeSampledImage: break;
      default: throw Unsupported("acceleration structures without a script");
    }
    const ImageType image = imageType(type);
    if (image.dimension == spv::DimSubpassData) return VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
    if (image.dimension == spv::DimBuffer) {
      return image.isStorage() ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER : VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
    }
    if (types_.kind(type) == spv::OpTypeSampledImage) return VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    return image.isStorage() ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
  }

  ImageType imageType(Id type) const {
    const spirv::Instruction& in =
        shader_.module.definition(types_.kind(type) == spv::OpTypeSampledImage ? types_.part(type, 0) : type);
    return {in[0], in[1], in[2], in[3], in[4], in[5], in[6]};
  }

  // HLSL numbers each kind of register from 0, so variables may meet in one binding. The later one moves.
  Slot claimSlot(Id variable) {
    const Slot declared = shader_.slot(variable);
    if (!lowering_.pipeline.bindings.contains(declared)) return declared;
    const Slot slot = lowering_.freeSlot();
    for (spirv::Instruction& in : lowering_.editor.annotations) {
      if (in.op != spv::OpDecorate || in[0] != variable) continue;
      if (in[1] == spv::DecorationDescriptorSet) in.operands[2] = slot.first;
      if (in[1] == spv::DecorationBinding) in.operands[2] = slot.second;
    }
    return slot;
  }

  void bind(Id variable) {
    Id type = types_.valueType(variable);
    uint64_t count = 1;
    for (; types_.isArray(type) && count <= kMostDescriptors; type = types_.part(type, 0)) {
      count *= types_.length(type) > 0 ? types_.length(type) : kRuntimeDescriptors;
    }
    if (count > kMostDescriptors)
      throw Unsupported(fmt::format("arrays of more than {} descriptors", kMostDescriptors));
    Binding binding{descriptorType(variable, type)};
    const Slot slot = claimSlot(variable);
    const std::string place = fmt::format(" (set {} binding {})", slot.first, slot.second);
    const Values& values = lowering_.bufferValues[shader_.slot(variable)];
    for (uint32_t i = 0; i < count; ++i) {
      const std::string name = lowering_.nameOf(variable) + (count > 1 ? fmt::format("[{}]", i) : "");
      Descriptor& descriptor = binding.descriptors.emplace_back();
      if (binding.type == VK_DESCRIPTOR_TYPE_SAMPLER || binding.type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER)
        descriptor.sampler = addSampler(variable);
      if (types_.kind(type) == spv::OpTypeStruct) {
        descriptor.resource = addBlock(type, name, place, variable, values);
      } else if (binding.type != VK_DESCRIPTOR_TYPE_SAMPLER) {
        descriptor.resource = addTexels(variable, imageType(type), name + place, values);
      }
      if (binding.type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT) {
        const uint32_t index = shader_.module.decoration(variable, spv::DecorationInputAttachmentIndex).value_or(0) + i;
        if (index >= kMostDescriptors) throw Unsupported(fmt::format("input attachment index {}", index));
        descriptor.resource = lowering_.pipeline.targets.inputs.try_emplace(index, Attachment{*descriptor.resource})
                                  .first->second.resource;
      }
    }
    lowering_.pipeline.bindings[slot] = std::move(binding);
  }

  // Nearest filtering is exact, where linear filtering's precision is the driver's choice.
  size_t addSampler(Id variable) {
    VkSamplerCreateInfo sampler = defaultSampler();
    sampler.maxLod = VK_LOD_CLAMP_NONE;
    sampler.compareEnable = shader_.isUsedForDepthComparison(variable);
    sampler.compareOp = VK_COMPARE_OP_LESS;
    workload_.samplers.push_back(sampler);
    return workload_.samplers.size() - 1;
  }

  uint64_t runtimeLength(uint64_t stride) const {
    if (lowering_.options.elements > 0) return lowering_.options.elements;
    constexpr uint64_t kUsualBytes = 65536;
    return std::max({lowering_.invocations, std::min<uint64_t>(4096, kUsualBytes / stride), uint64_t{16}});
  }

  ElementType texelType(Id variable, const ImageType& image) const {
    if (shader_.isUsedForDepthComparison(variable)) return *formatType("D32_SFLOAT");
    const auto row = std::ranges::find(registry::formats(), image.format, &registry::Format::spirvFormat);
    if (image.format != spv::ImageFormatUnknown && row != registry::formats().end()) return *formatType(row->name);
    const Field field = lowering_.fieldOf(image.scalar);
    if (field.bits == 64) return *formatType(field.isSigned() ? "R64_SINT" : "R64_UINT");
    return lowering_.texelTypeOf(image.scalar);
  }

  ImageShape imageShape(const ImageType& image) const {
    ImageShape shape{VK_IMAGE_VIEW_TYPE_2D, lowering_.width, lowering_.height};
    shape.layers = image.arrayed ? kLayers : 1;
    if (image.dimension == spv::Dim1D) {
      shape.viewType = image.arrayed ? VK_IMAGE_VIEW_TYPE_1D_ARRAY : VK_IMAGE_VIEW_TYPE_1D;
      shape.height = 1;
    } else if (image.dimension == spv::Dim3D) {
      shape = {VK_IMAGE_VIEW_TYPE_3D, shape.width, shape.height, kVolumeSide};
    } else if (image.dimension == spv::DimCube) {
      shape.viewType = image.arrayed ? VK_IMAGE_VIEW_TYPE_CUBE_ARRAY : VK_IMAGE_VIEW_TYPE_CUBE;
      shape.height = shape.width;
      shape.layers *= 6;
    } else if (image.arrayed) {
      shape.viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY;
    }
    if (image.multisampled) {
      shape.samples = 4;
    } else if (!image.isReadWithoutSampler()) {
      shape.levels = std::bit_width(std::max({shape.width, shape.height, shape.depth}));
    }
    return shape;
  }

  size_t addTexels(Id variable, const ImageType& image, const std::string& name, const Values& values) {
    const ElementType type = texelType(variable, image);
    Resource resource{name, type};
    const bool buffer = image.dimension == spv::DimBuffer;
    if (!buffer) resource.shape = imageShape(image);
    const bool isPicture = values.picture && image.dimension == spv::Dim2D;
    if (isPicture) {
      if (!image.isReadWithoutSampler())
        resource.shape.levels = std::bit_width(std::max(values.picture->width, values.picture->height));
      fillWithPicture(resource, *values.picture);
    } else {
      resource.data = allocate(buffer ? runtimeLength(type.stride) * type.stride : resource.imageBytes(), name);
    }
    const Part all{"", type, 0, resource.elementCount()};
    const size_t index = isPicture
                             ? workload_.addResource(std::move(resource))
                             : lowering_.add(std::move(resource), {&all, 1}, values, lowering_.integers.of(variable));
    if (!shader_.isWritten(variable)) return index;
    if (buffer) {
      workload_.outputs.push_back({name, index, type, 0, all.count});
    } else {
      std::ranges::move(imageOutputs(workload_, index, name), std::back_inserter(workload_.outputs));
    }
    return index;
  }

  BlockLayout layOutBlock(Id block, const Values& values) {
    BlockLayout layout;
    for (BlockMember& member : membersOf(shader_.module, types_, block)) {
      const uint32_t stride = member.type.stride;
      if (member.count == 0) {
        const bool fileFillsIt = values.bytes && values.bytes->size() > member.byteOffset;
        member.count =
            fileFillsIt ? (values.bytes->size() - member.byteOffset - 1) / stride + 1 : runtimeLength(stride);
        uint64_t& shortest = runtimeLengths_.try_emplace(member.declaredType, member.count).first->second;
        shortest = std::min(shortest, member.count);
      }
      for (const auto& [offset, pointee] : member.addresses) {
        for (uint64_t i = 0; i < member.count; ++i)
          layout.addresses.emplace_back(member.byteOffset + i * stride + offset, pointee);
      }
      layout.bytes = std::max(layout.bytes, member.byteOffset + member.count * stride);
      layout.parts.push_back(std::move(static_cast<Part&>(member)));
    }
    return layout;
  }

  // A block that is reached by its address has no variable, and may be used in any way.
  size_t addBlock(Id block, const std::string& name, const std::string& place, Id variable, const Values& values) {
    const bool written = variable == 0 || shader_.isWritten(variable);
    const BlockLayout layout = layOutBlock(block, values);
    const Resource resource{.name = name + place, .type = *parseType("uint8"), .data = allocate(layout.bytes, name)};
    const size_t index = lowering_.add(resource, layout.parts, values,
                                       variable == 0 ? lowering_.integers.small() : lowering_.integers.of(variable));
    for (const auto& [offset, pointee] : layout.addresses) unresolved_.push_back({index, offset, pointee});
    for (const Part& part : layout.parts) {
      if (written && !part.type.fields.empty()) {
        workload_.outputs.push_back({name + part.label + place, index, part.type, part.byteOffset, part.count});
      }
    }
    return index;
  }

  Bytes allocate(uint64_t size, const std::string& name) {
    allocated_ += size;
    if (allocated_ > kMaxResourceBytes)
      throw Unsupported(fmt::format("resources of more than 2 GiB in all, as with {}", name));
    return Bytes(size);
  }

  struct Address {
    size_t resource;
    uint64_t offset;
    Id pointee;
  };

  Lowering& lowering_;
  const spirv::Reflection& shader_;
  const spirv::Types& types_;
  Workload& workload_;
  std::vector<Address> unresolved_;
  std::map<Id, size_t> pointees_;
  std::map<Id, uint64_t> runtimeLengths_;
  uint64_t allocated_ = 0;
};

}  // namespace

void bindResources(Lowering& lowering) { Binder(lowering).bindAll(); }

}  // namespace lanewise::bare
