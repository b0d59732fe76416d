#include "tests/vulkan/fixture/gpu.h"

namespace lanewise::test {
namespace {

using Bytes = std::vector<uint8_t>;

struct Caches : Gpu {
  VkPipelineCache cacheOf(const Bytes& data) {
    return make(vkCreatePipelineCache, vkDestroyPipelineCache,
                {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                 .initialDataSize = data.size(),
                 .pInitialData = data.data()});
  }

  Bytes dataOf(VkPipelineCache cache) const {
    size_t size = 0;
    REQUIRE_VK(vkGetPipelineCacheData(device, cache, &size, nullptr));
    Bytes data(size);
    REQUIRE_VK(vkGetPipelineCacheData(device, cache, &size, data.data()));
    return data;
  }

  void checkPipelineWith(VkPipelineCache cache) {
    const Layout one = layout({kStorage});
    const VkComputePipelineCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = stage(shader::Stage::Compute, "layout(binding = 0) buffer B { uint x; }; void main() { x *= 6; }"),
        .layout = one.handle};
    VkPipeline pipeline = VK_NULL_HANDLE;
    REQUIRE_VK(vkCreateComputePipelines(device, cache, 1, &info, nullptr, &pipeline));
    own(vkDestroyPipeline, pipeline);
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

  for (const size_t position : {offsetof(VkPipelineCacheHeaderVersionOne, pipelineCacheUUID), saved.size() / 2}) {
    Bytes altered = saved;
    altered[position] ^= 1;
    VkPipelineCache doubtful = cacheOf(altered);
    CHECK(dataOf(doubtful) == empty);
    checkPipelineWith(doubtful);
  }
}

}  // namespace
}  // namespace lanewise::test
