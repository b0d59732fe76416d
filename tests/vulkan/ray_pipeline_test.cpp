// Ray-tracing pipelines through the API: launches, binding tables, what lives across a call, and wrong input.
#include <algorithm>

#include "tests/vulkan/fixture/structures.h"

namespace lanewise::test {
namespace {

using shader::Stage;
using Region = VkStridedDeviceAddressRegionKHR;
using Shaders = std::vector<std::pair<Stage, std::string>>;

constexpr uint32_t kHandleWords = 8;
constexpr uint32_t kRecordWords = 16;
constexpr VkPipelineBindPoint kRays = VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR;

/// Rays with x below 100 hit a triangle at z = 1, and the others miss.
const std::string kPrelude = R"(
  #extension GL_EXT_ray_tracing : require
  #extension GL_EXT_shader_explicit_arithmetic_types : require
  #extension GL_KHR_shader_subgroup_arithmetic : require
  layout(binding = 0) uniform accelerationStructureEXT scene;
  layout(binding = 1) buffer Results { uint results[]; };
  #define TRACE(record, x) traceRayEXT(scene, 0, 0xFF, record, 0, record, vec3((x) + 0.5, 0, 0), 0, vec3(0, 0, 1), 9, 0)
  #define RECORD layout(shaderRecordEXT) buffer Record { uint number; };
  #define ID gl_LaunchIDEXT.x
)";
const std::string kPayload = "layout(location = 0) rayPayloadEXT uint payload;";
const std::string kIncoming = "layout(location = 0) rayPayloadInEXT uint payload;";
const std::pair kAddsOnHit{Stage::ClosestHit, kIncoming + "RECORD void main() { payload += number; }"};
const std::pair kAddsOnMiss{Stage::Miss, kIncoming + "RECORD void main() { payload += number; }"};

struct Tracing : Gpu {
  explicit Tracing(const std::vector<std::pair<const char*, std::string>>& settings = {}, bool validated = true)
      : Gpu(settings, validated) {
    bottom = structures.bottom({structures.triangles({{100, -9, 1}, {100, 9, 1}, {-1000, 0, 1}})});
    structures.write(set, 0, structures.top({instanceOf(bottom)}));
    write(set, 1, kStorage, {results.handle, 0, VK_WHOLE_SIZE});
  }

  /// Each shader is a group.
  VkResult tryToCreate(const Shaders& shaders, VkRayTracingShaderGroupTypeKHR hitType = {}) {
    std::vector<VkPipelineShaderStageCreateInfo> stages;
    std::vector<VkRayTracingShaderGroupCreateInfoKHR> groups;
    constexpr uint32_t kNone = VK_SHADER_UNUSED_KHR;
    for (const auto& [kind, text] : shaders) {
      const bool isHit = kind == Stage::ClosestHit;
      const bool isGeneral = !isHit || hitType == VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR;
      groups.push_back({VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR, nullptr,
                        isGeneral ? VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR : hitType,
                        isGeneral ? countOf(stages) : kNone, isGeneral ? kNone : countOf(stages), kNone, kNone});
      stages.push_back(stage(kind, kPrelude + text));
    }
    const VkRayTracingPipelineCreateInfoKHR info{.sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
                                                 .stageCount = countOf(stages),
                                                 .pStages = stages.data(),
                                                 .groupCount = countOf(groups),
                                                 .pGroups = groups.data(),
                                                 .maxPipelineRayRecursionDepth = 31,
                                                 .pDynamicState = &kDynamic,
                                                 .layout = bindings.handle};
    return CALL_EXTENSION(vkCreateRayTracingPipelinesKHR, device, VK_NULL_HANDLE, VK_NULL_HANDLE, 1, &info, nullptr,
                          &pipeline);
  }

  /// The first shader generates the rays.
  void create(const Shaders& shaders) {
    REQUIRE_VK(tryToCreate(shaders, VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR));
    own(vkDestroyPipeline, pipeline);
    generation = table({{0, 0}});
    miss = hit = callable = {};
  }

  /// Each record is a group and a number.
  Region table(const std::vector<std::pair<uint32_t, uint32_t>>& records) {
    Words words(records.size() * kRecordWords);
    for (size_t i = 0; i < records.size(); ++i) {
      REQUIRE_VK(CALL_EXTENSION(vkGetRayTracingShaderGroupHandlesKHR, device, pipeline, records[i].first, 1,
                                kHandleWords * 4, &words[i * kRecordWords]));
      words[i * kRecordWords + kHandleWords] = records[i].second;
    }
    lastTable = bufferOfBytes(std::as_bytes(std::span(words)), VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR);
    return {addressOf(lastTable.handle), kRecordWords * 4, words.size() * 4};
  }

