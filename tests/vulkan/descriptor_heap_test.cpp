// Descriptor heaps, through mappings and from shaders that address them directly.
#include "tests/vulkan/fixture/drawing.h"

namespace lanewise::test {
namespace {

using Mapping = VkDescriptorSetAndBindingMappingEXT;

constexpr uint32_t kEntry = 32;  ///< The size of an image's descriptor, which is the largest.
constexpr uint32_t kResultsAt = 0;
constexpr uint32_t kFirstImageAt = 2 * kEntry;
constexpr VkPipelineCreateFlags2CreateInfo kHeapFlag{VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO, nullptr,
                                                     VK_PIPELINE_CREATE_2_DESCRIPTOR_HEAP_BIT_EXT};
constexpr VkSamplerCreateInfo kRepeating{VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO};
constexpr VkSamplerCreateInfo kClamping{.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                        .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE};

Mapping mapping(uint32_t binding, VkDescriptorMappingSourceEXT source, const VkDescriptorMappingSourceDataEXT& data,
                VkSpirvResourceTypeFlagsEXT kinds = VK_SPIRV_RESOURCE_TYPE_ALL_EXT) {
  return {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_AND_BINDING_MAPPING_EXT, nullptr, 0, binding, 1, kinds, source, data};
}

Mapping constantOffset(uint32_t binding, uint32_t offset,
                       VkSpirvResourceTypeFlagsEXT kinds = VK_SPIRV_RESOURCE_TYPE_ALL_EXT) {
  return mapping(binding, VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_CONSTANT_OFFSET_EXT,
                 {.constantOffset = {offset, kEntry}}, kinds);
}

/// The resource heap has a buffer for results, the word 77, and images of two texels: 10 and 11, then 20 and 21. The
/// first sampler repeats and the second clamps.
struct Heaps : Gpu {
  explicit Heaps(const std::vector<std::pair<const char*, std::string>>& settings = {}, bool validated = true)
      : Gpu(settings, validated) {
    const VkDeviceAddressRangeEXT range = rangeOf(results);
    put(kResultsAt, kStorage, {.pAddressRange = &range});
    resources.bytes[kEntry] = std::byte{77};
    // The second has another format, so that code which is specialized on the first would read it wrongly.
    put(kFirstImageAt, imageWith(VK_FORMAT_R32_UINT, {10, 11}));
    put(kFirstImageAt + kEntry, imageWith(VK_FORMAT_R16_UINT, {20 | 21 << 16}));
    const std::array infos{kRepeating, kClamping};
    const std::array targets{VkHostAddressRangeEXT{samplers.bytes.data(), kEntry},
                             VkHostAddressRangeEXT{&samplers.bytes[kEntry], kEntry}};
    REQUIRE_VK(CALL_EXTENSION(vkWriteSamplerDescriptorsEXT, device, 2, infos.data(), targets.data()));
  }

  Buffer heap() { return bufferOfBytes(std::vector<std::byte>(256), VK_BUFFER_USAGE_DESCRIPTOR_HEAP_BIT_EXT); }
  VkDeviceAddressRangeEXT rangeOf(const Buffer& buffer) const {
    return {addressOf(buffer.handle), buffer.bytes.size()};
  }

  Image imageWith(VkFormat format, const Words& texels) {
    const Image made = image(format, 2, 1);
    upload(made, buffer(texels));
    return made;
  }

  void put(uint32_t offset, VkDescriptorType type, VkResourceDescriptorDataEXT data) const {
    const VkResourceDescriptorInfoEXT info{VK_STRUCTURE_TYPE_RESOURCE_DESCRIPTOR_INFO_EXT, nullptr, type, data};
    const VkHostAddressRangeEXT target{&resources.bytes[offset],
                                       CALL_EXTENSION(vkGetPhysicalDeviceDescriptorSizeEXT, physicalDevice, type)};
    REQUIRE_VK(CALL_EXTENSION(vkWriteResourceDescriptorsEXT, device, 1, &info, &target));
  }
  void put(uint32_t offset, const Image& image) const {
    const VkImageViewCreateInfo view{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                     .image = image.handle,
                                     .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                     .format = image.info.format,
                                     .subresourceRange = {image.aspects, 0, 1, 0, 1}};
    const VkImageDescriptorInfoEXT info{VK_STRUCTURE_TYPE_IMAGE_DESCRIPTOR_INFO_EXT, nullptr, &view, kGeneral};
    put(offset, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, {.pImage = &info});
  }

