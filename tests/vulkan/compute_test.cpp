#include <numeric>

#include "tests/vulkan/fixture/gpu.h"

namespace lanewise::test {
namespace {

/// A pipeline whose shader has one buffer, `uint data[]`.
struct OneBuffer : Gpu {
  void prepare(const std::string& body, const Words& initial, const VkSpecializationInfo* constants = nullptr,
               const void* chain = nullptr, VkPipelineCreateFlags flags = 0) {
    data = buffer(initial);
    VkPipelineShaderStageCreateInfo info =
        stage(shader::Stage::Compute,
              "#extension GL_KHR_shader_subgroup_basic : require\n#extension GL_EXT_buffer_reference : require\n"
              "layout(binding = 0) buffer Data { uint data[]; };\n" +
                  body);
    info.pSpecializationInfo = constants;
    info.pNext = chain;
    pipeline = computePipeline(one, info, flags);
    set = setOf(one, {data});
  }

  void bind(VkCommandBuffer commands) const { bindWithSet(commands, kCompute, pipeline, one, set); }

  Words after(const Recorder& dispatches) const {
    run([&](VkCommandBuffer commands) {
      bind(commands);
      dispatches(commands);
    });
    return data.values();
  }

  Layout one = layout({kStorage});
  Buffer data;
  VkPipeline pipeline = VK_NULL_HANDLE;
  VkDescriptorSet set = VK_NULL_HANDLE;
};

const std::string kCountGroups = R"(
  layout(local_size_x = 8) in;
  void main() { atomicAdd(data[gl_WorkGroupID.x + 4 * gl_WorkGroupID.y], 1); })";

TEST_CASE_FIXTURE(OneBuffer, "a large dispatch runs every invocation once") {
  prepare("layout(local_size_x = 64) in; void main() { data[gl_GlobalInvocationID.x] += gl_GlobalInvocationID.x; }",
          Words(64 * 5000, 7));
  Words expected(64 * 5000);
  std::iota(expected.begin(), expected.end(), 7);
  CHECK(after([](VkCommandBuffer commands) { vkCmdDispatch(commands, 5000, 1, 1); }) == expected);
}

TEST_CASE_FIXTURE(OneBuffer, "each dispatch sees the push constants and the results of its own moment") {
  prepare(R"(layout(push_constant) uniform Push { uint add; layout(offset = 252) uint scale; };
             void main() { data[0] = data[0] * scale + add; })",
          {0});
  const Words result = after([&](VkCommandBuffer commands) {
    const uint32_t scale = 10;
    vkCmdPushConstants(commands, one.handle, VK_SHADER_STAGE_ALL, 252, 4, &scale);
    for (uint32_t digit = 1; digit <= 5; ++digit) {
      vkCmdPushConstants(commands, one.handle, VK_SHADER_STAGE_ALL, 0, 4, &digit);
      vkCmdDispatch(commands, 1, 1, 1);
      barrier(commands);
    }
  });
  CHECK(result == Words{12345});
}

TEST_CASE_FIXTURE(OneBuffer, "an indirect dispatch reads its counts when it runs") {
  prepare(kCountGroups, Words(8));
  const Buffer counts = buffer(Words(4));
  const Words result = after([&](VkCommandBuffer commands) {
    vkCmdDispatchIndirect(commands, counts.handle, 4);
    barrier(commands);
    const VkDispatchIndirectCommand grid{3, 2, 1};
    vkCmdUpdateBuffer(commands, counts.handle, 4, sizeof grid, &grid);
    barrier(commands);
    vkCmdDispatchIndirect(commands, counts.handle, 4);
  });
  CHECK(result == Words{8, 8, 8, 0, 8, 8, 8, 0});
}

TEST_CASE_FIXTURE(OneBuffer, "a dispatch with a base starts its workgroup IDs there") {
  prepare(kCountGroups, Words(8), nullptr, nullptr, VK_PIPELINE_CREATE_DISPATCH_BASE_BIT);
  const Words result = after([](VkCommandBuffer commands) { vkCmdDispatchBase(commands, 1, 1, 0, 2, 1, 1); });
  CHECK(result == Words{0, 0, 0, 0, 0, 8, 8, 0});
}

