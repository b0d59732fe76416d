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

TEST_CASE("a compressed texture shows its latest upload, whether or not it is kept decoded") {
  std::vector<VkDeviceSize> sizes;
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

    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(gpu.device, image.handle, &needs);
    sizes.push_back(needs.size);
  }
  CHECK(sizes[0] < sizes[1]);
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

}  // namespace
}  // namespace lanewise::test