  /// Binding 0 is the buffer `results`.
  VkResult createPipeline(const std::string& glsl, std::vector<Mapping> mappings, VkPipeline& made) {
    mappings.push_back(constantOffset(0, kResultsAt));
    const VkShaderDescriptorSetAndBindingMappingInfoEXT mapped{
        VK_STRUCTURE_TYPE_SHADER_DESCRIPTOR_SET_AND_BINDING_MAPPING_INFO_EXT, nullptr, countOf(mappings),
        mappings.data()};
    VkComputePipelineCreateInfo info{VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, &kHeapFlag, 0,
                                     stage(shader::Stage::Compute, glsl)};
    info.stage.pNext = &mapped;
    return vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &made);
  }

  void bindHeaps(VkCommandBuffer commands) const {
    VkBindHeapInfoEXT info{VK_STRUCTURE_TYPE_BIND_HEAP_INFO_EXT, nullptr, rangeOf(resources)};
    CALL_EXTENSION(vkCmdBindResourceHeapEXT, commands, &info);
    info.heapRange = rangeOf(samplers);
    CALL_EXTENSION(vkCmdBindSamplerHeapEXT, commands, &info);
  }

  void push(VkCommandBuffer commands, const std::vector<uint64_t>& data) const {
    const VkPushDataInfoEXT info{
        VK_STRUCTURE_TYPE_PUSH_DATA_INFO_EXT, nullptr, 0, {data.data(), std::span(data).size_bytes()}};
    CALL_EXTENSION(vkCmdPushDataEXT, commands, &info);
  }

  Words resultsOf(const std::string& glsl, const std::vector<Mapping>& mappings,
                  const std::vector<uint64_t>& data = {0}) {
    VkPipeline pipeline = VK_NULL_HANDLE;
    REQUIRE_VK(createPipeline(glsl, mappings, pipeline));
    own(vkDestroyPipeline, pipeline);
    run([&](VkCommandBuffer commands) {
      bindHeaps(commands);
      push(commands, data);
      vkCmdBindPipeline(commands, kCompute, pipeline);
      vkCmdDispatch(commands, 1, 1, 1);
    });
    return results.values();
  }

