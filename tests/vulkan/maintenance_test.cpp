// The small additions of the maintenance extensions.
#include "tests/vulkan/fixture/shader_objects.h"

namespace lanewise::test {
namespace {

TEST_CASE_FIXTURE(Gpu, "indices past the bound part of a buffer read as zero") {
  const Layout one = layout({kStorage});
  const Image picture = image(VK_FORMAT_R32_UINT, 1, 1);
  const Targets targets({picture});
  PipelineState state{.vertexShader =
                          "layout(binding = 0) buffer B { uint seen[]; }; void main() { seen[gl_VertexIndex] = 1; }"};
  state.assembly.topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
  const Buffer seen = buffer(Words(4));
  const Buffer indices = buffer(Words{1, 2, 3});
  VkDescriptorSet set = setOf(one, {seen});
  draw(*this, targets, graphicsPipeline(*this, one, targets, state), [&](VkCommandBuffer commands) {
    vkCmdBindDescriptorSets(commands, kGraphics, one.handle, 0, 1, &set, 0, nullptr);
    CALL_EXTENSION(vkCmdBindIndexBuffer2KHR, commands, indices.handle, 4, 4, VK_INDEX_TYPE_UINT32);
    vkCmdDrawIndexed(commands, 2, 1, 0, 0, 0);
  });
  CHECK(seen.values() == Words{1, 0, 1, 0});
}

TEST_CASE_FIXTURE(Gpu, "an attribute that the pipeline lacks reads as (0, 0, 0, 1), of its own type") {
  const Image picture = image(VK_FORMAT_R32G32_UINT, 1, 1);
  const Targets targets({picture});
  VkPipeline pipeline = graphicsPipeline(*this, layout(), targets,
                                         {.vertexShader = R"(
      layout(location = 0) in uvec4 whole;
      layout(location = 1) in vec4 real;
      layout(location = 0) flat out uvec2 sums;
      void main() {
        sums = uvec2(whole.x + whole.z + whole.w, real.y + real.w);
        gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0, 1);
      })",
                                          .fragmentShader = "layout(location = 0) flat in uvec2 sums; layout(location "
                                                            "= 0) out uvec2 color; void main() { color = sums; }"});
  run([&](VkCommandBuffer commands) {
    targets.begin(commands);
    vkCmdBindPipeline(commands, kGraphics, pipeline);
    vkCmdDraw(commands, 3, 1, 0, 0);
    CALL_EXTENSION(vkCmdEndRendering2KHR, commands, nullptr);
  });
  CHECK(read<uint64_t>(picture) == std::vector<uint64_t>{0x1'0000'0001});
}

TEST_CASE_FIXTURE(Gpu, "any render area is as good as another, and samples have one pattern for all pixels") {
  const VkRenderingAreaInfo info{VK_STRUCTURE_TYPE_RENDERING_AREA_INFO};
  VkExtent2D granularity{};
  CALL_EXTENSION(vkGetRenderingAreaGranularityKHR, device, &info, &granularity);
  CHECK(Words{granularity.width, granularity.height} == Words{1, 1});
  for (const auto& [samples, side] : {std::pair(VK_SAMPLE_COUNT_8_BIT, 1U), std::pair(VK_SAMPLE_COUNT_16_BIT, 0U)}) {
    VkMultisamplePropertiesEXT properties{VK_STRUCTURE_TYPE_MULTISAMPLE_PROPERTIES_EXT};
    CALL_EXTENSION(vkGetPhysicalDeviceMultisamplePropertiesEXT, physicalDevice, samples, &properties);
    CHECK(properties.maxSampleLocationGridSize.width == side);
  }
}

TEST_CASE("with maintenance5, a device hides the commands of a version that the application did not ask for") {
  const Gpu gpu({}, false);
  CHECK((vkGetDeviceProcAddr(gpu.device, "vkCmdBindIndexBuffer2") == nullptr));
  CHECK((vkGetDeviceProcAddr(gpu.device, "vkCmdBindIndexBuffer2KHR") != nullptr));
  CHECK((vkGetDeviceProcAddr(gpu.device, "vkCmdBindVertexBuffers2") != nullptr));
}

TEST_CASE_FIXTURE(Gpu, "depth is copied to colour, and stencil from it") {
  const Image both = image(VK_FORMAT_D32_SFLOAT_S8_UINT, 1, 1);
  const Image real = image(VK_FORMAT_R32_SFLOAT, 1, 1);
  const Image byte = image(VK_FORMAT_R8_UINT, 1, 1);
  upload(byte, buffer<uint8_t>({77}));
  run([&](VkCommandBuffer commands) {
    const VkClearDepthStencilValue value{0.25, 0};
    const VkImageSubresourceRange all{both.aspects, 0, 1, 0, 1};
    vkCmdClearDepthStencilImage(commands, both.handle, kGeneral, &value, 1, &all);
    barrier(commands);
    const auto copy = [&](const Image& from, VkImageAspectFlags read, const Image& to, VkImageAspectFlags written) {
      const VkImageCopy region{{read, 0, 0, 1}, {}, {written, 0, 0, 1}, {}, {1, 1, 1}};
      vkCmdCopyImage(commands, from.handle, kGeneral, to.handle, kGeneral, 1, &region);
    };
    copy(both, VK_IMAGE_ASPECT_DEPTH_BIT, real, VK_IMAGE_ASPECT_COLOR_BIT);
    copy(byte, VK_IMAGE_ASPECT_COLOR_BIT, both, VK_IMAGE_ASPECT_STENCIL_BIT);
  });
  CHECK(read<float>(real) == std::vector{0.25F});
  CHECK(read<float>(both, VK_IMAGE_ASPECT_DEPTH_BIT) == std::vector{0.25F});
  CHECK(read<uint8_t>(both, VK_IMAGE_ASPECT_STENCIL_BIT) == std::vector<uint8_t>{77});
}

