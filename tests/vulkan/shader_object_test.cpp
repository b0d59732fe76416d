// Shader objects: drawing with them, beside pipelines, and their binaries.
#include "tests/vulkan/fixture/shader_objects.h"

namespace lanewise::test {
namespace {

TEST_CASE_FIXTURE(ShaderObjects, "a draw uses the shaders that are bound, or a pipeline that was bound later") {
  const Image picture = image(VK_FORMAT_R32_UINT, 4, 1);
  const Targets targets({picture});
  VkShaderEXT cover = shaderOf(shader::Stage::Vertex, kCoverViewport);
  VkPipeline pipeline = graphicsPipeline(*this, storage, targets, {.fragmentShader = paint("7")});
  // The second round's shaders may get the addresses of the first's.
  for (const uint32_t first : {10, 20}) {
    VkShaderEXT one = createShader(shader::Stage::Fragment, paint(std::to_string(first)));
    VkShaderEXT other = createShader(shader::Stage::Fragment, paint(std::to_string(first + 1)));
    run([&](VkCommandBuffer commands) {
      targets.begin(commands);
      for (int32_t x = 0; VkShaderEXT fragment : {one, other, VkShaderEXT{}, one}) {
        if (fragment == VK_NULL_HANDLE) {
          vkCmdBindPipeline(commands, kGraphics, pipeline);
        } else {
          setPlainState(commands);
          bind(commands, VK_SHADER_STAGE_VERTEX_BIT, cover);
          bind(commands, VK_SHADER_STAGE_FRAGMENT_BIT, fragment);
        }
        setViewportAndScissor(commands, {{x++, 0}, {1, 1}});
        vkCmdDraw(commands, 3, 1, 0, 0);
      }
      vkCmdEndRendering(commands);
    });
    CHECK(read(picture) == Words{first, first + 1, 7, first});
    for (VkShaderEXT each : {one, other}) CALL_EXTENSION(vkDestroyShaderEXT, device, each, nullptr);
  }
}

TEST_CASE_FIXTURE(ShaderObjects, "a shader is made again from its binary, with its constants, unless that is damaged") {
  const uint32_t factor = 6;
  const VkSpecializationMapEntry entry{0, 0, sizeof factor};
  const VkSpecializationInfo six{1, &entry, sizeof factor, &factor};
  constants = &six;
  VkShaderEXT original = shaderOf(shader::Stage::Compute, R"(
    layout(constant_id = 0) const uint factor = 1;
    layout(binding = 0) buffer B { uint x; };
    void main() { x *= factor; })");
  constants = nullptr;
  size_t size = 0;
  REQUIRE_VK(CALL_EXTENSION(vkGetShaderBinaryDataEXT, device, original, &size, nullptr));
  std::vector<std::byte> binary(size);
  size_t tooSmall = size - 1;
  CHECK(CALL_EXTENSION(vkGetShaderBinaryDataEXT, device, original, &tooSmall, binary.data()) == VK_INCOMPLETE);
  CHECK(tooSmall == 0);
  REQUIRE_VK(CALL_EXTENSION(vkGetShaderBinaryDataEXT, device, original, &size, binary.data()));

  VkShaderEXT copy = VK_NULL_HANDLE;
  const auto recreate = [&](size_t bytes) {
    const VkShaderCreateInfoEXT info =
        infoOf(VK_SHADER_STAGE_COMPUTE_BIT, VK_SHADER_CODE_TYPE_BINARY_EXT, std::span(binary).first(bytes));
    return CALL_EXTENSION(vkCreateShadersEXT, device, 1, &info, nullptr, &copy);
  };
  for (const size_t bytes : {size_t{3}, size - 4}) CHECK(recreate(bytes) == VK_INCOMPATIBLE_SHADER_BINARY_EXT);
  REQUIRE_VK(recreate(size));
  own(EXTENSION_FUNCTION(*this, vkDestroyShaderEXT), copy);
  const Buffer data = buffer(Words{7});
  VkDescriptorSet set = setOf(storage, {data});
  run([&](VkCommandBuffer commands) {
    bind(commands, VK_SHADER_STAGE_COMPUTE_BIT, copy);
    vkCmdBindDescriptorSets(commands, kCompute, storage.handle, 0, 1, &set, 0, nullptr);
    vkCmdDispatch(commands, 1, 1, 1);
  });
  CHECK(data.values() == Words{42});
}

}  // namespace
}  // namespace lanewise::test
