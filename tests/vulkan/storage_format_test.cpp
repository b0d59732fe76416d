// A storage view is accessed in its own format, whatever the shader declares.
#include "tests/vulkan/fixture/drawing.h"

namespace lanewise::test {
namespace {

constexpr VkDescriptorType kImage = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
constexpr VkDescriptorType kTexels = VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
constexpr VkFormat kRgba = VK_FORMAT_R8G8B8A8_UNORM;
constexpr VkFormat kBgra = VK_FORMAT_B8G8R8A8_UNORM;

/// Vulkan wants the formats to match, so the validation layer is off.
struct Storage : Gpu {
  explicit Storage(const char* checks = "0") : Gpu({{"LANEWISE_CHECK", checks}}, false) {}

  /// Binding 0 is `results`, and binding 1 has the views.
  VkDescriptorSet setWith(const Layout& sets, const std::vector<Image>& images) {
    VkDescriptorSet set = setOf(sets, {results});
    for (uint32_t i = 0; i < images.size(); ++i) {
      const VkDescriptorImageInfo info{VK_NULL_HANDLE, images[i].view, kGeneral};
      const VkWriteDescriptorSet update{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set, 1, i, 1, kImage, &info};
      vkUpdateDescriptorSets(device, 1, &update, 0, nullptr);
    }
    return set;
  }

  Image texelOf(VkFormat format, uint32_t bits) {
    const Image made = image(format, 1, 1);
    upload(made, buffer({bits}));
    return made;
  }

  /// Runs a shader on a view of the first 8 of 16 bytes, and gives all 16.
  Words runOnTexels(VkFormat format, const std::string& glsl) {
    const Buffer texels = buffer({0x04030201, 0x08070605, 7, 7});
    VkBufferView view = make(vkCreateBufferView, vkDestroyBufferView,
                             {VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, nullptr, 0, texels.handle, format, 0, 8});
    const Layout sets = layout({kStorage, kTexels});
    VkDescriptorSet set = setOf(sets, {results});
    const VkWriteDescriptorSet update{
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set, 1, 0, 1, kTexels, nullptr, nullptr, &view};
    vkUpdateDescriptorSets(device, 1, &update, 0, nullptr);
    runCompute(computePipeline(sets, "layout(binding = 0) buffer R { uint results[]; };" + glsl), sets, set);
    return texels.values();
  }

