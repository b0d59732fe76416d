#include "tests/vulkan/fixture/gpu.h"

namespace lanewise::test {
namespace {

VkDescriptorSetLayoutBinding bindingOf(uint32_t number, VkDescriptorType type, uint32_t count = 1) {
  return {number, type, count, VK_SHADER_STAGE_COMPUTE_BIT};
}

VkDescriptorBufferInfo whole(const Buffer& buffer) { return {buffer.handle, 0, VK_WHOLE_SIZE}; }

/// Binding 0 is `uint results[4]`, and the test supplies the rest.
struct Reader : Gpu {
  void prepare(std::vector<VkDescriptorSetLayoutBinding> bindings, const std::string& glsl,
               VkDescriptorSetLayoutCreateFlags flags = 0, const void* chain = nullptr, VkPipelineCreateFlags use = 0) {
    bindings.insert(bindings.begin(), bindingOf(0, kStorage));
    sets = layout(bindings, flags, chain);
    const std::string start =
        "#extension GL_EXT_nonuniform_qualifier : require\n layout(binding = 0) buffer R { uint results[]; };";
    pipeline = computePipeline(sets, stage(shader::Stage::Compute, start + glsl), use);
  }

  VkDescriptorSet makeSet(const void* chain = nullptr) {
    VkDescriptorSet set = allocateSet(sets, chain);
    write(set, 0, kStorage, whole(results));
    return set;
  }

  VkCommandBuffer dispatchAfter(const Recorder& bind) {
    return record([&](VkCommandBuffer commands) {
      vkCmdBindPipeline(commands, kCompute, pipeline);
      bind(commands);
      vkCmdDispatch(commands, 1, 1, 1);
    });
  }

  VkCommandBuffer dispatchWith(VkDescriptorSet set, const Words& offsets = {}) {
    return dispatchAfter([&](VkCommandBuffer commands) {
      vkCmdBindDescriptorSets(commands, kCompute, sets.handle, 0, 1, &set, countOf(offsets), offsets.data());
    });
  }

  Words resultsOf(VkCommandBuffer commands) {
    submit(commands);
    REQUIRE_VK(vkQueueWaitIdle(queue));
    return results.values();
  }

  void update(const VkWriteDescriptorSet& write) { vkUpdateDescriptorSets(device, 1, &write, 0, nullptr); }

  void copy(VkDescriptorSet set, uint32_t from, uint32_t to, uint32_t element) {
    const VkCopyDescriptorSet info{VK_STRUCTURE_TYPE_COPY_DESCRIPTOR_SET, nullptr, set, from, 0, set, to, element, 1};
    vkUpdateDescriptorSets(device, 0, nullptr, 1, &info);
  }

