// Correct programs that keep every kind of driver thread busy, and one with a race. CMakeLists.txt has the tools that
// they run under.
#include <unistd.h>

#include "tests/vulkan/fixture/drawing.h"
#include "tests/wsi/chain.h"

namespace lanewise::test {
namespace {

constexpr uint32_t kWords = 1 << 19;
constexpr VkBufferCopy kAll{0, 0, kWords * sizeof(uint32_t)};

/// The validation layer has reports of its own.
struct Busy : Gpu {
  explicit Busy(const char* tier = "auto")
      : Gpu({{"LANEWISE_THREADS", "4"}, {"LANEWISE_CACHE_SIZE", "0"}, {"LANEWISE_TIER", tier}}, false) {}

  bool incrementsAndCopies() {
    const Buffer source = buffer(Words(kWords, 1));
    const Buffer target = buffer(Words(kWords));
    const Layout one = layout({kStorage});
    VkPipeline pipeline = computePipeline(one, increment);
    VkDescriptorSet set = setOf(one, {source});
    run([&](VkCommandBuffer commands) {
      bindWithSet(commands, kCompute, pipeline, one, set);
      vkCmdDispatch(commands, kWords / 64, 1, 1);
      barrier(commands);
      vkCmdCopyBuffer(commands, source.handle, target.handle, 1, &kAll);
    });
    return target.values() == Words(kWords, 2);
  }

  void compileShader() {
    increment = stage(shader::Stage::Compute, R"(
      layout(local_size_x = 64) in;
      layout(binding = 0) buffer B { uint words[]; };
      void main() { words[gl_GlobalInvocationID.x] += 1; })");
  }

  VkPipelineShaderStageCreateInfo increment{};
};

TEST_CASE_FIXTURE(Busy, "fills and copies follow each other and the host") {
  const Buffer source = buffer(Words(kWords));
  const Buffer target = buffer(Words(kWords));
  for (uint32_t word = 1; word < 4; ++word) {
    run([&](VkCommandBuffer commands) {
      vkCmdFillBuffer(commands, source.handle, 0, VK_WHOLE_SIZE, word);
      barrier(commands);
      vkCmdCopyBuffer(commands, source.handle, target.handle, 1, &kAll);
    });
    CHECK(target.values() == Words(kWords, word));
  }
}

TEST_CASE("devices on several threads compile and dispatch at once, in every tier") {
  Busy gpus[] = {Busy("auto"), Busy("interpreter"), Busy("compiler"), Busy("compiler")};
  for (Busy& gpu : gpus) gpu.compileShader();
  std::vector<std::jthread> threads;
  for (Busy& gpu : gpus) threads.emplace_back([&gpu] { CHECK(gpu.incrementsAndCopies()); });
}

TEST_CASE_FIXTURE(Busy, "workers draw, and compile the kernels that grow hot") {
  constexpr uint32_t kSide = 512;
  const Image picture = image(VK_FORMAT_R32_UINT, kSide, kSide);
  const Targets targets({picture});
  VkPipeline pipeline = graphicsPipeline(
      *this, layout(), targets, {.fragmentShader = "layout(location = 0) out uint color; void main() { color = 7; }"});
  for (int frame = 0; frame < 3; ++frame) {
    draw(*this, targets, pipeline, [](VkCommandBuffer commands) { vkCmdDraw(commands, 3, 4, 0, 0); });
    CHECK(read(picture) == Words(kSide * kSide, 7));
  }
}

TEST_CASE_FIXTURE(Busy, "images are filled and presented in turn") {
  Chain chain(*this, headlessSurface(*this));
  chain.resize({512, 512});
  for (uint32_t frame = 0; frame < 6; ++frame) {
    REQUIRE_VK(chain.prepare(frame));
    CHECK(chain.present() == VK_SUCCESS);
  }
}

TEST_CASE_FIXTURE(Busy, "the host reads a buffer too early" * doctest::skip()) {
  const Buffer source = buffer(Words(kWords, 1));
  const Buffer target = buffer(Words(kWords));
  submit(record([&](VkCommandBuffer commands) { vkCmdCopyBuffer(commands, source.handle, target.handle, 1, &kAll); }));
  // Watching memory is no synchronization, and the sanitizer does not see this loop.
  while (*reinterpret_cast<volatile const uint32_t*>(&target.bytes[kAll.size - 4]) == 0) usleep(1000);
  CHECK(Buffer{target.handle, target.bytes.last(4)}.values() == Words{1});
}

}  // namespace
}  // namespace lanewise::test