TEST_CASE_FIXTURE(Gpu, "a slice of a 3D image is blitted to any layer") {
  const Image volume = image(VK_FORMAT_R32_UINT, 1, 1, {.depth = 4});
  const Image layers = image(VK_FORMAT_R32_UINT, 1, 1, {.layers = 3});
  upload(volume, buffer(Words{1, 2, 3, 4}));
  upload(layers, buffer(Words(3)));
  const VkImageBlit region{{VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                           {{0, 0, 2}, {1, 1, 3}},
                           {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 1},
                           {{0, 0, 0}, {1, 1, 1}}};
  run([&](VkCommandBuffer commands) {
    vkCmdBlitImage(commands, volume.handle, kGeneral, layers.handle, kGeneral, 1, &region, VK_FILTER_NEAREST);
  });
  CHECK(read(layers) == Words{0, 3, 0});
}

TEST_CASE_FIXTURE(Gpu, "a resolve command takes a mode for depth and another for stencil") {
  const Image samples = image(VK_FORMAT_D32_SFLOAT_S8_UINT, 1, 1, {.samples = VK_SAMPLE_COUNT_8_BIT});
  const Image resolved = image(samples.info.format, 1, 1);
  const Targets targets({samples});
  // The last sample gets the depth 0.5 and the stencil value 9. The others keep 1 and 0.
  const VkSampleMask last = 0x80;
  PipelineState state;
  state.multisample.rasterizationSamples = samples.info.samples;
  state.multisample.pSampleMask = &last;
  state.depthStencil.depthTestEnable = state.depthStencil.depthWriteEnable = state.depthStencil.stencilTestEnable =
      VK_TRUE;
  state.depthStencil.depthCompareOp = VK_COMPARE_OP_ALWAYS;
  state.depthStencil.front = state.depthStencil.back = {
      .passOp = VK_STENCIL_OP_REPLACE, .compareOp = VK_COMPARE_OP_ALWAYS, .writeMask = 0xFF, .reference = 9};
  draw(*this, targets, graphicsPipeline(*this, layout(), targets, state),
       [](VkCommandBuffer commands) { vkCmdDraw(commands, 3, 1, 0, 0); });

  const VkResolveImageModeInfoKHR modes{VK_STRUCTURE_TYPE_RESOLVE_IMAGE_MODE_INFO_KHR, nullptr, 0,
                                        VK_RESOLVE_MODE_MIN_BIT, VK_RESOLVE_MODE_MAX_BIT};
  const VkImageSubresourceLayers both{samples.aspects, 0, 0, 1};
  const VkImageResolve2 region{VK_STRUCTURE_TYPE_IMAGE_RESOLVE_2, nullptr, both, {}, both, {}, {1, 1, 1}};
  const VkResolveImageInfo2 info{
      VK_STRUCTURE_TYPE_RESOLVE_IMAGE_INFO_2, &modes, samples.handle, kGeneral, resolved.handle, kGeneral, 1, &region};
  run([&](VkCommandBuffer commands) { vkCmdResolveImage2(commands, &info); });
  CHECK(read<float>(resolved, VK_IMAGE_ASPECT_DEPTH_BIT) == std::vector{0.5F});
  CHECK(read<uint8_t>(resolved, VK_IMAGE_ASPECT_STENCIL_BIT) == std::vector<uint8_t>{9});
}

TEST_CASE_FIXTURE(Gpu, "a sliced view of a 3D image stores to its own slices") {
  const VkImageViewSlicedCreateInfoEXT slices{VK_STRUCTURE_TYPE_IMAGE_VIEW_SLICED_CREATE_INFO_EXT, nullptr, 1, 2};
  const Image volume = image(VK_FORMAT_R32_UINT, 1, 1, {.viewChain = &slices, .depth = 4});
  upload(volume, buffer(Words(4)));
  const Layout one = layout({VK_DESCRIPTOR_TYPE_STORAGE_IMAGE});
  VkDescriptorSet set = allocateSet(one);
  write(set, 0, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, VkDescriptorImageInfo{VK_NULL_HANDLE, volume.view, kGeneral});
  runCompute(computePipeline(one, R"(
    layout(local_size_z = 4) in;
    layout(binding = 0, r32ui) uniform uimage3D volume;
    void main() { imageStore(volume, ivec3(gl_LocalInvocationID), uvec4(10 * imageSize(volume).z + gl_LocalInvocationID.z)); })"),
             one, set);
  CHECK(read(volume) == Words{0, 20, 21, 0});
}

TEST_CASE("a view of one layer serves as an array too, and an array of one layer as a plain image") {
  Gpu gpu({}, false);
  const Image layers = gpu.image(VK_FORMAT_R32_UINT, 1, 1,
                                 {.layers = 3, .flags = VK_IMAGE_CREATE_ALIAS_SINGLE_LAYER_DESCRIPTOR_BIT_KHR});
  gpu.upload(layers, gpu.buffer(Words{1, 2, 3}));
  const Layout sets = gpu.layout({VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE});
  VkDescriptorSet set = gpu.allocateSet(sets);
  for (const uint32_t binding : {0, 1}) {
    VkImageView view = gpu.make(vkCreateImageView, vkDestroyImageView,
                                {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                 .image = layers.handle,
                                 .viewType = binding == 0 ? VK_IMAGE_VIEW_TYPE_2D : VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                                 .format = VK_FORMAT_R32_UINT,
                                 .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 1 + binding, 1}});
    gpu.write(set, binding, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, VkDescriptorImageInfo{VK_NULL_HANDLE, view, kGeneral});
  }
  gpu.runCompute(gpu.computePipeline(sets, R"(
    layout(binding = 0, r32ui) uniform uimage2DArray array;
    layout(binding = 1, r32ui) uniform uimage2D plain;
    void main() {
      uint beyond = imageLoad(array, ivec3(0, 0, 1)).x;
      imageAtomicAdd(plain, ivec2(0), 1000 * beyond + 100 * imageSize(array).z + 10 * imageLoad(array, ivec3(0)).x);
    })"),
                 sets, set);
  CHECK(gpu.read(layers) == Words{1, 2, 123});

  VkQueueFamilyOptimalImageTransferGranularityPropertiesKHR transfers{
      VK_STRUCTURE_TYPE_QUEUE_FAMILY_OPTIMAL_IMAGE_TRANSFER_GRANULARITY_PROPERTIES_KHR};
  VkQueueFamilyProperties2 family{VK_STRUCTURE_TYPE_QUEUE_FAMILY_PROPERTIES_2, &transfers};
  uint32_t count = 1;
  vkGetPhysicalDeviceQueueFamilyProperties2(gpu.physicalDevice, &count, &family);
  const auto [width, height, depth] = transfers.optimalImageTransferGranularity;
  CHECK(Words{width, height, depth} == Words{1, 1, 1});
}