  Buffer results = buffer(Words(4));
  Layout sets;
  VkPipeline pipeline = VK_NULL_HANDLE;
};

const std::string kCopyOneWord = "layout(binding = 1) buffer B { uint word; }; void main() { results[0] += word; }";

TEST_CASE_FIXTURE(Reader, "dynamic offsets go to the bindings in order of their numbers") {
  prepare({bindingOf(5, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC),
           bindingOf(2, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC)},
          R"(layout(binding = 5) uniform U { uint late; }; layout(binding = 2) buffer S { uint early[]; };
             void main() { results[0] = early[0]; results[1] = late; results[2] = early.length(); })");
  const Buffer words = buffer({0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
  VkDescriptorSet set = makeSet();
  write(set, 5, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, VkDescriptorBufferInfo{words.handle, 0, 4});
  write(set, 2, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC, VkDescriptorBufferInfo{words.handle, 0, 12});
  CHECK(resultsOf(dispatchWith(set, {16, 32})) == Words{4, 8, 3, 0});
}

TEST_CASE_FIXTURE(Reader, "an array of variable size may be written after it is bound, and hold null descriptors") {
  const VkDescriptorBindingFlags flags[] = {
      0, VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT | VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT};
  const VkDescriptorSetLayoutBindingFlagsCreateInfo chain{
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO, nullptr, 2, flags};
  prepare({bindingOf(1, kStorage, 100)},
          R"(layout(local_size_x = 4) in; layout(binding = 1) buffer B { uint word; } many[];
             void main() { uint i = gl_LocalInvocationIndex; results[i] = many[nonuniformEXT(3 - i)].word + 1; })",
          VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT, &chain);
  const uint32_t count = 4;
  const VkDescriptorSetVariableDescriptorCountAllocateInfo counts{
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO, nullptr, 1, &count};
  VkDescriptorSet set = makeSet(&counts);
  VkCommandBuffer commands = dispatchWith(set);
  const VkDescriptorBufferInfo buffers[] = {whole(buffer({10})), whole({}), whole(buffer({20})), whole(buffer({30}))};
  update({VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set, 1, 0, 4, kStorage, nullptr, buffers});
  CHECK(resultsOf(commands) == Words{31, 21, 1, 11});
}

TEST_CASE_FIXTURE(Reader, "an inline block is written by the byte, directly or through a template") {
  constexpr VkDescriptorType kInline = VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;
  prepare({bindingOf(1, kInline, 16)},
          "layout(binding = 1) uniform U { uvec4 words; }; void main() { for (int i = 0; i < 4; ++i) results[i] = "
          "words[i]; }");
  VkDescriptorSet set = makeSet();
  const Words words{1, 2, 3, 4};
  const VkWriteDescriptorSetInlineUniformBlock bytes{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK,
                                                     nullptr, 16, words.data()};
  update({VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, &bytes, set, 1, 0, 16, kInline});
  const VkDescriptorUpdateTemplateEntry entry{1, 8, 8, kInline, 4, 0};
  VkDescriptorUpdateTemplate updates =
      make(vkCreateDescriptorUpdateTemplate, vkDestroyDescriptorUpdateTemplate,
           {VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO, nullptr, 0, 1, &entry,
            VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET, sets.setLayout});
  vkUpdateDescriptorSetWithTemplate(device, set, updates, words.data());
  CHECK(resultsOf(dispatchWith(set)) == Words{1, 2, 2, 3});
}

TEST_CASE_FIXTURE(Gpu, "a full pool has room again for each set that is freed, in whatever order") {
  const Layout one = layout({kStorage});
  const VkDescriptorPoolSize size{kStorage, 3};
  VkDescriptorPool pool = make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                               {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr,
                                VK_DESCRIPTOR_POOL_CREATE_FREE_DESCRIPTOR_SET_BIT, 3, 1, &size});
  const std::vector layouts(3, one.setLayout);
  const auto allocate = [&](uint32_t count, VkDescriptorSet* sets) {
    const VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool, count,
                                           layouts.data()};
    return vkAllocateDescriptorSets(device, &info, sets);
  };
  VkDescriptorSet sets[3];
  REQUIRE_VK(allocate(3, sets));
  const VkDescriptorSet ends[] = {sets[0], VK_NULL_HANDLE, sets[2]};
  REQUIRE_VK(vkFreeDescriptorSets(device, pool, 3, ends));
  CHECK(allocate(3, sets) == VK_ERROR_OUT_OF_POOL_MEMORY);
  CHECK(sets[0] == VK_NULL_HANDLE);
  CHECK(allocate(2, sets) == VK_SUCCESS);
}

TEST_CASE_FIXTURE(Reader, "a push keeps the descriptors that it does not name, and leaves earlier dispatches alone") {
  prepare({bindingOf(1, kStorage)}, kCopyOneWord, VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR);
  const Buffer first = buffer({1});
  const Buffer second = buffer({20});
  CHECK(resultsOf(dispatchAfter([&](VkCommandBuffer commands) {
          const auto push = [&](uint32_t binding, const VkDescriptorBufferInfo& info) {
            const VkWriteDescriptorSet pushed{
                VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, {}, binding, 0, 1, kStorage, nullptr, &info};
            EXTENSION_FUNCTION(*this, vkCmdPushDescriptorSetKHR)(commands, kCompute, sets.handle, 0, 1, &pushed);
          };
          push(0, whole(results));
          push(1, whole(first));
          vkCmdDispatch(commands, 1, 1, 1);
          barrier(commands);
          push(1, whole(second));
        }))[0] == 21);
}

TEST_CASE_FIXTURE(Reader, "a mutable descriptor is whatever was last written or copied to it") {
  const VkDescriptorType types[] = {kStorage, VK_DESCRIPTOR_TYPE_SAMPLER, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
                                    VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER};
  const VkMutableDescriptorTypeListEXT lists[] = {{}, {4, types}, {4, types}, {4, types}, {}};
  const VkMutableDescriptorTypeCreateInfoEXT chain{VK_STRUCTURE_TYPE_MUTABLE_DESCRIPTOR_TYPE_CREATE_INFO_EXT, nullptr,
                                                   5, lists};
  constexpr VkDescriptorType kMutable = VK_DESCRIPTOR_TYPE_MUTABLE_EXT;
  prepare({bindingOf(1, kMutable), bindingOf(2, kMutable), bindingOf(3, kMutable),
           bindingOf(4, VK_DESCRIPTOR_TYPE_SAMPLER)},
          R"(layout(binding = 1) buffer B { uint word; };
             layout(binding = 2) uniform utexture2D picture;
             layout(binding = 3) uniform sampler clamping;
             void main() { results[0] = word; results[1] = textureLod(usampler2D(picture, clamping), vec2(1.25, 0.5), 0).x; })",
          0, &chain);
  const Image picture = image(VK_FORMAT_R32_UINT, 2, 1);
  upload(picture, buffer({5, 6}));
  VkSampler sampler =
      make(vkCreateSampler, vkDestroySampler,
           {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE});
  const VkDescriptorImageInfo both{sampler, picture.view, kGeneral};
  VkDescriptorSet set = makeSet();
  write(set, 1, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, both);
  write(set, 1, kStorage, whole(buffer({7})));
  write(set, 2, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, both);
  write(set, 4, VK_DESCRIPTOR_TYPE_SAMPLER, both);
  copy(set, 4, 3, 0);
  CHECK(resultsOf(dispatchWith(set)) == Words{7, 6, 0, 0});
}