  void bind(VkCommandBuffer commands) const {
    bindWithSet(commands, kRays, pipeline, bindings, set);
    CALL_EXTENSION(vkCmdSetRayTracingPipelineStackSizeKHR, commands,
                   CALL_EXTENSION(vkGetRayTracingShaderGroupStackSizeKHR, device, pipeline, 0,
                                  VK_SHADER_GROUP_SHADER_GENERAL_KHR));
  }
  Recorder tracing(uint32_t width, uint32_t height = 1, uint32_t depth = 1) const {
    return [=, this](VkCommandBuffer commands) {
      bind(commands);
      CALL_EXTENSION(vkCmdTraceRaysKHR, commands, &generation, &miss, &hit, &callable, width, height, depth);
    };
  }
  Words resultsOf(const Recorder& recorder, size_t count) {
    std::ranges::fill(results.bytes, std::byte{0});
    run(recorder);
    Words words = results.values();
    words.resize(count);
    return words;
  }
  Words launch(uint32_t width) { return resultsOf(tracing(width), width); }

  bool hasMessage(const std::string& text) {
    std::ranges::move(takeMessages(), std::back_inserter(messages));
    return std::ranges::any_of(messages,
                               [&](const std::string& message) { return message.find(text) != std::string::npos; });
  }
  void checkLosesDevice(const Recorder& recorder, const std::string& text) {
    submit(record(recorder));
    CHECK(vkQueueWaitIdle(queue) == VK_ERROR_DEVICE_LOST);
    CHECK(hasMessage(text));
  }

