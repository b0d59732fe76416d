// A process may exit or fork whatever the driver's threads are doing.
#include "lanewise/compute.h"
#include "tests/process/child.h"
#include "tests/support/environment.h"
#include "tests/vulkan/fixture/gpu.h"

namespace lanewise::test {
namespace {

const std::string kIncrement = "layout(binding = 0) buffer B { uint word; }; void main() { word += 1; }";

struct Compiling : Gpu {
  Compiling() : Gpu({{"LANEWISE_TIER", "compiler"}, {"LANEWISE_CACHE_SIZE", "0"}, {"LANEWISE_THREADS", "3"}}, false) {}

  bool computes() {
    const Buffer word = buffer({41});
    runCompute(computePipeline(one, increment), one, setOf(one, {word}));
    return word.values() == Words{42};
  }

  /// Returns once the thread is under way.
  std::jthread compileWithoutPause() {
    std::jthread thread([this](const std::stop_token& stop) {
      const VkComputePipelineCreateInfo info{VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, nullptr, 0, increment,
                                             one.handle};
      while (!stop.stop_requested()) {
        VkPipeline pipeline = VK_NULL_HANDLE;
        vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline);
        vkDestroyPipeline(device, pipeline, nullptr);
        ++compiled;
      }
    });
    while (compiled == 0) usleep(1000);
    return thread;
  }

  Layout one = layout({kStorage});
  VkPipelineShaderStageCreateInfo increment = stage(shader::Stage::Compute, kIncrement);
  std::atomic<int> compiled = 0;
};

/// It is registered before the driver is loaded, so it runs after whatever the driver registers.
const std::atomic<int>* compiledDuringExit = nullptr;
[[gnu::constructor]] void registerSlowExit() {
  std::atexit([] {
    if (compiledDuringExit == nullptr) return;
    for (const int enough = *compiledDuringExit + 5; *compiledDuringExit < enough;) usleep(50'000);
    _exit(0);
  });
}

TEST_CASE("a thread goes on compiling while the process runs its exit handlers") {
  CHECK(statusOfChild([]() -> bool {
          Compiling gpu;
          const std::jthread thread = gpu.compileWithoutPause();
          compiledDuringExit = &gpu.compiled;
          std::exit(1);
        }) == 0);
}

TEST_CASE_FIXTURE(Compiling, "after a fork the parent's device is lost in the child, and can be destroyed there") {
  REQUIRE(computes());
  VkFence never = fence();
  CHECK(statusOfChild([&] {
          const VkResult results[] = {vkQueueSubmit(queue, 0, nullptr, never),
                                      vkWaitForFences(device, 1, &never, VK_TRUE, UINT64_MAX),
                                      vkDeviceWaitIdle(device)};
          vkDestroyFence(device, never, nullptr);
          vkDestroyDevice(device, nullptr);
          return std::ranges::count(results, VK_ERROR_DEVICE_LOST) == 3 &&
                 takeMessages().at(0).find("after fork") != std::string::npos;
        }) == 0);
  CHECK(computes());
}

// AddressSanitizer's own allocator may be locked in the child. Debian 12's qemu aborts when the child starts a thread.
#ifndef __SANITIZE_ADDRESS__
TEST_CASE_FIXTURE(Compiling,
                  "a new device works in the child, even if the parent was compiling" * doctest::skip(isEmulated())) {
  const std::jthread thread = compileWithoutPause();
  for (int attempt = 0; attempt < 10; ++attempt) CHECK(statusOfChild([] { return Compiling().computes(); }) == 0);
}

TEST_CASE("an embedded runtime still dispatches in the child, and can be destroyed there" *
          doctest::skip(isEmulated())) {
  const ComputeShader shader(shader::compileGlsl(shader::Stage::Compute, "#version 450\n" + kIncrement));
  std::optional<Runtime> runtime(3);
  Words word{40};
  runtime->dispatch(shader, {}, {{0, word}});
  CHECK(statusOfChild([&] {
          const Runtime another(3);  // Its threads get the stacks of those that are gone.
          runtime->dispatch(shader, {}, {{0, word}});
          runtime.reset();
          return word == Words{42};
        }) == 0);
}
#endif

}  // namespace
}  // namespace lanewise::test