TEST_CASE_FIXTURE(Reader, "a shader finds its descriptors in a descriptor buffer") {
  prepare({bindingOf(1, kStorage)}, kCopyOneWord, VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT, nullptr,
          VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT);
  VkPhysicalDeviceDescriptorBufferPropertiesEXT sizes{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_PROPERTIES_EXT};
  VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &sizes};
  vkGetPhysicalDeviceProperties2(physicalDevice, &properties);
  constexpr VkBufferUsageFlags kUsage = VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT;
  const Buffer table = bufferOfBytes(std::vector<std::byte>(1024), kUsage);
  const VkDeviceSize start = 256;
  for (uint32_t binding = 0; const Buffer& described : {results, buffer({42})}) {
    VkDeviceSize offset = 0;
    EXTENSION_FUNCTION(*this, vkGetDescriptorSetLayoutBindingOffsetEXT)(device, sets.setLayout, binding++, &offset);
    const VkDescriptorAddressInfoEXT range{VK_STRUCTURE_TYPE_DESCRIPTOR_ADDRESS_INFO_EXT, nullptr,
                                           addressOf(described.handle), 4};
    const VkDescriptorGetInfoEXT info{
        VK_STRUCTURE_TYPE_DESCRIPTOR_GET_INFO_EXT, nullptr, kStorage, {.pStorageBuffer = &range}};
    EXTENSION_FUNCTION(*this, vkGetDescriptorEXT)(device, &info, sizes.robustStorageBufferDescriptorSize,
                                                  &table.bytes[start + offset]);
  }
  CHECK(resultsOf(dispatchAfter([&](VkCommandBuffer commands) {
          const VkDescriptorBufferBindingInfoEXT info{VK_STRUCTURE_TYPE_DESCRIPTOR_BUFFER_BINDING_INFO_EXT, nullptr,
                                                      addressOf(table.handle), kUsage};
          const uint32_t first = 0;
          EXTENSION_FUNCTION(*this, vkCmdBindDescriptorBuffersEXT)(commands, 1, &info);
          EXTENSION_FUNCTION(*this, vkCmdSetDescriptorBufferOffsetsEXT)(commands, kCompute, sets.handle, 0, 1, &first,
                                                                        &start);
        }))[0] == 42);
}