TEST_CASE_FIXTURE(OneBuffer, "specialization constants are taken from their offsets") {
  const Words values{99, 42, 3};
  const VkSpecializationMapEntry entries[] = {{5, 4, 4}, {1, 8, 4}};
  const VkSpecializationInfo constants{2, entries, 12, values.data()};
  prepare(R"(layout(local_size_x_id = 1) in;
             layout(constant_id = 5) const uint given = 0;
             layout(constant_id = 6) const uint kept = 100;
             void main() { data[gl_LocalInvocationIndex] = given + kept; })",
          Words(4), &constants);
  CHECK(after([](VkCommandBuffer commands) { vkCmdDispatch(commands, 1, 1, 1); }) == Words{142, 142, 142, 0});
}

TEST_CASE_FIXTURE(OneBuffer, "a required subgroup size is the one that the shader sees") {
  for (const uint32_t size : {8U, 16U, 32U, 64U}) {
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo required{
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, nullptr, size};
    prepare("layout(local_size_x = 64) in; void main() { data[0] = gl_SubgroupSize; data[1] = gl_NumSubgroups; }",
            Words(2), nullptr, &required);
    CHECK(after([](VkCommandBuffer commands) { vkCmdDispatch(commands, 1, 1, 1); }) == Words{size, 64 / size});
  }
}

TEST_CASE_FIXTURE(OneBuffer, "a shader reaches a buffer through its device address") {
  prepare(R"(layout(buffer_reference) buffer Far { uint words[]; };
             layout(push_constant) uniform Push { Far far; };
             void main() { data[0] = far.words[2]; })",
          {0});
  const VkDeviceAddress address = addressOf(buffer({5, 6, 7}).handle);
  const Words result = after([&](VkCommandBuffer commands) {
    vkCmdPushConstants(commands, one.handle, VK_SHADER_STAGE_ALL, 0, sizeof address, &address);
    vkCmdDispatch(commands, 1, 1, 1);
  });
  CHECK(result == Words{7});
}

TEST_CASE_FIXTURE(OneBuffer, "a secondary buffer runs each time that it is executed") {
  prepare("void main() { data[0] += 1; }", {0});
  const VkCommandBufferInheritanceInfo nothing{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
  const auto increment = [&](VkCommandBuffer commands) {
    bind(commands);
    vkCmdDispatch(commands, 1, 1, 1);
    barrier(commands);
  };
  const std::vector secondaries(3, record(increment, &nothing, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT));
  CHECK(after([&](VkCommandBuffer commands) { vkCmdExecuteCommands(commands, 3, secondaries.data()); }) == Words{3});
}

TEST_CASE_FIXTURE(OneBuffer, "a statistics query counts compute invocations") {
  prepare(kCountGroups, Words(8));
  VkQueryPool pool =
      queryPool(VK_QUERY_TYPE_PIPELINE_STATISTICS, 1, VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT);
  after([&](VkCommandBuffer commands) {
    vkCmdBeginQuery(commands, pool, 0, 0);
    vkCmdDispatch(commands, 3, 2, 1);
    vkCmdEndQuery(commands, pool, 0);
    vkCmdDispatch(commands, 1, 1, 1);
  });
  uint32_t count = 0;
  REQUIRE_VK(vkGetQueryPoolResults(device, pool, 0, 1, sizeof count, &count, sizeof count, 0));
  CHECK(count == 3 * 2 * 8);
}

struct WithoutDiskCache : Gpu {
  WithoutDiskCache() : Gpu({{"LANEWISE_CACHE_SIZE", "0"}}, /*validated=*/true) {}
};

TEST_CASE_FIXTURE(WithoutDiskCache, "a pipeline that may not compile is null, and its neighbours are still made") {
  VkPipelineCreationFeedback feedback{};
  const VkPipelineCreationFeedbackCreateInfo wanted{VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO, nullptr,
                                                    &feedback};
  const VkComputePipelineCreateInfo info{VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, nullptr, 0,
                                         stage(shader::Stage::Compute, "void main() {}"), layout().handle};
  VkComputePipelineCreateInfo infos[] = {info, info};
  infos[0].flags = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
  infos[1].pNext = &wanted;
  VkPipeline made[2];
  CHECK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 2, infos, nullptr, made) == VK_PIPELINE_COMPILE_REQUIRED);
  CHECK(made[0] == VK_NULL_HANDLE);
  CHECK(own(vkDestroyPipeline, made[1]) != VK_NULL_HANDLE);
  CHECK(feedback.flags == VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT);

  infos[0].flags |= VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT;
  CHECK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 2, infos, nullptr, made) == VK_PIPELINE_COMPILE_REQUIRED);
  CHECK(made[1] == VK_NULL_HANDLE);
}

}  // namespace
}  // namespace lanewise::test
