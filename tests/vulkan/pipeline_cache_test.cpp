#include "tests/vulkan/fixture/drawing.h"

namespace lanewise::test {
namespace {

using Bytes = std::vector<uint8_t>;

struct Caches : Gpu {
  using Gpu::Gpu;

  VkPipelineCache cacheOf(const Bytes& data) {
    return make(vkCreatePipelineCache, vkDestroyPipelineCache,
                {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                 .initialDataSize = data.size(),
                 .pInitialData = data.data()});
  }

  size_t sizeOf(VkPipelineCache cache) const {
    size_t size = 0;
    REQUIRE_VK(vkGetPipelineCacheData(device, cache, &size, nullptr));
    return size;
  }

  Bytes dataOf(VkPipelineCache cache) const {
    size_t size = sizeOf(cache);
    Bytes data(size);
    REQUIRE_VK(vkGetPipelineCacheData(device, cache, &size, data.data()));
    return data;
  }

  VkPipeline pipelineWith(VkPipelineCache cache, const Layout& layout, const std::string& glsl) {
    const VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                           .stage = stage(shader::Stage::Compute, glsl),
                                           .layout = layout.handle};
    VkPipeline pipeline = VK_NULL_HANDLE;
    REQUIRE_VK(vkCreateComputePipelines(device, cache, 1, &info, nullptr, &pipeline));
    return own(vkDestroyPipeline, pipeline);
  }

  void checkPipelineWith(VkPipelineCache cache) {
    const Layout one = layout({kStorage});
    VkPipeline pipeline = pipelineWith(cache, one, "layout(binding = 0) buffer B { uint x; }; void main() { x *= 6; }");
    const Buffer data = buffer(Words{7});
    VkDescriptorSet set = setOf(one, {data});
    runCompute(pipeline, one, set);
    CHECK(data.values() == Words{42});
  }
};

TEST_CASE_FIXTURE(Caches, "a pipeline cache keeps its kernels when saved or merged, and drops those it cannot trust") {
  VkPipelineCache first = cacheOf({});
  const Bytes empty = dataOf(first);
  checkPipelineWith(first);
  const Bytes saved = dataOf(first);
  CHECK(saved.size() > empty.size());

  VkPipelineCache restored = cacheOf(saved);
  CHECK(dataOf(restored) == saved);
  checkPipelineWith(restored);
  CHECK(dataOf(restored) == saved);

  VkPipelineCache merged = cacheOf({});
  REQUIRE_VK(vkMergePipelineCaches(device, merged, 1, &first));
  CHECK(dataOf(merged) == saved);

  for (const size_t position : {offsetof(VkPipelineCacheHeaderVersionOne, pipelineCacheUUID), empty.size() + 100}) {
    Bytes altered = saved;
    altered[position] ^= 1;
    VkPipelineCache doubtful = cacheOf(altered);
    CHECK(dataOf(doubtful) == empty);
    checkPipelineWith(doubtful);
  }
}

TEST_CASE("the size of a cache's data holds when a dispatch adds a kernel, but not when a pipeline is created") {
  Caches gpu({std::pair("LANEWISE_TIER", "compiler")}, true);
  VkPipelineCache cache = gpu.cacheOf({});
  gpu.checkPipelineWith(cache);
  // A shader that uses an image is compiled when a dispatch shows the image's format.
  const Layout one = gpu.layout({VK_DESCRIPTOR_TYPE_STORAGE_IMAGE});
  VkPipeline pipeline = gpu.pipelineWith(cache, one, R"(
      layout(binding = 0) writeonly uniform uimage2D picture;
      void main() { imageStore(picture, ivec2(0), uvec4(7)); })");
  VkDescriptorSet set = gpu.allocateSet(one);
  gpu.write(set, 0, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
            VkDescriptorImageInfo{VK_NULL_HANDLE, gpu.image(VK_FORMAT_R32_UINT, 1, 1).view, VK_IMAGE_LAYOUT_GENERAL});

  const Bytes before = gpu.dataOf(cache);
  gpu.runCompute(pipeline, one, set);
  size_t size = before.size();
  Bytes data(size);
  CHECK(vkGetPipelineCacheData(gpu.device, cache, &size, data.data()) == VK_SUCCESS);
  CHECK(data == before);

  size = gpu.sizeOf(cache);
  CHECK(size > before.size());
  data.resize(size);
  gpu.pipelineWith(cache, gpu.layout(), "void main() {}");
  CHECK(vkGetPipelineCacheData(gpu.device, cache, &size, data.data()) == VK_INCOMPLETE);
}

constexpr VkPipelineCreateFlags kMustNotCompile = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;

TEST_CASE("a compute pipeline that must not be compiled is made once the cache has it, and reports the hit") {
  Caches gpu({{"LANEWISE_CACHE_SIZE", "0"}}, /*validated=*/true);
  const Layout one = gpu.layout({kStorage});
  const std::string glsl = "layout(binding = 0) buffer B { uint x; }; void main() { x += 6; }";
  VkPipelineCreationFeedback feedback{};
  const VkPipelineCreationFeedbackCreateInfo chain{VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO, nullptr,
                                                   &feedback};
  const VkComputePipelineCreateInfo info{VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, &chain, kMustNotCompile,
                                         gpu.stage(shader::Stage::Compute, glsl), one.handle};
  VkPipelineCache cache = gpu.cacheOf({});
  VkPipeline pipeline = VK_NULL_HANDLE;
  CHECK(vkCreateComputePipelines(gpu.device, cache, 1, &info, nullptr, &pipeline) == VK_PIPELINE_COMPILE_REQUIRED);
  gpu.pipelineWith(cache, one, glsl);
  REQUIRE_VK(vkCreateComputePipelines(gpu.device, gpu.cacheOf(gpu.dataOf(cache)), 1, &info, nullptr, &pipeline));
  CHECK((feedback.flags & VK_PIPELINE_CREATION_FEEDBACK_APPLICATION_PIPELINE_CACHE_HIT_BIT) != 0);
  const Buffer data = gpu.buffer(Words{7});
  gpu.runCompute(gpu.own(vkDestroyPipeline, pipeline), one, gpu.setOf(one, {data}));
  CHECK(data.values() == Words{13});
}

TEST_CASE("creating a graphics pipeline fills the cache, from which it is then made without compiling") {
  Caches gpu({{"LANEWISE_CACHE_SIZE", "0"}}, /*validated=*/true);
  const Layout empty = gpu.layout();
  const Image target = gpu.image(VK_FORMAT_R32_UINT, 1, 1);
  const Targets pixel({target});
  const auto create = [&](VkPipelineCache cache, VkPipelineCreateFlags flags, VkResult result) {
    return graphicsPipeline(gpu, empty, pixel,
                            {.fragmentShader = "layout(location = 0) out uint color; void main() { color = 42; }",
                             .flags = flags,
                             .cache = cache,
                             .result = result});
  };
  VkPipelineCache cache = gpu.cacheOf({});
  create(cache, kMustNotCompile, VK_PIPELINE_COMPILE_REQUIRED);
  create(cache, 0, VK_SUCCESS);
  draw(gpu, pixel, create(gpu.cacheOf(gpu.dataOf(cache)), kMustNotCompile, VK_SUCCESS),
       [](VkCommandBuffer commands) { vkCmdDraw(commands, 3, 1, 0, 0); });
  CHECK(gpu.read(target) == Words{42});
}

}  // namespace
}  // namespace lanewise::test