TEST_CASE("sets that are bound by stage reach the bind points of those stages alone") {
  Gpu gpu;
  const Layout one = gpu.layout({kStorage});
  const Buffer words[] = {gpu.buffer({0}), gpu.buffer({0})};
  const VkDescriptorSet sets[] = {gpu.setOf(one, {words[0]}), gpu.setOf(one, {words[1]})};
  VkPipeline pipeline =
      gpu.computePipeline(one, "layout(binding = 0) buffer B { uint word; }; void main() { word = 1; }");
  gpu.run([&](VkCommandBuffer commands) {
    const auto bind = [&](VkShaderStageFlags stages, const VkDescriptorSet& set) {
      const VkBindDescriptorSetsInfo info{.sType = VK_STRUCTURE_TYPE_BIND_DESCRIPTOR_SETS_INFO,
                                          .stageFlags = stages,
                                          .layout = one.handle,
                                          .descriptorSetCount = 1,
                                          .pDescriptorSets = &set};
      EXTENSION_FUNCTION(gpu, vkCmdBindDescriptorSets2KHR)(commands, &info);
    };
    bind(VK_SHADER_STAGE_ALL, sets[0]);
    bind(VK_SHADER_STAGE_FRAGMENT_BIT, sets[1]);
    vkCmdBindPipeline(commands, kCompute, pipeline);
    vkCmdDispatch(commands, 1, 1, 1);
  });
  CHECK(words[0].values() == Words{1});
  CHECK(words[1].values() == Words{0});
}

TEST_CASE("an image that is undefined, or read from a variable that was never written, is the null descriptor") {
  Gpu gpu({}, false);
  const shader::Spirv words = shader::assemble(R"(
      OpCapability Shader
      OpCapability ImageQuery
      OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %main "main"
      OpExecutionMode %main LocalSize 1 1 1
      OpDecorate %Data BufferBlock
      OpMemberDecorate %Data 0 Offset 0
      OpMemberDecorate %Data 1 Offset 4
      OpMemberDecorate %Data 2 Offset 8
      OpDecorate %data DescriptorSet 0
      OpDecorate %data Binding 0
      %void = OpTypeVoid
      %action = OpTypeFunction %void
      %uint = OpTypeInt 32 0
      %uvec4 = OpTypeVector %uint 4
      %float = OpTypeFloat 32
      %zero = OpConstant %uint 0
      %half = OpConstant %float 0.5
      %Storage = OpTypeImage %uint 1D 0 0 0 2 R32ui
      %Texture = OpTypeImage %uint 1D 0 0 0 1 Unknown
      %Sampled = OpTypeSampledImage %Texture
      %toStorage = OpTypePointer Function %Storage
      %Data = OpTypeStruct %uint %uint %uint
      %toData = OpTypePointer Uniform %Data
      %data = OpVariable %toData Uniform
      %main = OpFunction %void None %action
      %start = OpLabel
      %unwritten = OpVariable %toStorage Function
      %storage = OpLoad %Storage %unwritten
      OpImageWrite %storage %zero %zero
      %size = OpImageQuerySize %uint %storage
      %texel = OpImageRead %uvec4 %storage %zero
      %read = OpCompositeExtract %uint %texel 0
      %undefined = OpUndef %Sampled
      %color = OpImageSampleExplicitLod %uvec4 %undefined %half Lod %half
      %red = OpCompositeExtract %uint %color 0
      %results = OpCompositeConstruct %Data %size %read %red
      OpStore %data %results
      OpReturn
      OpFunctionEnd)");
  const Layout one = gpu.layout({kStorage});
  const Buffer results = gpu.buffer(Words{7, 7, 7});
  gpu.runCompute(gpu.computePipeline(one, gpu.stage(shader::Stage::Compute, words)), one, gpu.setOf(one, {results}));
  CHECK(results.values() == Words{0, 0, 0});
}

}  // namespace
}  // namespace lanewise::test
