// What the driver cannot do ends in an error code and a message, and leaves the device usable.
#include <algorithm>
#include <tuple>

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

TEST_CASE("binding the null pipeline of a refusal loses the device, so that no wait is endless") {
  for (const VkPipelineBindPoint point : {kCompute, kGraphics}) {
    Gpu gpu({}, false);
    VkFence done = gpu.fence();
    gpu.submit(gpu.record([&](VkCommandBuffer commands) { vkCmdBindPipeline(commands, point, VK_NULL_HANDLE); }), done);
    CHECK(vkWaitForFences(gpu.device, 1, &done, VK_TRUE, UINT64_MAX) == VK_ERROR_DEVICE_LOST);
    CHECK(gpu.takeMessages().at(0).find("a null pipeline is bound") != std::string::npos);
  }
}

/// Each of the arrays takes 16 MiB an invocation. `total` is the first element of the last one.
std::string withArrays(int count, const std::string& use) {
  std::string text = "layout(push_constant) uniform P { uint i; }; void main() { uint total = 7;";
  for (int k = 0; k < count; ++k) text += "{ uint a[1 << 22]; a[i] = total; total = a[i / 2]; }";
  return text + use + "}";
}

TEST_CASE_FIXTURE(Refusals, "a shader whose private arrays cannot fit is refused when its pipeline is created") {
  checkRefused(stage(shader::Stage::Compute, "layout(binding = 0, r32ui) uniform uimage2D picture;" +
                                                 withArrays(9, "imageStore(picture, ivec2(0), uvec4(total));")),
               "the private arrays of compute shader");
  const Targets pixel({image(VK_FORMAT_R32_UINT, 1, 1)});
  const PipelineState state{.fragmentShader = "layout(location = 0) out uint color;" + withArrays(9, "color = total;"),
                            .result = VK_ERROR_UNKNOWN};
  CHECK(graphicsPipeline(*this, empty, pixel, state) == VK_NULL_HANDLE);
  CHECK(takeMessages().at(0).starts_with("the private arrays of fragment shader"));
}

TEST_CASE("a shader whose private arrays fit only a narrow batch draws") {
  Gpu gpu({{"LANEWISE_WIDTH", "64"}, {"LANEWISE_THREADS", "1"}});
  const Layout empty = gpu.layout();
  const Image target = gpu.image(VK_FORMAT_R32_UINT, 1, 1);
  const Targets pixel({target});
  VkPipeline pipeline = graphicsPipeline(
      gpu, empty, pixel, {.fragmentShader = "layout(location = 0) out uint color;" + withArrays(2, "color = total;")});
  draw(gpu, pixel, pipeline, [&](VkCommandBuffer commands) {
    const uint32_t zero = 0;
    vkCmdPushConstants(commands, empty.handle, VK_SHADER_STAGE_ALL, 0, sizeof zero, &zero);
    vkCmdDraw(commands, 3, 1, 0, 0);
  });
  CHECK(gpu.read(target) == Words{7});
}

TEST_CASE_FIXTURE(Gpu, "a device is refused if it asks for a missing feature") {
  const VkPhysicalDeviceFeatures features{.sparseBinding = VK_TRUE};
  VkDevice second = VK_NULL_HANDLE;
  CHECK(createPlainDevice(second, &features) == VK_ERROR_FEATURE_NOT_PRESENT);
  CHECK(takeMessages().at(0) == "the feature sparseBinding is not supported");
}

/// Misuse, which the validation layer would keep from the driver.
struct Misuse : Gpu {
  Misuse() : Gpu({}, false) {}

  void checkSays(const std::string& message) { CHECK(takeMessages() == std::vector{message}); }

  void checkRecordingFails(const Recorder& recorder, VkResult result, const std::string& message) {
    VkCommandBuffer commands = record([](VkCommandBuffer) {});
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    REQUIRE_VK(vkBeginCommandBuffer(commands, &begin));
    recorder(commands);
    CHECK(vkEndCommandBuffer(commands) == result);
    checkSays(message);
  }

  /// Every argument after the first is zero.
  template <typename Result, typename Handle, typename... Rest>
  void checkLacksFeature(Result (*command)(Handle, Rest...), const std::string& name) {
    const std::string message = name + " needs a feature that is missing";
    if constexpr (std::is_same_v<Handle, VkCommandBuffer>) {
      checkRecordingFails([&](VkCommandBuffer commands) { command(commands, Rest{}...); }, VK_ERROR_FEATURE_NOT_PRESENT,
                          message);
    } else {
      const Result expected = std::is_same_v<Result, VkResult> ? Result(VK_ERROR_FEATURE_NOT_PRESENT) : Result{};
      CHECK(command(std::get<Handle>(std::tuple(device, queue)), Rest{}...) == expected);
      checkSays(message);
    }
  }