  Buffer resources = heap();
  Buffer samplers = heap();
  Buffer results = buffer(Words(2));
};

const std::string kResults = "layout(binding = 0) buffer Results { uint results[]; };\n";

/// A sampler that repeats gives the first texel, and one that clamps the second.
std::string sampling(const std::string& index) {
  return kResults + R"(
    layout(local_size_x = 2) in;
    layout(binding = 1) uniform usampler2D textures[2];
    uint at(uint i) { return textureLod(textures[i], vec2(1.25, 0.5), 0).r; }
    void main() { uint i = gl_LocalInvocationIndex; results[i] = )" +
         index + "; }";
}

TEST_CASE_FIXTURE(Heaps, "each kind of mapping finds the same images and samplers, with a constant index or not") {
  const VkDeviceAddress indices = addressOf(buffer(Words{3 | 1 << 20, 2, 0, 1}).handle);
  for (const std::string& glsl : {sampling("i == 0 ? at(0) : at(1)"), sampling("at(i)")}) {
    CHECK(resultsOf(glsl, {mapping(1, VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_CONSTANT_OFFSET_EXT,
                                   {.constantOffset = {kFirstImageAt, kEntry, nullptr, 0, kEntry}})}) == Words{10, 21});
    CHECK(resultsOf(glsl,
                    {mapping(1, VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_PUSH_INDEX_EXT,
                             {.pushIndex = {0, 8, kEntry, kEntry, nullptr, VK_FALSE, 0, 0, kEntry}})},
                    {1, 2}) == Words{11, 21});
    CHECK(resultsOf(glsl,
                    {mapping(1, VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_INDIRECT_INDEX_EXT,
                             {.indirectIndex = {0, 0, 4, kEntry, kEntry, nullptr, VK_FALSE, 0, 0, 8, kEntry, 0}})},
                    {indices}) == Words{10, 20});
    CHECK(resultsOf(glsl,
                    {mapping(1, VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_INDIRECT_INDEX_ARRAY_EXT,
                             {.indirectIndexArray = {0, 0, 0, kEntry, nullptr, VK_TRUE, 0, 0, 0, kEntry}})},
                    {indices}) == Words{21, 10});
  }
}

TEST_CASE_FIXTURE(Heaps, "a uniform buffer is mapped to heap data, push data or an address") {
  const std::string glsl =
      kResults + "layout(binding = 1) uniform U { uint word; }; void main() { results[0] = word; }";
  const VkDeviceAddress word = addressOf(buffer(Words{55}).handle);
  const VkDeviceAddress pointer = addressOf(buffer<uint64_t>({0, word}).handle);
  CHECK(resultsOf(glsl, {mapping(1, VK_DESCRIPTOR_MAPPING_SOURCE_RESOURCE_HEAP_DATA_EXT, {.heapData = {0, 0}})},
                  {kEntry})[0] == 77);
  CHECK(resultsOf(glsl, {mapping(1, VK_DESCRIPTOR_MAPPING_SOURCE_PUSH_DATA_EXT, {.pushDataOffset = 8})}, {0, 66})[0] ==
        66);
  CHECK(resultsOf(glsl, {mapping(1, VK_DESCRIPTOR_MAPPING_SOURCE_PUSH_ADDRESS_EXT, {.pushAddressOffset = 0})},
                  {word})[0] == 55);
  results.bytes[0] = {};
  CHECK(resultsOf(glsl, {mapping(1, VK_DESCRIPTOR_MAPPING_SOURCE_INDIRECT_ADDRESS_EXT, {.indirectAddress = {0, 8}})},
                  {pointer})[0] == 55);
}

TEST_CASE_FIXTURE(Heaps, "resources of different kinds share a binding and are mapped apart") {
  CHECK(resultsOf(kResults + R"(
    layout(binding = 1) uniform utexture2D picture;
    layout(binding = 1) uniform sampler clamping;
    void main() { results[0] = textureLod(usampler2D(picture, clamping), vec2(1.25, 0.5), 0).r; })",
                  {constantOffset(1, kEntry, VK_SPIRV_RESOURCE_TYPE_SAMPLER_BIT_EXT),
                   constantOffset(1, kFirstImageAt, VK_SPIRV_RESOURCE_TYPE_SAMPLED_IMAGE_BIT_EXT)})[0] == 11);
}

const std::string kDirect = R"(
  #extension GL_EXT_descriptor_heap : require
  #extension GL_EXT_nonuniform_qualifier : require
  layout(local_size_x = 2) in;
  layout(descriptor_heap) buffer Results { uint words[]; } buffers[];
  layout(descriptor_heap) uniform utexture2D pictures[];
  layout(descriptor_heap) uniform sampler samplers[];
  layout(push_constant) uniform Push { uint first; };
  void main() {
    uint i = gl_LocalInvocationIndex;
    buffers[0].words[i] = textureLod(usampler2D(pictures[first + i], samplers[2 * i]), vec2(1.25, 0.5), 0).r;
  })";

TEST_CASE_FIXTURE(Heaps, "a shader indexes the heaps itself") { CHECK(resultsOf(kDirect, {}, {2}) == Words{10, 21}); }

TEST_CASE("other data in a heap, and an index past its end, read as images that were never written") {
  Heaps gpu({}, false);
  CHECK(gpu.resultsOf(kDirect, {}, {1}) == Words{0, 11});
  CHECK(gpu.resultsOf(kDirect, {}, {1 << 20}) == Words{0, 0});
}