TEST_CASE("a shader object with independent sets may leave out the layouts of those that it does not use") {
  ShaderObjects gpu({}, false);
  const shader::Spirv words =
      shader::compileGlsl(shader::Stage::Fragment,
                          "#version 460\nlayout(set = 1, binding = 0) buffer B { uint x; };" + paint("x"), "vulkan1.2");
  VkShaderCreateInfoEXT info =
      gpu.infoOf(VK_SHADER_STAGE_FRAGMENT_BIT, VK_SHADER_CODE_TYPE_SPIRV_EXT, std::as_bytes(std::span(words)));
  const VkDescriptorSetLayout second[] = {VK_NULL_HANDLE, gpu.storage.setLayout}, both[] = {second[1], second[1]};
  info.flags = gpu.flags = VK_SHADER_CREATE_INDEPENDENT_SETS_BIT_KHR;
  info.setLayoutCount = 2;
  info.pSetLayouts = second;
  VkShaderEXT fragment = VK_NULL_HANDLE;
  REQUIRE_VK(EXTENSION_FUNCTION(gpu, vkCreateShadersEXT)(gpu.device, 1, &info, nullptr, &fragment));
  gpu.own(EXTENSION_FUNCTION(gpu, vkDestroyShaderEXT), fragment);
  VkShaderEXT vertex = gpu.shaderOf(shader::Stage::Vertex, kCoverViewport);
  VkPipelineLayout whole = gpu.make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                                    {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr,
                                     VK_PIPELINE_LAYOUT_CREATE_INDEPENDENT_SETS_BIT_EXT, 2, both, 1, &kPushConstants});
  const VkDescriptorSet sets[] = {gpu.setOf(gpu.storage, {gpu.buffer({4})}), gpu.setOf(gpu.storage, {gpu.buffer({5})})};
  const Image picture = gpu.image(VK_FORMAT_R32_UINT, 1, 1);
  gpu.run([&](VkCommandBuffer commands) {
    Targets({picture}).begin(commands);
    gpu.setPlainState(commands);
    gpu.bind(commands, VK_SHADER_STAGE_VERTEX_BIT, vertex);
    gpu.bind(commands, VK_SHADER_STAGE_FRAGMENT_BIT, fragment);
    vkCmdBindDescriptorSets(commands, kGraphics, whole, 0, 2, sets, 0, nullptr);
    vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdEndRendering(commands);
  });
  CHECK(gpu.read(picture) == Words{5});
}

}  // namespace
}  // namespace lanewise::test
