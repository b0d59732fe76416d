// On which thread, and by when, the driver's messages reach the application.
#include <dlfcn.h>
#include <unistd.h>

#include <utility>

#include "tests/vulkan/fixture/gpu.h"

namespace lanewise::test {
namespace {

struct Listener {
  static VkBool32 hear(VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
                       const VkDebugUtilsMessengerCallbackDataEXT* data, void* self) {
    static_cast<Listener*>(self)->threads.push_back(std::this_thread::get_id());
    static_cast<Listener*>(self)->last = data->pMessage;
    return VK_FALSE;
  }

  VkDebugUtilsMessengerCreateInfoEXT info{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
      .pfnUserCallback = hear,
      .pUserData = this};
  std::vector<std::thread::id> threads;
  std::string last;
};

struct Checked : Gpu {
  Checked() : Gpu({{"LANEWISE_CHECK", "1"}}, false) {
    REQUIRE_VK(
        EXTENSION_FUNCTION(*this, vkCreateDebugUtilsMessengerEXT)(instance, &listener.info, nullptr, &messenger));
  }
  ~Checked() {
    stopListening();
    takeMessages();
  }

  void stopListening() {
    EXTENSION_FUNCTION(*this, vkDestroyDebugUtilsMessengerEXT)(instance, std::exchange(messenger, {}), nullptr);
  }

  /// The queue's own thread runs it, since this one calls nothing until it has.
  void failCheckOnTheQueue() {
    const Buffer words = buffer({0, 0});
    const Layout one = layout({kStorage});
    VkPipeline pipeline = computePipeline(
        one, "layout(binding = 0) buffer B { uint words[]; }; shared uint unset; void main() { words[1] = unset; }");
    VkDescriptorSet set = setOf(one, {words});
    submit(record([&](VkCommandBuffer commands) {
      bindWithSet(commands, kCompute, pipeline, one, set);
      vkCmdDispatch(commands, 1, 1, 1);
      vkCmdFillBuffer(commands, words.handle, 0, 4, 1);
    }));
    while (*reinterpret_cast<volatile const uint32_t*>(words.bytes.data()) == 0) usleep(1000);
  }

  Listener listener;
  VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
  std::vector<std::thread::id> onceHere{std::this_thread::get_id()};
};

TEST_CASE_FIXTURE(Checked, "what the queue reports reaches the thread that waits for it") {
  failCheckOnTheQueue();
  REQUIRE_VK(vkQueueWaitIdle(queue));
  CHECK(listener.threads == onceHere);
}

TEST_CASE_FIXTURE(Checked, "or else the thread that destroys the messenger") {
  failCheckOnTheQueue();
  stopListening();
  CHECK(listener.threads == onceHere);
}

TEST_CASE_FIXTURE(Checked, "what the compiler reports reaches the thread that creates the pipeline") {
  shader::Spirv words = shader::compileGlsl(shader::Stage::Compute, "#version 450\nvoid main() { double unused = 1; }");
  const Words float64Capability{0x20011, 10};
  const auto declared = std::ranges::search(words, float64Capability);
  words.erase(declared.begin(), declared.end());
  computePipeline(layout(), stage(shader::Stage::Compute, words));
  CHECK(listener.threads == onceHere);
}

TEST_CASE_FIXTURE(Gpu, "an instance that cannot be created tells every messenger in its chain") {
  // The loader would keep this request from the driver.
  void* driver = dlopen("liblanewise.so", RTLD_NOW | RTLD_NOLOAD);
  REQUIRE(driver != nullptr);
  const auto lookUp = reinterpret_cast<PFN_vkGetInstanceProcAddr>(dlsym(driver, "vk_icdGetInstanceProcAddr"));
  Listener listeners[2];
  listeners[0].info.pNext = &listeners[1].info;
  const char* missing = VK_KHR_DISPLAY_EXTENSION_NAME;
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pNext = &listeners[0].info,
                                  .enabledExtensionCount = 1,
                                  .ppEnabledExtensionNames = &missing};
  VkInstance made = VK_NULL_HANDLE;
  CHECK(reinterpret_cast<PFN_vkCreateInstance>(lookUp(nullptr, "vkCreateInstance"))(&info, nullptr, &made) ==
        VK_ERROR_EXTENSION_NOT_PRESENT);
  for (const Listener& listener : listeners) CHECK(listener.last.find(missing) != std::string::npos);
  dlclose(driver);
}

}  // namespace
}  // namespace lanewise::test
