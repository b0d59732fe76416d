// What the driver cannot do ends in an error code and a message, and leaves the device usable.
#include <algorithm>

#include "tests/vulkan/fixture/drawing.h"

namespace lanewise::test {
namespace {

struct Refusals : Gpu {
  /// The validation layer may object too, but only the driver's own message is looked for.
  void checkRefused(const VkPipelineShaderStageCreateInfo& shader, const std::string& naming) {
    const VkComputePipelineCreateInfo info{VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, nullptr, 0, shader,
                                           empty.handle};
    VkPipeline pipeline = VK_NULL_HANDLE;
    CHECK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline) == VK_ERROR_UNKNOWN);
    CHECK(pipeline == VK_NULL_HANDLE);
    CHECK(std::ranges::any_of(takeMessages(), [&](const std::string& message) { return message.starts_with(naming); }));
    computePipeline(empty, "void main() {}");
  }

  VkPipelineShaderStageCreateInfo assembled(const std::string& body) {
    return stage(shader::Stage::Compute, shader::assemble(R"(
      OpCapability Shader
      OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %main "main"
      OpExecutionMode %main LocalSize 1 1 1
      %void = OpTypeVoid  %action = OpTypeFunction %void  %uint = OpTypeInt 32 0  %three = OpConstant %uint 3
      %main = OpFunction %void None %action  %start = OpLabel )" +
                                                          body + " OpReturn OpFunctionEnd"));
  }

  Layout empty = layout();
};

TEST_CASE_FIXTURE(Refusals, "a malformed or unsupported module is refused with the name of the instruction") {
  checkRefused(assembled("%sum = OpFAdd %uint %three %three"), "OpFAdd");
  checkRefused(assembled("%ray = OpReportIntersectionKHR %uint %three %three"), "OpReportIntersection");
}

TEST_CASE_FIXTURE(Refusals, "a shader is refused if it uses a binding that its layout lacks") {
  checkRefused(stage(shader::Stage::Compute, "layout(binding = 3) buffer B { uint word; }; void main() { word = 1; }"),
               "the shader uses set 0, binding 3");
}

TEST_CASE("a program that goes on to bind the null pipeline of a refusal draws and dispatches nothing") {
  Gpu gpu({}, false);
  const Layout one = gpu.layout({kStorage});
  const Buffer runs = gpu.buffer({0});
  VkDescriptorSet set = gpu.setOf(one, {runs});
  const std::string counts = "layout(binding = 0) buffer B { uint runs; }; void main() { atomicAdd(runs, 1); }";
  const auto withAndWithout = [&](VkCommandBuffer commands, VkPipelineBindPoint point, VkPipeline real, auto work) {
    vkCmdBindDescriptorSets(commands, point, one.handle, 0, 1, &set, 0, nullptr);
    for (VkPipeline pipeline : {real, VkPipeline{}}) {
      vkCmdBindPipeline(commands, point, pipeline);
      work();
    }
  };
  gpu.run([&](VkCommandBuffer commands) {
    withAndWithout(commands, kCompute, gpu.computePipeline(one, counts), [&] { vkCmdDispatch(commands, 1, 1, 1); });
  });
  const Targets pixel({gpu.image(VK_FORMAT_R32_UINT, 1, 1)});
  VkPipeline drawing = graphicsPipeline(gpu, one, pixel, {.fragmentShader = counts});
  draw(gpu, pixel, drawing, [&](VkCommandBuffer commands) {
    withAndWithout(commands, kGraphics, drawing, [&] { vkCmdDraw(commands, 3, 1, 0, 0); });
  });
  CHECK(runs.values() == Words{2});
}

TEST_CASE_FIXTURE(Gpu, "a device is refused if it asks for a missing feature") {
  const VkPhysicalDeviceFeatures features{.sparseBinding = VK_TRUE};
  VkDevice second = VK_NULL_HANDLE;
  CHECK(createPlainDevice(second, &features) == VK_ERROR_FEATURE_NOT_PRESENT);
  CHECK(takeMessages().at(0) == "the feature sparseBinding is not supported");
}

}  // namespace
}  // namespace lanewise::test