  void checkPassFails(VkSampleCountFlagBits samples, bool hasMemory, const std::string& message) {
    Image target = image(VK_FORMAT_R8G8B8A8_UNORM, 4, 4);
    target.info.samples = samples;
    target.handle = make(vkCreateImage, vkDestroyImage, target.info);
    if (hasMemory) REQUIRE_VK(vkBindImageMemory(device, target.handle, allocate(1 << 20), 0));
    target.view = wholeView(target);
    checkRecordingFails(
        [&](VkCommandBuffer commands) {
          Targets({target}).begin(commands);
          vkCmdEndRendering(commands);
        },
        VK_ERROR_UNKNOWN, message);
  }
};

TEST_CASE_FIXTURE(Misuse, "a pass fails its command buffer if an attachment has no memory or too many samples") {
  checkPassFails(VK_SAMPLE_COUNT_1_BIT, false, "an attachment's view was made before its image had memory");
  checkPassFails(VK_SAMPLE_COUNT_16_BIT, true, "an attachment has 16 samples, and the limit is 8");
}

TEST_CASE_FIXTURE(Misuse, "a command of a feature that is not offered fails, and says so") {
#define CHECK_LACKS_FEATURE(name) checkLacksFeature(EXTENSION_FUNCTION(*this, name), #name)
  CHECK_LACKS_FEATURE(vkCmdSetConservativeRasterizationModeEXT);
  CHECK_LACKS_FEATURE(vkCmdSetCoverageModulationModeNV);
  CHECK_LACKS_FEATURE(vkCmdSetCoverageModulationTableEnableNV);
  CHECK_LACKS_FEATURE(vkCmdSetCoverageModulationTableNV);
  CHECK_LACKS_FEATURE(vkCmdSetCoverageReductionModeNV);
  CHECK_LACKS_FEATURE(vkCmdSetCoverageToColorEnableNV);
  CHECK_LACKS_FEATURE(vkCmdSetCoverageToColorLocationNV);
  CHECK_LACKS_FEATURE(vkCmdSetExtraPrimitiveOverestimationSizeEXT);
  CHECK_LACKS_FEATURE(vkCmdSetRepresentativeFragmentTestEnableNV);
  CHECK_LACKS_FEATURE(vkCmdSetShadingRateImageEnableNV);
  CHECK_LACKS_FEATURE(vkCmdSetViewportSwizzleNV);
  CHECK_LACKS_FEATURE(vkCmdSetViewportWScalingEnableNV);
  CHECK_LACKS_FEATURE(vkGetAccelerationStructureOpaqueCaptureDescriptorDataEXT);
  CHECK_LACKS_FEATURE(vkGetBufferOpaqueCaptureDescriptorDataEXT);
  CHECK_LACKS_FEATURE(vkGetImageOpaqueCaptureDescriptorDataEXT);
  CHECK_LACKS_FEATURE(vkGetImageOpaqueCaptureDataEXT);
  CHECK_LACKS_FEATURE(vkGetTensorOpaqueCaptureDataARM);
  CHECK_LACKS_FEATURE(vkGetImageViewOpaqueCaptureDescriptorDataEXT);
  CHECK_LACKS_FEATURE(vkGetSamplerOpaqueCaptureDescriptorDataEXT);
  CHECK_LACKS_FEATURE(vkGetBufferOpaqueCaptureAddress);
  CHECK_LACKS_FEATURE(vkGetDeviceMemoryOpaqueCaptureAddress);
  CHECK_LACKS_FEATURE(vkQueueBindSparse);
#undef CHECK_LACKS_FEATURE
}

TEST_CASE_FIXTURE(Misuse, "no kind of file has memory properties to ask for") {
  VkMemoryFdPropertiesKHR properties{VK_STRUCTURE_TYPE_MEMORY_FD_PROPERTIES_KHR};
  CHECK(EXTENSION_FUNCTION(*this, vkGetMemoryFdPropertiesKHR)(device, VK_EXTERNAL_MEMORY_HANDLE_TYPE_DMA_BUF_BIT_EXT,
                                                              -1, &properties) == VK_ERROR_INVALID_EXTERNAL_HANDLE);
}

}  // namespace
}  // namespace lanewise::test
