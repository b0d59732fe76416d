#include "tests/vulkan/fixture/gpu.h"

namespace lanewise::test {
namespace {

constexpr VkDescriptorType kCombined = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;

/// The 8-bit colours at the texel centres of a 4 by 4 view, row by row.
Words colorsOf(Gpu& gpu, VkImageView view, const void* samplerChain = nullptr) {
  constexpr VkSamplerAddressMode kClamp = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
  VkSampler sampler = gpu.make(vkCreateSampler, vkDestroySampler,
                               {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                .pNext = samplerChain,
                                .addressModeU = kClamp,
                                .addressModeV = kClamp,
                                .addressModeW = kClamp});
  const Layout layout = gpu.layout(
      {{0, kStorage, 1, VK_SHADER_STAGE_COMPUTE_BIT}, {1, kCombined, 1, VK_SHADER_STAGE_COMPUTE_BIT, &sampler}}, 0);
  VkPipeline pipeline = gpu.computePipeline(layout, R"(
    layout(local_size_x = 4, local_size_y = 4) in;
    layout(binding = 0) buffer Colors { uint colors[]; };
    layout(binding = 1) uniform sampler2D picture;
    void main() {
      colors[gl_LocalInvocationIndex] = packUnorm4x8(textureLod(picture, (gl_LocalInvocationID.xy + 0.5) / 4, 0));
    })");
  const Buffer colors = gpu.buffer(Words(16));
  VkDescriptorSet set = gpu.setOf(layout, {colors});
  gpu.write(set, 1, kCombined, VkDescriptorImageInfo{VK_NULL_HANDLE, view, kGeneral});
  gpu.runCompute(pipeline, layout, set);
  return colors.values();
}

TEST_CASE("a sample under a branch reads nothing for the coordinates of lanes that did not take it") {
  Gpu gpu;
  VkSampler sampler = gpu.make(vkCreateSampler, vkDestroySampler,
                               {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                .magFilter = VK_FILTER_LINEAR,
                                .minFilter = VK_FILTER_LINEAR,
                                .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER,
                                .addressModeV = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER});
  const Layout layout = gpu.layout(
      {{0, kStorage, 1, VK_SHADER_STAGE_COMPUTE_BIT}, {1, kCombined, 1, VK_SHADER_STAGE_COMPUTE_BIT, &sampler}}, 0);
  VkPipeline pipeline = gpu.computePipeline(layout, R"(
    layout(local_size_x = 8) in;
    layout(binding = 0) buffer Words { uint words[]; };
    layout(binding = 1) uniform sampler2D picture;
    void main() {
      uint i = gl_LocalInvocationIndex;
      if (words[i] == 0) words[i] = packUnorm4x8(textureLod(picture, vec2(0.5, 0.5 + words[i]), 0));
    })");
  const Image image = gpu.image(VK_FORMAT_R8G8B8A8_UNORM, 256, 256);
  gpu.upload(image, gpu.buffer(Words(size_t{256} * 256, 0x01020304)));
  const Buffer words = gpu.buffer(Words{0, 100, 0, 1000, 0, 3000, 0, 7000});
  VkDescriptorSet set = gpu.setOf(layout, {words});
  gpu.write(set, 1, kCombined, VkDescriptorImageInfo{VK_NULL_HANDLE, image.view, kGeneral});
  gpu.runCompute(pipeline, layout, set);
  CHECK(words.values() == Words{0x01020304, 100, 0x01020304, 1000, 0x01020304, 3000, 0x01020304, 7000});
}

TEST_CASE("a compressed texture shows its latest upload, with or without the cache") {
  for (const char* decodes : {"0", "1"}) {
    Gpu gpu({std::pair("LANEWISE_DECODE_TEXTURES", decodes)});
    const Image image = gpu.image(VK_FORMAT_BC1_RGB_UNORM_BLOCK, 4, 4);
    gpu.upload(image, gpu.buffer(Words{0xFFFF, 0}));
    CHECK(colorsOf(gpu, image.view) == Words(16, 0xFFFFFFFF));
    // Blue and red, in the order that makes index 3 black. Texels 1 and 15 have the indices 1 and 3.
    gpu.upload(image, gpu.buffer(Words{0xF800001F, 0xC0000004}));
    Words expected(16, 0xFFFF0000);
    expected[1] = 0xFF0000FF;
    expected[15] = 0xFF000000;
    CHECK(colorsOf(gpu, image.view) == expected);
  }
}

VkImageView viewOf(Gpu& gpu, const Image& image, VkFormat format, VkImageUsageFlags usage) {
  const VkImageViewUsageCreateInfo limit{VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO, nullptr, usage};
  return gpu.make(vkCreateImageView, vkDestroyImageView,
                  {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                   .pNext = &limit,
                   .image = image.handle,
                   .viewType = VK_IMAGE_VIEW_TYPE_2D,
                   .format = format,
                   .subresourceRange = {image.aspects, 0, 1, 0, 1}});
}

/// A 4 by 4 image of one BC1 block, which is bound to the start of `memory`.
Image blockIn(Gpu& gpu, VkDeviceMemory memory, VkImageCreateFlags flags, VkImageTiling tiling) {
  Image made{.info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                      .flags = flags,
                      .imageType = VK_IMAGE_TYPE_2D,
                      .format = VK_FORMAT_BC1_RGB_UNORM_BLOCK,
                      .extent = {4, 4, 1},
                      .mipLevels = 1,
                      .arrayLayers = 1,
                      .samples = VK_SAMPLE_COUNT_1_BIT,
                      .tiling = tiling,
                      .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT},
             .aspects = VK_IMAGE_ASPECT_COLOR_BIT};
  if ((flags & VK_IMAGE_CREATE_EXTENDED_USAGE_BIT) != 0) made.info.usage |= VK_IMAGE_USAGE_STORAGE_BIT;
  made.handle = gpu.make(vkCreateImage, vkDestroyImage, made.info);
  REQUIRE_VK(vkBindImageMemory(gpu.device, made.handle, memory, 0));
  const VkImageMemoryBarrier toGeneral{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                       .newLayout = kGeneral,
                                       .image = made.handle,
                                       .subresourceRange = {made.aspects, 0, 1, 0, 1}};
  gpu.run([&](VkCommandBuffer commands) {
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0,
                         nullptr, 0, nullptr, 1, &toGeneral);
  });
  made.view = viewOf(gpu, made, made.info.format, VK_IMAGE_USAGE_SAMPLED_BIT);
  return made;
}