TEST_CASE("other data in a heap is harmless as a buffer that no invocation uses") {
  for (const char* tier : {"quick", "compiler"}) {
    Heaps gpu({{"LANEWISE_TIER", tier}}, false);
    std::ranges::fill(gpu.resources.bytes.subspan(kEntry, kEntry), std::byte{0x55});
    for (const std::string read : {"word", "stored", "texelFetch(texels, 0).r"}) {
      CHECK(gpu.resultsOf(kResults + R"(
        layout(local_size_x = 2) in;
        layout(binding = 1) uniform U { uint word; };
        layout(binding = 2) buffer S { uint stored; };
        layout(binding = 3) uniform usamplerBuffer texels;
        layout(push_constant) uniform Push { uint none; uint rounds; };
        void main() {
          uint i = gl_LocalInvocationIndex, sum = 5;
          for (uint round = 0; round < rounds; ++round) if (i < none) sum += )" +
                              read + R"(;
          if (none != 0) sum = )" +
                              read + R"(;
          results[i] = sum;
        })",
                          {constantOffset(1, kEntry), constantOffset(2, kEntry), constantOffset(3, kEntry)},
                          {uint64_t{3} << 32}) == Words{5, 5});
    }
  }
}

TEST_CASE("checking mode reports an image of a heap that was never written") {
  Heaps gpu({{"LANEWISE_CHECK", "1"}}, false);
  CHECK(gpu.resultsOf(kDirect, {}, {2}) == Words{10, 21});
  CHECK(gpu.takeMessages().empty());
  gpu.resultsOf(kDirect, {}, {3});
  const std::vector<std::string> messages = gpu.takeMessages();
  REQUIRE(messages.size() == 1);
  CHECK(messages[0].find("an image descriptor that was never written, at offset 128") != std::string::npos);
}

TEST_CASE_FIXTURE(Heaps, "a shader's binary holds its subgroup size, and only the mappings that it uses") {
  const shader::Spirv words =
      shader::compileGlsl(shader::Stage::Compute, "#version 450\n#extension GL_KHR_shader_subgroup_basic : require\n" +
                                                      kResults + "void main() { results[0] = gl_SubgroupSize; }");
  const auto create = [&](VkShaderCodeTypeEXT type, std::span<const std::byte> code, const void* chain) {
    const VkShaderCreateInfoEXT info{.sType = VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
                                     .pNext = chain,
                                     .flags = VK_SHADER_CREATE_DESCRIPTOR_HEAP_BIT_EXT,
                                     .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                     .codeType = type,
                                     .codeSize = code.size(),
                                     .pCode = code.data(),
                                     .pName = "main"};
    VkShaderEXT made = VK_NULL_HANDLE;
    REQUIRE_VK(CALL_EXTENSION(vkCreateShadersEXT, device, 1, &info, nullptr, &made));
    return own(EXTENSION_FUNCTION(*this, vkDestroyShaderEXT), made);
  };
  const auto binaryWith = [&](const std::vector<Mapping>& mappings) {
    const VkShaderRequiredSubgroupSizeCreateInfoEXT size{
        VK_STRUCTURE_TYPE_SHADER_REQUIRED_SUBGROUP_SIZE_CREATE_INFO_EXT, nullptr, 8};
    const VkShaderDescriptorSetAndBindingMappingInfoEXT mapped{
        VK_STRUCTURE_TYPE_SHADER_DESCRIPTOR_SET_AND_BINDING_MAPPING_INFO_EXT, &size, countOf(mappings),
        mappings.data()};
    VkShaderEXT made = create(VK_SHADER_CODE_TYPE_SPIRV_EXT, std::as_bytes(std::span(words)), &mapped);
    size_t bytes = 0;
    REQUIRE_VK(CALL_EXTENSION(vkGetShaderBinaryDataEXT, device, made, &bytes, nullptr));
    std::vector<std::byte> binary(bytes);
    REQUIRE_VK(CALL_EXTENSION(vkGetShaderBinaryDataEXT, device, made, &bytes, binary.data()));
    return binary;
  };
  Mapping wider = constantOffset(0, kResultsAt);
  wider.bindingCount = 3;
  wider.sourceData.constantOffset.samplerHeapOffset = kEntry;
  const std::vector<std::byte> binary = binaryWith({constantOffset(0, kResultsAt)});
  CHECK(binaryWith({constantOffset(7, kEntry), wider}) == binary);

  VkShaderEXT restored = create(VK_SHADER_CODE_TYPE_BINARY_EXT, binary, nullptr);
  run([&](VkCommandBuffer commands) {
    const VkShaderStageFlagBits stage = VK_SHADER_STAGE_COMPUTE_BIT;
    bindHeaps(commands);
    CALL_EXTENSION(vkCmdBindShadersEXT, commands, 1, &stage, &restored);
    vkCmdDispatch(commands, 1, 1, 1);
  });
  CHECK(results.values()[0] == 8);
}