  Buffer results = buffer(Words(4));
};

const std::string kSwapTexel = R"(
  layout(binding = 0) buffer R { uint results[]; };
  layout(binding = 1, rgba8) uniform image2D picture;
  void main() {
    results[0] = packUnorm4x8(imageLoad(picture, ivec2(0)));
    imageStore(picture, ivec2(0), unpackUnorm4x8(0x44332211));
  })";

TEST_CASE_FIXTURE(Storage, "one pipeline reads and writes each storage image in the format of its view") {
  struct Case {
    VkFormat format;
    uint32_t loaded;
    uint32_t stored;
  };
  const Layout sets = layout({kStorage, kImage});
  VkPipeline pipeline = computePipeline(sets, kSwapTexel);
  for (const Case& given : {Case{kRgba, 0xDDCCBBAA, 0x44332211}, Case{kBgra, 0xDDAABBCC, 0x44112233},
                            Case{VK_FORMAT_R8G8_UNORM, 0xFF00BBAA, 0x2211}, Case{kRgba, 0xDDCCBBAA, 0x44332211}}) {
    const Image picture = texelOf(given.format, 0xDDCCBBAA);
    runCompute(pipeline, sets, setWith(sets, {picture}));
    CHECK(results.values()[0] == given.loaded);
    CHECK(read(picture)[0] == given.stored);
  }
}

TEST_CASE_FIXTURE(Storage, "a fragment shader writes a storage image in the format of its view") {
  const Layout sets = layout({kStorage, kImage});
  const Image picture = texelOf(kBgra, 0);
  const Targets pixel({image(VK_FORMAT_R32_UINT, 1, 1)});
  VkDescriptorSet set = setWith(sets, {picture});
  draw(*this, pixel, graphicsPipeline(*this, sets, pixel, {.fragmentShader = kSwapTexel}),
       [&](VkCommandBuffer commands) {
         vkCmdBindDescriptorSets(commands, kGraphics, sets.handle, 0, 1, &set, 0, nullptr);
         vkCmdDraw(commands, 3, 1, 0, 0);
       });
  CHECK(read(picture)[0] == 0x44112233);
}

TEST_CASE_FIXTURE(Storage, "each lane may index a storage view of another format, in a short array or a long one") {
  for (const uint32_t length : {4, 100}) {
    const Layout sets = layout({{0, kStorage, 1, VK_SHADER_STAGE_ALL}, {1, kImage, length, VK_SHADER_STAGE_ALL}}, 0);
    VkPipeline pipeline = computePipeline(sets, R"(
      #extension GL_EXT_nonuniform_qualifier : require
      layout(local_size_x = 4) in;
      layout(binding = 0) buffer R { uint results[]; };
      layout(binding = 1, rgba8) uniform image2D pictures[];
      void main() {
        uint i = gl_LocalInvocationIndex;
        results[i] = packUnorm4x8(imageLoad(pictures[nonuniformEXT(i)], ivec2(0)));
        imageStore(pictures[nonuniformEXT(i)], ivec2(0), unpackUnorm4x8(0x44332211));
      })");
    for (const uint32_t swapped : {0b0000, 0b0110, 0b1111}) {
      std::vector<Image> images(4);
      for (uint32_t i = 0; i < 4; ++i) images[i] = texelOf(swapped >> i & 1 ? kBgra : kRgba, 0xDDCCBBAA);
      runCompute(pipeline, sets, setWith(sets, images));
      for (uint32_t i = 0; i < 4; ++i) {
        CHECK(results.values()[i] == (swapped >> i & 1 ? 0xDDAABBCC : 0xDDCCBBAA));
        CHECK(read(images[i])[0] == (swapped >> i & 1 ? 0x44112233 : 0x44332211));
      }
    }
  }
}

TEST_CASE_FIXTURE(Storage, "a storage texel buffer has the texels of its view, and nothing past them is touched") {
  CHECK(runOnTexels(VK_FORMAT_R16_UINT, R"(
    layout(binding = 1, rgba32ui) uniform uimageBuffer texels;
    void main() {
      results[0] = imageLoad(texels, 1).x;
      for (int i = 2; i < 8; ++i) imageStore(texels, i, uvec4(i));
    })") == Words{0x04030201, 0x00030002, 7, 7});
  CHECK(results.values()[0] == 0x0403);
  CHECK(runOnTexels(VK_FORMAT_R32G32_UINT, R"(
    layout(binding = 1, r8ui) uniform uimageBuffer texels;
    void main() { for (int i = 0; i < 8; ++i) imageStore(texels, i, uvec4(9, 10, 11, 12)); })") == Words{9, 10, 7, 7});
}

TEST_CASE_FIXTURE(Storage, "an atomic works on a texel of its own size, and leaves any other alone") {
  const std::string adds = R"(
    layout(binding = 1, r32ui) uniform uimageBuffer texels;
    void main() { results[0] = imageAtomicAdd(texels, 1, 1u); })";
  CHECK(runOnTexels(VK_FORMAT_R32_SINT, adds) == Words{0x04030201, 0x08070606, 7, 7});
  CHECK(results.values()[0] == 0x08070605);
  CHECK(runOnTexels(VK_FORMAT_R16_UINT, adds) == Words{0x04030201, 0x08070605, 7, 7});
  CHECK(results.values()[0] == 0);
}

TEST_CASE_FIXTURE(Storage, "a 64-bit integer is stored as its bits in a texel of two words") {
  const Image pair = image(VK_FORMAT_R32G32_UINT, 1, 1);
  const Layout sets = layout({kStorage, kImage});
  runCompute(computePipeline(sets, R"(
    #extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
    #extension GL_EXT_shader_image_int64 : require
    layout(binding = 1, r64ui) uniform u64image2D picture;
    void main() { imageStore(picture, ivec2(0), u64vec4(0x1122334455667788ul)); })"),
             sets, setWith(sets, {pair}));
  CHECK(read<uint64_t>(pair) == std::vector<uint64_t>{0x1122334455667788});
}

TEST_CASE("checking mode reports a storage view of another format than the shader declares") {
  Storage gpu("1");
  const Layout sets = gpu.layout({kStorage, kImage});
  VkPipeline pipeline = gpu.computePipeline(sets, kSwapTexel);
  for (const Image& fine : {gpu.texelOf(kRgba, 0), Image{}}) gpu.runCompute(pipeline, sets, gpu.setWith(sets, {fine}));
  CHECK(gpu.takeMessages().empty());
  gpu.runCompute(pipeline, sets, gpu.setWith(sets, {gpu.texelOf(kBgra, 0)}));
  const std::vector<std::string> reports = gpu.takeMessages();
  CHECK(reports.size() == 2);
  for (const std::string& report : reports) {
    CHECK(report.find("format mismatch: the shader declares R8G8B8A8_UNORM (VkFormat 37), but the view in binding 1 of "
                      "set 0 has VkFormat 44") != std::string::npos);
  }
}

}  // namespace
}  // namespace lanewise::test