  static constexpr VkDynamicState kStackSize = VK_DYNAMIC_STATE_RAY_TRACING_PIPELINE_STACK_SIZE_KHR;
  static constexpr VkPipelineDynamicStateCreateInfo kDynamic{VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
                                                             nullptr, 0, 1, &kStackSize};
  Structures structures{*this};
  Structure bottom;
  Layout bindings = layout({kStructure, kStorage});
  VkDescriptorSet set = allocateSet(bindings);
  Buffer results = buffer(Words(70'000));
  Buffer lastTable;
  VkPipeline pipeline = VK_NULL_HANDLE;
  Region generation{}, miss{}, hit{}, callable{};
  std::vector<std::string> messages;
};

template <typename Of>
Words wordsOf(uint32_t count, const Of& of) {
  Words words(count);
  for (uint32_t i = 0; i < count; ++i) words[i] = of(i);
  return words;
}

TEST_CASE_FIXTURE(Tracing, "a launch of any shape runs each invocation once, however its size is given") {
  create({{Stage::RayGeneration, R"(void main() {
    uvec3 id = gl_LaunchIDEXT, size = gl_LaunchSizeEXT;
    atomicAdd(results[(id.z * size.y + id.y) * size.x + id.x], size.z);
  })"}});
  for (const Words& size : {Words{1, 1, 1}, {67, 1, 1}, {1, 70, 1}, {1, 1, 65}, {9, 7, 3}, {300, 200, 1}, {5, 0, 2}}) {
    const uint32_t count = size[0] * size[1] * size[2];
    const Words expected = wordsOf(count + 99, [&](uint32_t i) { return i < count ? size[2] : 0; });
    CHECK((resultsOf(tracing(size[0], size[1], size[2]), count + 99) == expected));

    const VkDeviceAddress sizeAddress = addressOf(buffer(size).handle);
    const auto indirect = [&](VkCommandBuffer commands) {
      bind(commands);
      CALL_EXTENSION(vkCmdTraceRaysIndirectKHR, commands, &generation, &miss, &hit, &callable, sizeAddress);
    };
    CHECK((resultsOf(indirect, count + 99) == expected));

    const VkTraceRaysIndirectCommand2KHR whole{.raygenShaderRecordAddress = generation.deviceAddress,
                                               .raygenShaderRecordSize = generation.size,
                                               .width = size[0],
                                               .height = size[1],
                                               .depth = size[2]};
    const VkDeviceAddress wholeAddress = addressOf(buffer(std::vector{whole}).handle);
    const auto whollyIndirect = [&](VkCommandBuffer commands) {
      bind(commands);
      CALL_EXTENSION(vkCmdTraceRaysIndirect2KHR, commands, wholeAddress);
    };
    CHECK((resultsOf(whollyIndirect, count + 99) == expected));
  }
}

TEST_CASE_FIXTURE(Tracing, "values and arrays of every type live through calls in nested loops, while others end") {
  create({{Stage::RayGeneration, kPayload + R"(void main() {
    uint list[5] = uint[](1, 2, 3, 4, 5);
    uint64_t wide = uint64_t(ID) << 33;
    float16_t narrow = float16_t(ID % 8);
    bool isOdd = ID % 2 == 1;
    for (uint i = 0; i < ID % 7; ++i) {
      for (uint k = 0; k <= i % 3; ++k) {
        if ((ID + k) % 5 == 0) continue;
        payload = list[(ID + i) % 5];
        TRACE(0, ID % 200);
        list[(ID + k) % 5] = payload;
        if (payload > 60) break;
      }
      if (isOdd) { payload = i; TRACE(0, 0); wide += payload; }
    }
    results[ID] = list[ID % 5] + list[0] * 3 + uint(wide >> 33) + uint(wide) * 7 + uint(narrow);
  })"},
          kAddsOnHit,
          kAddsOnMiss});
  hit = table({{1, 10}});
  miss = table({{2, 25}});
  const auto expected = [](uint32_t id) {
    std::array<uint32_t, 5> list{1, 2, 3, 4, 5};
    uint32_t low = 0;
    for (uint32_t i = 0; i < id % 7; ++i) {
      for (uint32_t k = 0; k <= i % 3; ++k) {
        if ((id + k) % 5 == 0) continue;
        const uint32_t payload = list[(id + i) % 5] + (id % 200 < 100 ? 10 : 25);
        list[(id + k) % 5] = payload;
        if (payload > 60) break;
      }
      if (id % 2 == 1) low += i + 10;
    }
    return list[id % 5] + list[0] * 3 + id + low * 7 + id % 8;
  };
  CHECK((launch(66'000) == wordsOf(66'000, expected)));
}

TEST_CASE_FIXTURE(Tracing, "a loop of many branches that trace gives the same result, although they are joined") {
  std::string text = kPayload + "void main() { uint sum = ID; for (uint i = 0; i < ID % 3; ++i) {";
  for (int k = 0; k < 14; ++k)
    text += "if ((sum >> " + std::to_string(k % 5) + " & 1) != 0) { payload = sum; TRACE(0, 0); sum += payload + i; }";
  create({{Stage::RayGeneration, text + "} results[ID] = sum; }"}, kAddsOnHit});
  hit = table({{1, 7}});
  const auto expected = [](uint32_t id) {
    uint32_t sum = id;
    for (uint32_t step = 0; step < id % 3 * 14; ++step) sum += (sum >> step % 14 % 5 & 1) * (sum + 7 + step / 14);
    return sum;
  };
  CHECK((launch(20'000) == wordsOf(20'000, expected)));
}

TEST_CASE_FIXTURE(Tracing,
                  "a payload is passed down a recursion, and a shader that writes a part of it keeps the rest") {
  const std::string type = "struct Path { uint depth; uint steps[31]; double last; };";
  create({{Stage::RayGeneration, type + R"(layout(location = 0) rayPayloadEXT Path path; void main() {
            path.depth = ID % 31;
            for (int i = 0; i < 31; ++i) path.steps[i] = 100;
            path.last = 0.5;
            TRACE(0, 0);
            results[ID] = uint(path.last * 2);
            for (int i = 0; i < 31; ++i) results[ID] += path.steps[i];
          })"},
          {Stage::ClosestHit, type + R"(layout(location = 0) rayPayloadInEXT Path path; void main() {
            uint own = path.depth;
            if (own != 0) { --path.depth; TRACE(0, 0); path.steps[own] = own; }
          })"}});
  hit = table({{1, 0}});
  const auto expected = [](uint32_t id) { return 1 + (31 - id % 31) * 100 + id % 31 * (id % 31 + 1) / 2; };
  CHECK((launch(20'000) == wordsOf(20'000, expected)));
}

TEST_CASE_FIXTURE(Tracing, "rays that alternate between shaders are regrouped, so each shader runs on full subgroups") {
  const std::pair counts{Stage::ClosestHit, kIncoming + "void main() { payload = subgroupAdd(1); }"};
  create({{Stage::RayGeneration, kPayload + "void main() { TRACE(ID % 4, 0); results[ID] = payload; }"},
          counts,
          counts,
          counts,
          counts});
  hit = table({{1, 0}, {2, 0}, {3, 0}, {4, 0}});
  CHECK((launch(1 << 16) == Words(1 << 16, 32)));
}

TEST_CASE_FIXTURE(Tracing, "rays that alternate between top levels each see the instance that they have hit") {
  std::vector<VkDeviceAddress> tops;
  for (uint32_t i = 0; i < 3; ++i) {
    VkAccelerationStructureInstanceKHR instance = instanceOf(bottom);
    instance.instanceCustomIndex = (40 + i) & 0xFF;
    tops.push_back(structures.top({instance}).address);
  }
  std::string generates = kPayload + "void main() { uint64_t tops[] = {";
  for (const VkDeviceAddress address : tops) generates += std::to_string(address) + "ul,";
  generates += R"(};
    traceRayEXT(accelerationStructureEXT(tops[ID % 3]), 0, 0xFF, 0, 0, 0, vec3(0), 0, vec3(0, 0, 1), 9, 0);
    results[ID] = payload;
  })";
  create({{Stage::RayGeneration, generates},
          {Stage::ClosestHit, kIncoming + "void main() { payload = gl_InstanceCustomIndexEXT; }"}});
  hit = table({{1, 0}});
  CHECK(launch(100) == wordsOf(100, [](uint32_t id) { return 40 + id % 3; }));
}

TEST_CASE("a pipeline's groups may name the shaders of its libraries, whose own groups follow") {
  Tracing gpu({}, false);
  gpu.create({{Stage::RayGeneration, "void main() { results[0] = 1; }"},
              {Stage::RayGeneration, "void main() { results[0] = 2; }"}});
  VkPipeline library = gpu.pipeline;
  const VkPipelineLibraryCreateInfoKHR linked{VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, nullptr, 1, &library};
  const VkRayTracingShaderGroupCreateInfoKHR group{.sType = VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
                                                   .generalShader = 1};
  const VkRayTracingPipelineCreateInfoKHR info{.sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
                                               .groupCount = 1,
                                               .pGroups = &group,
                                               .pLibraryInfo = &linked,
                                               .layout = gpu.bindings.handle};
  REQUIRE_VK(EXTENSION_FUNCTION(gpu, vkCreateRayTracingPipelinesKHR)(gpu.device, VK_NULL_HANDLE, VK_NULL_HANDLE, 1,
                                                                     &info, nullptr, &gpu.pipeline));
  gpu.own(vkDestroyPipeline, gpu.pipeline);
  for (const uint32_t index : {0, 1, 2}) {
    gpu.generation = gpu.table({{index, 0}});
    CHECK(gpu.launch(1) == Words{index == 1 ? 1U : 2U});
  }
}

TEST_CASE("a wrong record runs no shader, and checking mode says what is wrong with it") {
  Tracing gpu({{"LANEWISE_CHECK", "1"}}, false);
  gpu.create({{Stage::RayGeneration, kPayload + "void main() { payload = 1; TRACE(ID, 0); results[ID] = payload; }"},
              kAddsOnHit,
              kAddsOnMiss});
  gpu.hit = gpu.table({{1, 10}, {1, 20}, {2, 30}, {1, 40}, {1, 50}});
  CHECK(gpu.launch(2) == Words{11, 21});
  CHECK(gpu.takeMessages().empty());

  gpu.lastTable.bytes[kRecordWords * 4 + 3] ^= std::byte{0x55};
  std::fill_n(&gpu.lastTable.bytes[3 * kRecordWords * 4], kHandleWords * 4, std::byte{0});
  gpu.hit.size -= gpu.hit.stride;
  CHECK(gpu.launch(5) == Words{11, 1, 1, 1, 51});
  CHECK(gpu.hasMessage("hit record 1 holds no handle of the bound pipeline"));
  CHECK(gpu.hasMessage("hit record 2 holds the handle of another kind of group"));
  CHECK(gpu.hasMessage("hit record 4 lies beyond the table"));
  CHECK(gpu.messages.size() == 3);

  gpu.hit.stride = uint64_t{1} << 62;
  CHECK(gpu.launch(16) == wordsOf(16, [](uint32_t id) { return id == 0 ? 11 : 1; }));
  gpu.hit.deviceAddress = 0xDEAD'0000'0000;
  CHECK(gpu.launch(2) == Words{1, 1});
  gpu.generation.deviceAddress = 64;
  CHECK(gpu.launch(2) == Words{0, 0});
  CHECK(gpu.hasMessage("ray generation record 0 lies beyond the table"));
}

TEST_CASE("rays miss a bottom level that has been overwritten, and checking mode reports that") {
  Tracing gpu({{"LANEWISE_CHECK", "1"}}, false);
  gpu.create({{Stage::RayGeneration, kPayload + "void main() { TRACE(0, 0); results[ID] = payload; }"},
              kAddsOnHit,
              kAddsOnMiss});
  gpu.hit = gpu.table({{1, 10}});
  gpu.miss = gpu.table({{2, 25}});
  VkPipeline query = gpu.computePipeline(gpu.bindings, R"(
    #extension GL_EXT_ray_query : require
    layout(binding = 0) uniform accelerationStructureEXT scene;
    layout(binding = 1) buffer Results { uint result; };
    void main() {
      rayQueryEXT query;
      rayQueryInitializeEXT(query, scene, 0, 0xFF, vec3(0), 0, vec3(0, 0, 1), 9);
      while (rayQueryProceedEXT(query)) {}
      result = 5 + rayQueryGetIntersectionTypeEXT(query, true);
    })");
  const auto queried = [&] { return gpu.runCompute(query, gpu.bindings, gpu.set), gpu.results.values()[0]; };
  CHECK(gpu.launch(1) == Words{10});
  CHECK(queried() == 6);
  CHECK(gpu.takeMessages().empty());

  std::ranges::fill(gpu.bottom.buffer.bytes, std::byte{0xAB});
  CHECK(gpu.launch(1) == Words{25});
  CHECK(queried() == 5);
  CHECK(gpu.hasMessage("invalid acceleration structure"));
  CHECK(gpu.messages.size() == 2);
}

TEST_CASE("a recursion that never ends loses the device, with a message") {
  Tracing gpu({}, false);
  gpu.create({{Stage::RayGeneration, kPayload + "void main() { TRACE(0, 0); }"},
              {Stage::ClosestHit, kIncoming + "void main() { TRACE(0, 0); TRACE(0, 0); }"}});
  gpu.hit = gpu.table({{1, 0}});
  gpu.checkLosesDevice(gpu.tracing(1), "its calls were nested 256 deep");
}

TEST_CASE("the timeout stops a loop around a trace") {
  Tracing gpu({{"LANEWISE_TIMEOUT", "0.05"}}, false);
  gpu.create({{Stage::RayGeneration, kPayload + "void main() { while (payload == 0) TRACE(0, 0); }"}});
  gpu.checkLosesDevice(gpu.tracing(1), "was stopped, since it had not ended after 0.05 s");
}

TEST_CASE("a write of an acceleration structure that names none is refused") {
  Tracing gpu({}, false);
  const VkWriteDescriptorSet write{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, gpu.set, 0, 0, 1, kStructure};
  vkUpdateDescriptorSets(gpu.device, 1, &write, 0, nullptr);
  CHECK(gpu.hasMessage("lacks the structure that its type needs"));
}

TEST_CASE("a launch past the limit loses the device, with a message") {
  Tracing gpu({}, false);
  gpu.create({{Stage::RayGeneration, "void main() {}"}});
  gpu.checkLosesDevice(gpu.tracing(1 << 16, 1 << 16, 1 << 16), "is over the limit of 1073741824");
}

TEST_CASE("a group with a shader of the wrong stage is refused, and so are handles that cannot be given") {
  Tracing gpu({}, false);
  CHECK(gpu.tryToCreate({{Stage::RayGeneration, "void main() {}"}, kAddsOnHit}) == VK_ERROR_UNKNOWN);
  CHECK(gpu.hasMessage("group 1 names stage 1 as its general shader"));

  gpu.create({{Stage::RayGeneration, "void main() {}"}});
  Words handle(kHandleWords);
  CHECK(EXTENSION_FUNCTION(gpu, vkGetRayTracingShaderGroupHandlesKHR)(gpu.device, gpu.pipeline, 1, 1, 32,
                                                                      handle.data()) == VK_ERROR_UNKNOWN);
  CHECK(gpu.hasMessage("but the pipeline has 1"));
  CHECK(EXTENSION_FUNCTION(gpu, vkGetRayTracingCaptureReplayShaderGroupHandlesKHR)(
            gpu.device, gpu.pipeline, 0, 1, 32, handle.data()) == VK_ERROR_FEATURE_NOT_PRESENT);
  CHECK(gpu.hasMessage("needs a feature that is missing"));
}

}  // namespace
}  // namespace lanewise::test