TEST_CASE("a binding without a mapping refuses its pipeline") {
  Heaps gpu({}, false);
  VkPipeline pipeline = VK_NULL_HANDLE;
  CHECK(gpu.createPipeline(sampling("at(0)"), {}, pipeline) == VK_ERROR_UNKNOWN);
  CHECK(gpu.takeMessages().at(0).find("set 0, binding 1, which no mapping covers") != std::string::npos);
}

TEST_CASE_FIXTURE(Heaps, "the same view gives the same descriptor") {
  const Image picture = imageWith(VK_FORMAT_R32_UINT, {1, 2});
  put(kFirstImageAt, picture);
  put(kFirstImageAt + kEntry, picture);
  CHECK(std::ranges::equal(resources.bytes.subspan(kFirstImageAt, kEntry),
                           resources.bytes.subspan(kFirstImageAt + kEntry, kEntry)));
}

TEST_CASE_FIXTURE(Heaps, "push data alone changes the texture between two draws") {
  const Image target = image(VK_FORMAT_R32_UINT, 2, 1);
  const Targets targets({target});
  const Mapping pushed =
      mapping(0, VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_PUSH_INDEX_EXT, {.pushIndex = {0, 0, kEntry, 0, &kClamping}});
  const VkShaderDescriptorSetAndBindingMappingInfoEXT mapped{
      VK_STRUCTURE_TYPE_SHADER_DESCRIPTOR_SET_AND_BINDING_MAPPING_INFO_EXT, nullptr, 1, &pushed};
  const PipelineState state{.fragmentShader = R"(
    layout(binding = 0) uniform usampler2D picture;
    layout(location = 0) out uint color;
    layout(push_constant) uniform Push { layout(offset = 8) uint x; };
    void main() {
      if (uint(gl_FragCoord.x) != x) discard;
      color = textureLod(picture, vec2(0.75, 0.5), 0).r;
    })",
                            .stageChain = &mapped,
                            .chain = &kHeapFlag};
  draw(*this, targets, graphicsPipeline(*this, {}, targets, state), [&](VkCommandBuffer commands) {
    bindHeaps(commands);
    for (const uint32_t x : {0, 1}) {
      push(commands, {kFirstImageAt / kEntry + x, x});
      vkCmdDraw(commands, 3, 1, 0, 0);
    }
  });
  CHECK(read(target) == Words{11, 21});
}

TEST_CASE_FIXTURE(Gpu, "each registered border colour has an index of its own") {
  const VkSamplerCustomBorderColorCreateInfoEXT color{VK_STRUCTURE_TYPE_SAMPLER_CUSTOM_BORDER_COLOR_CREATE_INFO_EXT};
  uint32_t requested = 1;
  uint32_t chosen = 1;
  REQUIRE_VK(CALL_EXTENSION(vkRegisterCustomBorderColorEXT, device, &color, VK_TRUE, &requested));
  REQUIRE_VK(CALL_EXTENSION(vkRegisterCustomBorderColorEXT, device, &color, VK_FALSE, &chosen));
  CHECK(chosen != requested);
  CALL_EXTENSION(vkUnregisterCustomBorderColorEXT, device, requested);
  CHECK(CALL_EXTENSION(vkRegisterCustomBorderColorEXT, device, &color, VK_TRUE, &requested) == VK_SUCCESS);
}

}  // namespace
}  // namespace lanewise::test