TEST_CASE_FIXTURE(Gpu, "a compressed texture shows what the host, an alias or its memory's next owner wrote") {
  const Words white(16, 0xFFFFFFFF);
  const Words blue(16, 0xFFFF0000);
  VkDeviceMemory memory = allocate(4096);
  SUBCASE("the host") {
    const Image linear = blockIn(*this, memory, 0, VK_IMAGE_TILING_LINEAR);
    void* mapped = nullptr;
    REQUIRE_VK(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &mapped));
    *static_cast<uint64_t*>(mapped) = 0xFFFF;
    CHECK(colorsOf(*this, linear.view) == white);
    *static_cast<uint64_t*>(mapped) = 0x001F;
    CHECK(colorsOf(*this, linear.view) == blue);
  }
  SUBCASE("an alias") {
    const Image first = blockIn(*this, memory, VK_IMAGE_CREATE_ALIAS_BIT, VK_IMAGE_TILING_OPTIMAL);
    const Image second = blockIn(*this, memory, VK_IMAGE_CREATE_ALIAS_BIT, VK_IMAGE_TILING_OPTIMAL);
    upload(first, buffer(Words{0xFFFF, 0}));
    CHECK(colorsOf(*this, second.view) == white);
    upload(first, buffer(Words{0x001F, 0}));
    CHECK(colorsOf(*this, second.view) == blue);
  }
  SUBCASE("the next owner") {
    for (const uint32_t color : {0xFFFF, 0x001F}) {
      const Image owner = blockIn(*this, memory, 0, VK_IMAGE_TILING_OPTIMAL);
      upload(owner, buffer(Words{color, 0}));
      CHECK(colorsOf(*this, owner.view) == (color == 0xFFFF ? white : blue));
    }
  }
}

