// Many threads, and many cycles. For the long run: CYCLES=1000 build/tests/bin/test_promises -tc='*cycles*'
#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <thread>

#include "tests/promises/heap.h"
#include "tests/vulkan/fixture/drawing.h"

namespace lanewise::test {
namespace {

constexpr uint32_t kPipelinesPerCycle = 20;

const char* const kAddConstant = R"(
  layout(local_size_x = 64) in;
  layout(constant_id = 0) const uint amount = 0;
  layout(binding = 0) buffer B { uint words[]; };
  void main() { words[gl_GlobalInvocationID.x] += amount; })";

uint32_t cycles() {
  const char* text = std::getenv("CYCLES");
  return text ? std::stoul(text) : 20;
}

struct Footprint {
  int64_t threads = std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  int64_t files = std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  int64_t mappings = countMappings();
  int64_t blocks = liveBlocks();
  int64_t heapBytes = static_cast<int64_t>(mallinfo2().uordblks);

  static int64_t countMappings() {
    std::ifstream maps("/proc/self/maps");
    return std::count(std::istreambuf_iterator<char>(maps), {}, '\n');
  }
};

/// The first cycles fill what is made once. After them, less may be gained than one block or mapping a cycle.
void checkFlat(uint32_t count, const std::function<void(uint32_t)>& cycle) {
  constexpr uint32_t kWarmUp = 4;
  for (uint32_t i = 0; i < kWarmUp; ++i) cycle(i);
  const Footprint before;
  for (uint32_t i = 0; i < count; ++i) cycle(kWarmUp + i);
  const Footprint after;
  MESSAGE(fmt::format("{} cycles: {:+} mappings, {:+} blocks, {:+} bytes", count, after.mappings - before.mappings,
                      after.blocks - before.blocks, after.heapBytes - before.heapBytes));
  CHECK(after.threads <= before.threads);
  CHECK(after.files == before.files);
  CHECK(after.blocks - before.blocks < 10);
  CHECK(after.heapBytes - before.heapBytes < 256 << 10);
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)  // They map memory of their own as they go.
  CHECK(after.mappings - before.mappings < 10);
#endif
}

struct Adder {
  explicit Adder(Gpu& device) : gpu(device) {}

  /// Makes a pipeline that adds `amount`, runs it, and destroys it. Threads that share a queue take turns at it.
  void add(uint32_t amount, std::mutex& queueMutex, VkPipelineCache cache = VK_NULL_HANDLE) const {
    const VkSpecializationMapEntry entry{0, 0, sizeof amount};
    const VkSpecializationInfo constants{1, &entry, sizeof amount, &amount};
    VkComputePipelineCreateInfo info{VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, nullptr, 0, stage, layout.handle};
    info.stage.pSpecializationInfo = &constants;
    VkPipeline pipeline = VK_NULL_HANDLE;
    CHECK(vkCreateComputePipelines(gpu.device, cache, 1, &info, nullptr, &pipeline) == VK_SUCCESS);
    const VkFenceCreateInfo unsignaled{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkFence done = VK_NULL_HANDLE;
    vkCreateFence(gpu.device, &unsignaled, nullptr, &done);

    std::unique_lock lock(queueMutex);
    VkCommandBuffer recorded = gpu.record([&](VkCommandBuffer commands) {
      bindWithSet(commands, kCompute, pipeline, layout, set);
      vkCmdDispatch(commands, 64, 1, 1);
    });
    gpu.submit(recorded, done);
    lock.unlock();
    CHECK(vkWaitForFences(gpu.device, 1, &done, VK_TRUE, UINT64_MAX) == VK_SUCCESS);
    vkDestroyFence(gpu.device, done, nullptr);
    vkDestroyPipeline(gpu.device, pipeline, nullptr);
    lock.lock();
    vkFreeCommandBuffers(gpu.device, gpu.commandPool, 1, &recorded);
  }

  Gpu& gpu;
  Layout layout = gpu.layout({kStorage});
  Buffer words = gpu.buffer(Words(4096));
  VkDescriptorSet set = gpu.setOf(layout, {words});
  VkPipelineShaderStageCreateInfo stage = gpu.stage(shader::Stage::Compute, kAddConstant);
};

const std::vector<std::pair<const char*, std::string>> kCompiling{
    {"LANEWISE_TIER", "compiler"}, {"LANEWISE_CACHE_SIZE", "0"}, {"LANEWISE_THREADS", "4"}};

TEST_CASE("cycles of an instance and a device leave memory, threads and mappings flat") {
  checkFlat(cycles(), [](uint32_t cycle) {
    Gpu gpu(kCompiling, false);
    std::mutex queueMutex;
    const Adder adder(gpu);
    adder.add(cycle, queueMutex);
    CHECK(adder.words.values().back() == cycle);
  });
}

TEST_CASE("cycles of a pipeline leave them flat") {
  Gpu gpu(kCompiling, false);
  std::mutex queueMutex;
  const Adder adder(gpu);
  uint32_t total = 0;
  checkFlat(cycles() * kPipelinesPerCycle, [&](uint32_t cycle) {
    adder.add(cycle, queueMutex);
    total += cycle;
  });
  CHECK(adder.words.values().back() == total);
}

TEST_CASE("eight threads make pipelines and submit them while another draws") {
  constexpr uint32_t kThreads = 8, kRounds = 12;
  Gpu gpu({{"LANEWISE_THREADS", "4"}, {"LANEWISE_CHECK", "1"}, {"LANEWISE_TIMEOUT", "600"}}, false);
  std::mutex queueMutex;
  VkPipelineCache cache =
      gpu.make(vkCreatePipelineCache, vkDestroyPipelineCache, {VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO});
  const Image picture = gpu.image(VK_FORMAT_R32_UINT, 512, 512);
  const Targets targets({picture});
  VkPipeline drawing = graphicsPipeline(gpu, gpu.layout(), targets,
                                        {.fragmentShader = "layout(location = 0) out uint x; void main() { x = 7; }"});
  std::vector<Adder> adders;
  adders.reserve(kThreads);
  for (uint32_t i = 0; i < kThreads; ++i) adders.emplace_back(gpu);
  {
    std::vector<std::jthread> threads;
    threads.reserve(kThreads);
    for (const Adder& adder : adders) {
      threads.emplace_back([&] {
        for (uint32_t round = 1; round <= kRounds; ++round) adder.add(round, queueMutex, round % 2 ? cache : nullptr);
      });
    }
    for (uint32_t round = 0; round < kRounds; ++round) {
      const std::lock_guard lock(queueMutex);
      draw(gpu, targets, drawing, [](VkCommandBuffer commands) { vkCmdDraw(commands, 3, 2, 0, 0); });
    }
  }
  for (const Adder& adder : adders) CHECK(adder.words.values() == Words(4096, kRounds * (kRounds + 1) / 2));
  CHECK(gpu.read(picture) == Words(size_t{512} * 512, 7));
}

}  // namespace
}  // namespace lanewise::test
