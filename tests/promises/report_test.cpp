// Checking mode as a Vulkan program meets it. tests/compiler/checks_test.cpp has what each check finds.
#include "tests/vulkan/fixture/gpu.h"

namespace lanewise::test {
namespace {

/// Listens to validation errors alone, and keeps their IDs.
void listenForIds(Gpu& gpu, std::vector<std::string>& ids) {
  const VkDebugUtilsMessengerCreateInfoEXT info{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
      .pfnUserCallback =
          [](auto, auto, const VkDebugUtilsMessengerCallbackDataEXT* data, void* kept) {
            static_cast<std::vector<std::string>*>(kept)->emplace_back(data->pMessageIdName);
            return VkBool32{VK_FALSE};
          },
      .pUserData = &ids};
  VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
  REQUIRE_VK(EXTENSION_FUNCTION(gpu, vkCreateDebugUtilsMessengerEXT)(gpu.instance, &info, nullptr, &messenger));
  gpu.atEnd([&gpu, messenger] {
    EXTENSION_FUNCTION(gpu, vkDestroyDebugUtilsMessengerEXT)(gpu.instance, messenger, nullptr);
  });
}

TEST_CASE("a load at the address of a destroyed buffer reaches a messenger once, as a validation error") {
  std::vector<std::string> ids;
  Gpu gpu({std::pair("LANEWISE_CHECK", "1")}, false);
  listenForIds(gpu, ids);
  const VkBufferCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = 4, .usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
  VkBuffer doomed = VK_NULL_HANDLE;
  REQUIRE_VK(vkCreateBuffer(gpu.device, &info, nullptr, &doomed));
  REQUIRE_VK(vkBindBufferMemory(gpu.device, doomed, gpu.allocate(info.size), 0));

  const Layout one = gpu.layout({kStorage});
  VkDescriptorSet set = gpu.setOf(one, {gpu.buffer<uint64_t>({gpu.addressOf(doomed), 0})});
  VkPipeline pipeline = gpu.computePipeline(one, R"(
    #extension GL_EXT_buffer_reference : require
    layout(buffer_reference) buffer Far { uint word; };
    layout(binding = 0) buffer B { Far far; uint copy; };
    void main() { copy = far.word; })");
  gpu.runCompute(pipeline, one, set);
  CHECK(gpu.takeMessages().empty());

  vkDestroyBuffer(gpu.device, doomed, nullptr);
  for (int run = 0; run < 2; ++run) gpu.runCompute(pipeline, one, set);
  CHECK(ids == std::vector<std::string>{"lanewise-check"});
  const std::vector<std::string> messages = gpu.takeMessages();
  REQUIRE(messages.size() == 1);
  CHECK_MESSAGE(messages[0].find("is not inside any buffer") != std::string::npos, messages[0]);
}

TEST_CASE("a stage that turns the device's robustness off is no longer excused for a load out of bounds") {
  Gpu gpu({std::pair("LANEWISE_CHECK", "1")}, false);
  const Layout one = gpu.layout({kStorage});
  VkDescriptorSet set = gpu.setOf(one, {gpu.buffer({5, 0})});
  VkPipelineShaderStageCreateInfo stage = gpu.stage(shader::Stage::Compute, R"(
    layout(binding = 0) buffer B { uint words[]; };
    void main() { words[1] = words[words[0]]; })");
  gpu.runCompute(gpu.computePipeline(one, stage), one, set);
  CHECK(gpu.takeMessages().empty());

  const VkPipelineRobustnessCreateInfoEXT off{.sType = VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT,
                                              .storageBuffers = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT,
                                              .uniformBuffers = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT};
  stage.pNext = &off;
  gpu.runCompute(gpu.computePipeline(one, stage), one, set);
  CHECK(gpu.takeMessages().size() == 1);
}

}  // namespace
}  // namespace lanewise::test