TEST_CASE_FIXTURE(Gpu, "a compressed texture shows what a shader wrote through a block-texel view before a barrier") {
  const Image texture = blockIn(*this, allocate(4096),
                                VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | VK_IMAGE_CREATE_EXTENDED_USAGE_BIT |
                                    VK_IMAGE_CREATE_BLOCK_TEXEL_VIEW_COMPATIBLE_BIT,
                                VK_IMAGE_TILING_OPTIMAL);
  const Layout bindings = layout({kStorage, kCombined, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE});
  // Even steps write the block, and odd ones read it.
  VkPipeline pipeline = computePipeline(bindings, R"(
    layout(binding = 0) buffer Colors { uint step, colors[3]; };
    layout(binding = 1) uniform sampler2D picture;
    layout(binding = 2, rg32ui) uniform uimage2D blocks;
    void main() {
      if (step % 2 == 0) imageStore(blocks, ivec2(0), uvec4(uint[](0xF800, 0x07E0, 0x001F)[step / 2], 0, 0, 0));
      else colors[step / 2] = packUnorm4x8(texelFetch(picture, ivec2(1), 0));
      ++step;
    })");
  const Buffer colors = buffer(Words(4));
  VkDescriptorSet set = setOf(bindings, {colors});
  VkSampler sampler = make(vkCreateSampler, vkDestroySampler, {VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO});
  VkImageView blocks = viewOf(*this, texture, VK_FORMAT_R32G32_UINT, VK_IMAGE_USAGE_STORAGE_BIT);
  write(set, 1, kCombined, VkDescriptorImageInfo{sampler, texture.view, kGeneral});
  write(set, 2, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, VkDescriptorImageInfo{VK_NULL_HANDLE, blocks, kGeneral});
  run([&](VkCommandBuffer commands) {
    bindWithSet(commands, kCompute, pipeline, bindings, set);
    for (int step = 0; step < 6; ++step) {
      vkCmdDispatch(commands, 1, 1, 1);
      barrier(commands);
    }
  });
  CHECK(colors.values() == Words{6, 0xFF0000FF, 0xFF00FF00, 0xFFFF0000});
}

TEST_CASE_FIXTURE(
    Gpu, "the planes of a video image are uploaded singly and sampled together, through the conversion's swizzle") {
  constexpr VkFormat kFormat = VK_FORMAT_G8_B8R8_2PLANE_420_UNORM;
  const VkSamplerYcbcrConversionInfo conversion{
      VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_INFO, nullptr,
      make(vkCreateSamplerYcbcrConversion, vkDestroySamplerYcbcrConversion,
           {.sType = VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_CREATE_INFO,
            .format = kFormat,
            .components = {.r = VK_COMPONENT_SWIZZLE_B, .b = VK_COMPONENT_SWIZZLE_R},
            .xChromaOffset = VK_CHROMA_LOCATION_MIDPOINT,
            .yChromaOffset = VK_CHROMA_LOCATION_MIDPOINT})};
  const Image video = image(kFormat, 4, 4, {.viewChain = &conversion});
  const Buffer bytes = buffer(Words{0x03020100, 0x07060504, 0x0B0A0908, 0x0F0E0D0C, 0x51415040, 0x53435242});
  const std::vector<VkBufferImageCopy> planes{{0, 0, 0, {VK_IMAGE_ASPECT_PLANE_0_BIT, 0, 0, 1}, {}, {4, 4, 1}},
                                              {16, 0, 0, {VK_IMAGE_ASPECT_PLANE_1_BIT, 0, 0, 1}, {}, {2, 2, 1}}};
  run([&](VkCommandBuffer commands) {
    vkCmdCopyBufferToImage(commands, bytes.handle, video.handle, kGeneral, countOf(planes), planes.data());
  });
  const Words colors = colorsOf(*this, video.view, &conversion);
  for (uint32_t i = 0; i < colors.size(); ++i) {
    const uint32_t chroma = i / 8 * 2 + i % 4 / 2;
    CHECK(colors[i] == (0xFF500040 + chroma * 0x10001 + (i << 8)));
  }
}

TEST_CASE_FIXTURE(Gpu, "R4G4, whose halves Zink swaps, is offered with linear tiling only") {
  VkFormatProperties features;
  vkGetPhysicalDeviceFormatProperties(physicalDevice, VK_FORMAT_R4G4_UNORM_PACK8, &features);
  CHECK(features.optimalTilingFeatures == 0);
  CHECK((features.linearTilingFeatures & VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT) != 0);
  const auto ask = [&](VkImageTiling tiling) {
    VkImageFormatProperties limits;
    return vkGetPhysicalDeviceImageFormatProperties(physicalDevice, VK_FORMAT_R4G4_UNORM_PACK8, VK_IMAGE_TYPE_2D,
                                                    tiling, VK_IMAGE_USAGE_SAMPLED_BIT, 0, &limits);
  };
  CHECK(ask(VK_IMAGE_TILING_OPTIMAL) == VK_ERROR_FORMAT_NOT_SUPPORTED);
  CHECK(ask(VK_IMAGE_TILING_LINEAR) == VK_SUCCESS);
}

}  // namespace
}  // namespace lanewise::test
