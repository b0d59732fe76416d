// The application's threads need no stack for the driver's work.
#include <alloca.h>
#include <pthread.h>

#include "lanewise/compute.h"
#include "tests/process/child.h"
#include "tests/vulkan/fixture/gpu.h"

namespace lanewise::test {
namespace {

constexpr uint32_t kValues = 1500;
constexpr uint32_t kInvocations = 8;

/// Each value comes from the one before, and they are then summed from the last to the first.
std::string manyLiveValues() {
  std::string values = "uint v0 = words[gl_LocalInvocationIndex];";
  std::string sums;
  for (uint32_t i = 1; i < kValues; ++i) {
    values += fmt::format("uint v{} = v{} * v0;", i, i - 1);
    sums += fmt::format("sum {}= v{};", i % 2 == 0 ? '+' : '^', kValues - i);
  }
  return fmt::format(
      "layout(local_size_x = {}) in; layout(binding = 0) buffer B {{ uint words[]; }};"
      "void main() {{ {} uint sum = 0; {} words[gl_LocalInvocationIndex + {}] = sum; }}",
      kInvocations, values, sums, kInvocations);
}

/// If the first value is 3.
uint32_t expectedSum() {
  Words values{3};
  while (values.size() < kValues) values.push_back(values.back() * 3);
  uint32_t sum = 0;
  for (uint32_t i = 1; i < kValues; ++i) sum = i % 2 == 0 ? sum + values[kValues - i] : sum ^ values[kValues - i];
  return sum;
}

void onSmallStack(std::function<void()> work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  // Some families' C library refuses so small a stack, so the thread leaves the rest of its own unused.
  constexpr size_t kRoom = 32 << 10;
  static const size_t kBytes = std::max<size_t>(kRoom, PTHREAD_STACK_MIN);
  REQUIRE(pthread_attr_setstacksize(&attributes, kBytes) == 0);
  const auto run = [](void* function) -> void* {
    *static_cast<volatile char*>(alloca(kBytes - kRoom + 1)) = 0;
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  pthread_t thread{};
  if (pthread_create(&thread, &attributes, run, &work) == 0) pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

TEST_CASE("a thread with 32 KiB of stack creates a pipeline with 1,500 live values, and waits for it") {
  const int status = statusOfChild([] {
    constexpr int kDispatches = 200;  // The queue's own thread takes some.
    const sched_param none{};
    sched_setscheduler(0, SCHED_BATCH, &none);  // So that it does not take all, by preempting the submitter.
    Gpu gpu({{"LANEWISE_TIER", "compiler"}}, false);
    const Layout one = gpu.layout({kStorage});
    const Buffer words = gpu.buffer(Words(2 * kInvocations, 3));
    VkDescriptorSet set = gpu.setOf(one, {words});
    const VkPipelineShaderStageCreateInfo stage = gpu.stage(shader::Stage::Compute, manyLiveValues());
    onSmallStack([&] {
      VkPipeline pipeline = gpu.computePipeline(one, stage);
      for (int i = 0; i < kDispatches; ++i) gpu.runCompute(pipeline, one, set);
    });
    return words.values().back() == expectedSum();
  });
  CHECK(status == 0);
}

TEST_CASE("and so it does through the embedding API, whose errors still reach it") {
  const int status = statusOfChild([] {
    setenv("LANEWISE_TIER", "compiler", 1);
    const shader::Spirv spirv = shader::compileGlsl(shader::Stage::Compute, "#version 450\n" + manyLiveValues());
    Words words(2 * kInvocations, 3);
    bool wasRefused = false;
    onSmallStack([&] {
      Runtime(1).dispatch(ComputeShader(spirv), {}, {{0, words}});
      try {
        const ComputeShader missing(spirv, {.entryPoint = "missing"});
      } catch (const Error&) {
        wasRefused = true;
      }
    });
    return words.back() == expectedSum() && wasRefused;
  });
  CHECK(status == 0);
}

}  // namespace
}  // namespace lanewise::test
