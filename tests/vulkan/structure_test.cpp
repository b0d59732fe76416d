// Acceleration structures through the API. Rays show what each holds.
#include <algorithm>
#include <cmath>

#include "tests/vulkan/fixture/structures.h"

#define CALL_DEVICE(name, ...) DEVICE_FUNCTION(*this, name)(__VA_ARGS__)

namespace lanewise::test {
namespace {

using Distances = std::vector<float>;

constexpr auto kCompactedSize = VK_QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR;
constexpr auto kSerializedSize = VK_QUERY_TYPE_ACCELERATION_STRUCTURE_SERIALIZATION_SIZE_KHR;
constexpr auto kUpdatable = VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_KHR;

/// Ray i goes along z through (i + 0.25, 0.25). It gives its distance, or 0 for a miss.
constexpr const char* kShader = R"(
  #extension GL_EXT_ray_query : require
  layout(local_size_x = 4) in;
  layout(binding = 0) buffer Results { float distances[]; };
  layout(binding = 1) uniform accelerationStructureEXT scene;
  void main() {
    uint i = gl_LocalInvocationID.x;
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, 0, 0xff, vec3(i + 0.25, 0.25, 0), 0, vec3(0, 0, 1), 100);
    while (rayQueryProceedEXT(query)) {}
    distances[i] = rayQueryGetIntersectionTypeEXT(query, true) != 0 ? rayQueryGetIntersectionTEXT(query, true) : 0;
  })";

/// Triangle i lies across ray i, at that distance.
std::vector<Point> wallsAt(const Distances& distances) {
  std::vector<Point> vertices;
  float x = 0;
  for (const float z : distances) {
    vertices.insert(vertices.end(), {{x, 0, z}, {x + 1, 0, z}, {x, 1, z}});
    ++x;
  }
  return vertices;
}

VkTransformMatrixKHR movedBy(float x, float z) { return {{{1, 0, 0, x}, {0, 1, 0, 0}, {0, 0, 1, z}}}; }

struct Tracing : Gpu {
  explicit Tracing(bool onHost = false, const char* checks = "0", bool validated = true)
      : Gpu({{"LANEWISE_CHECK", checks}}, validated), isOnHost(onHost) {}

  Structure walls(const Distances& distances, VkBuildAccelerationStructureFlagsKHR flags = 0) {
    return structures.bottom({structures.triangles(wallsAt(distances))}, flags);
  }
  uint64_t referenceTo(const Structure& bottom) const {
    return isOnHost ? reinterpret_cast<uint64_t>(bottom.handle) : bottom.address;
  }
  Structure topOf(const Structure& bottom) { return structures.top({instanceOf({.address = referenceTo(bottom)})}); }

  VkDescriptorSet setFor(const Layout& of) {
    VkDescriptorSet set = allocateSet(of);
    write(set, 0, kStorage, VkDescriptorBufferInfo{results.handle, 0, VK_WHOLE_SIZE});
    return set;
  }
  Distances trace(VkPipeline with, const Recorder& bind) const {
    std::ranges::fill(results.bytes, std::byte{0x55});
    run([&](VkCommandBuffer commands) {
      vkCmdBindPipeline(commands, kCompute, with);
      bind(commands);
      vkCmdDispatch(commands, 1, 1, 1);
    });
    return results.values<float>();
  }
  Distances trace(VkPipeline with, const Layout& of, VkDescriptorSet set) const {
    return trace(with, [&](VkCommandBuffer commands) { bindWithSet(commands, kCompute, with, of, set); });
  }
  Distances trace(const Structure& top) {
    VkDescriptorSet set = setFor(plain);
    structures.write(set, 1, top);
    return trace(pipeline, plain, set);
  }

  uint64_t query(const Structure& structure, VkQueryType type) {
    uint64_t value = 0;
    if (isOnHost) {
      REQUIRE_VK(
          CALL_DEVICE(vkWriteAccelerationStructuresPropertiesKHR, device, 1, &structure.handle, type, 8, &value, 8));
      return value;
    }
    VkQueryPool pool = queryPool(type, 2);
    run([&](VkCommandBuffer commands) {
      CALL_DEVICE(vkCmdWriteAccelerationStructuresPropertiesKHR, commands, 1, &structure.handle, type, pool, 1);
    });
    REQUIRE_VK(vkGetQueryPoolResults(device, pool, 1, 1, 8, &value, 8, VK_QUERY_RESULT_64_BIT));
    return value;
  }

  template <typename OnQueue, typename OnHost, typename Info>
  void copy(OnQueue onQueue, OnHost onHost, const Info& info) const {
    if (!isOnHost) return run([&](VkCommandBuffer commands) { onQueue(commands, &info); });
    REQUIRE_VK(onHost(device, VK_NULL_HANDLE, &info));
  }
  Structure copyOf(const Structure& source, VkDeviceSize size, VkCopyAccelerationStructureModeKHR mode) {
    const Structure target = structures.create(size);
    copy(DEVICE_FUNCTION(*this, vkCmdCopyAccelerationStructureKHR),
         DEVICE_FUNCTION(*this, vkCopyAccelerationStructureKHR),
         VkCopyAccelerationStructureInfoKHR{VK_STRUCTURE_TYPE_COPY_ACCELERATION_STRUCTURE_INFO_KHR, nullptr,
                                            source.handle, target.handle, mode});
    return target;
  }
  Buffer serialize(const Structure& source) {
    const Buffer target = buffer(std::vector<std::byte>(query(source, kSerializedSize)));
    copy(DEVICE_FUNCTION(*this, vkCmdCopyAccelerationStructureToMemoryKHR),
         DEVICE_FUNCTION(*this, vkCopyAccelerationStructureToMemoryKHR),
         VkCopyAccelerationStructureToMemoryInfoKHR{VK_STRUCTURE_TYPE_COPY_ACCELERATION_STRUCTURE_TO_MEMORY_INFO_KHR,
                                                    nullptr,
                                                    source.handle,
                                                    {structures.addressOf(target).deviceAddress},
                                                    VK_COPY_ACCELERATION_STRUCTURE_MODE_SERIALIZE_KHR});
    return target;
  }
  Structure deserialize(const Buffer& source) {
    const Structure target = structures.create(source.values<uint64_t>().at(5));
    copy(DEVICE_FUNCTION(*this, vkCmdCopyMemoryToAccelerationStructureKHR),
         DEVICE_FUNCTION(*this, vkCopyMemoryToAccelerationStructureKHR),
         VkCopyMemoryToAccelerationStructureInfoKHR{VK_STRUCTURE_TYPE_COPY_MEMORY_TO_ACCELERATION_STRUCTURE_INFO_KHR,
                                                    nullptr, structures.addressOf(source), target.handle,
                                                    VK_COPY_ACCELERATION_STRUCTURE_MODE_DESERIALIZE_KHR});
    return target;
  }
  bool isCompatible(const Buffer& serialized) const {
    const VkAccelerationStructureVersionInfoKHR info{VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_VERSION_INFO_KHR, nullptr,
                                                     reinterpret_cast<const uint8_t*>(serialized.bytes.data())};
    VkAccelerationStructureCompatibilityKHR answer{};
    CALL_DEVICE(vkGetDeviceAccelerationStructureCompatibilityKHR, device, &info, &answer);
    return answer == VK_ACCELERATION_STRUCTURE_COMPATIBILITY_COMPATIBLE_KHR;
  }

  void buildIndirectly(const StructureBuild& build, VkDeviceAddress ranges, uint32_t stride) const {
    const uint32_t* counts = build.counts.data();
    run([&](VkCommandBuffer commands) {
      CALL_DEVICE(vkCmdBuildAccelerationStructuresIndirectKHR, commands, 1, &build.info, &ranges, &stride, &counts);
    });
  }

  bool isOnHost;
  Structures structures{*this, isOnHost};
  Buffer results = buffer(Distances(4));
  Layout plain = layout({kStorage, kStructure});
  VkPipelineShaderStageCreateInfo tracer = stage(shader::Stage::Compute, kShader);
  VkPipeline pipeline = computePipeline(plain, tracer);
};

void onQueueAndHost(void (*test)(Tracing& gpu)) {
  for (const bool isOnHost : {false, true}) {
    CAPTURE(isOnHost);
    // The validation layer wraps handles, and misses those that a serialized structure holds.
    Tracing gpu(isOnHost, "0", !isOnHost);
    test(gpu);
  }
}

TEST_CASE("a build follows offsets, indices, transforms and pointers, and leaves out what is inactive") {
  onQueueAndHost([](Tracing& gpu) {
    Structures& structures = gpu.structures;
    Geometry listed = structures.triangles(wallsAt({9, 9, 3, NAN}));
    listed.range = {.primitiveCount = 1, .primitiveOffset = 3 * sizeof(Point), .firstVertex = 3};
    Geometry indexed = structures.triangles(wallsAt({9, 2}), {0xffff'ffff, 0x0001'0000, 0x0000'0002});
    indexed.info.geometry.triangles.indexType = VK_INDEX_TYPE_UINT16;
    indexed.info.geometry.triangles.transformData =
        structures.addressOf(structures.input<VkTransformMatrixKHR>({kIdentity, movedBy(-1, 5)}));
    indexed.range = {1, 4, 3, sizeof(VkTransformMatrixKHR)};
    const Geometry inactive = structures.triangles({{1, 0, 1}, {NAN, 0, 1}, {1, 1, 1}});
    const Structure bottom = structures.bottom({listed, inactive, indexed});

    const Structure named{.address = gpu.referenceTo(bottom)};
    const Buffer instances = structures.input<VkAccelerationStructureInstanceKHR>(
        {instanceOf(named, movedBy(3, 1)), instanceOf({}), instanceOf(named)});
    const uint64_t first = structures.addressOf(instances).deviceAddress;
    Geometry pointers = structures.instances({});
    pointers.info.geometry.instances.arrayOfPointers = VK_TRUE;
    pointers.info.geometry.instances.data =
        structures.addressOf(structures.input<uint64_t>({0, 0, first + 128, first + 64, first}));
    pointers.range = {.primitiveCount = 3, .primitiveOffset = 16};
    CHECK(gpu.trace(structures.run(structures.prepare({pointers}))) == Distances{7, 0, 3, 8});
    CHECK(gpu.trace(structures.top({})) == Distances(4));
    CHECK(gpu.trace(gpu.topOf(structures.bottom({}))) == Distances(4));
  });
}

TEST_CASE("an update moves triangles and instances, in place or into another structure") {
  onQueueAndHost([](Tracing& gpu) {
    const auto update = [&](const Structure& source, const Geometry& geometry, bool isInPlace) {
      StructureBuild build = gpu.structures.prepare({geometry}, kUpdatable);
      if (isInPlace) build.target = source;
      build.info.mode = VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR;
      build.info.srcAccelerationStructure = source.handle;
      build.info.dstAccelerationStructure = build.target.handle;
      return gpu.structures.run(build);
    };
    const Structure bottom = gpu.walls({1, 2}, kUpdatable);
    const Structure other = update(bottom, gpu.structures.triangles(wallsAt({5, 6})), false);
    const Structure top = gpu.structures.top({instanceOf({.address = gpu.referenceTo(bottom)})}, kUpdatable);
    CHECK(gpu.trace(top) == Distances{1, 2, 0, 0});
    update(top, gpu.structures.instances({instanceOf({.address = gpu.referenceTo(other)}, movedBy(2, 0))}), true);
    CHECK(gpu.trace(top) == Distances{0, 0, 5, 6});
    update(bottom, gpu.structures.triangles(wallsAt({7, 8})), true);
    CHECK(gpu.trace(gpu.topOf(bottom)) == Distances{7, 8, 0, 0});
  });
}

TEST_CASE("a compacted structure is smaller, and it and a clone outlive their source") {
  onQueueAndHost([](Tracing& gpu) {
    const Structure source = gpu.walls(Distances(20'000, 4), VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_COMPACTION_BIT_KHR);
    const uint64_t size = gpu.query(source, kCompactedSize);
    CHECK(size < source.buffer.bytes.size() * 0.9);
    const Structure compact = gpu.copyOf(source, size, VK_COPY_ACCELERATION_STRUCTURE_MODE_COMPACT_KHR);
    const Structure clone =
        gpu.copyOf(source, source.buffer.bytes.size(), VK_COPY_ACCELERATION_STRUCTURE_MODE_CLONE_KHR);
    std::ranges::fill(source.buffer.bytes, std::byte{});
    CHECK(gpu.trace(gpu.topOf(compact)) == Distances(4, 4));
    CHECK(gpu.trace(gpu.topOf(clone)) == Distances(4, 4));
  });
}

TEST_CASE("a serialized top level lists its bottom levels, which the application may replace") {
  onQueueAndHost([](Tracing& gpu) {
    const Structure bottom = gpu.walls({1, 2, 3});
    const Buffer savedBottom = gpu.serialize(bottom);
    const Buffer saved = gpu.serialize(gpu.topOf(bottom));
    const std::vector header = saved.values<uint64_t>();
    CHECK(header[4] == saved.bytes.size());
    CHECK(header[6] == 1);
    CHECK(header[7] == gpu.referenceTo(bottom));
    CHECK(savedBottom.values<uint64_t>()[6] == 0);
    VkPhysicalDeviceIDProperties ids{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &ids};
    vkGetPhysicalDeviceProperties2(gpu.physicalDevice, &properties);
    CHECK(std::memcmp(saved.bytes.data(), ids.driverUUID, VK_UUID_SIZE) == 0);
    CHECK(gpu.isCompatible(saved));

    std::ranges::fill(bottom.buffer.bytes, std::byte{});
    const uint64_t replacement = gpu.referenceTo(gpu.deserialize(savedBottom));
    std::memcpy(&saved.bytes[56], &replacement, sizeof replacement);
    CHECK(gpu.trace(gpu.deserialize(saved)) == Distances{1, 2, 3, 0});
    saved.bytes[31] ^= std::byte{1};
    CHECK_FALSE(gpu.isCompatible(saved));
  });
}

struct Unvalidated : Tracing {
  Unvalidated() : Tracing(false, "0", false) {}
};

TEST_CASE_FIXTURE(Unvalidated, "queries tell a structure's size and the number of its bottom levels") {
  const Structure bottom = walls({1});
  const Structure top = structures.top({instanceOf(bottom), instanceOf(bottom), instanceOf(bottom)});
  const std::vector header = serialize(top).values<uint64_t>();
  CHECK(query(top, VK_QUERY_TYPE_ACCELERATION_STRUCTURE_SIZE_KHR) == header[5]);
  CHECK(query(top, VK_QUERY_TYPE_ACCELERATION_STRUCTURE_SERIALIZATION_BOTTOM_LEVEL_POINTERS_KHR) == 3);
  CHECK(query(bottom, VK_QUERY_TYPE_ACCELERATION_STRUCTURE_SERIALIZATION_BOTTOM_LEVEL_POINTERS_KHR) == 0);
}

TEST_CASE_FIXTURE(Unvalidated, "vertices may start before their memory, if the first that is used lies in it") {
  Geometry geometry = structures.triangles(wallsAt({2}));
  geometry.range.firstVertex = 10;
  geometry.info.geometry.triangles.maxVertex += 10;
  geometry.info.geometry.triangles.vertexData.deviceAddress -= 10 * sizeof(Point);
  CHECK(trace(topOf(structures.bottom({geometry}))) == Distances{2, 0, 0, 0});
}

TEST_CASE("on the host, an index past the last vertex and a wild handle are left out") {
  Tracing gpu(true, "0", false);
  Geometry geometry = gpu.structures.triangles(wallsAt({9, 2, 3}), {0, 1, 2, 3, 4, 5, 0, 1, 1 << 30});
  geometry.range.firstVertex = 3;
  geometry.info.geometry.triangles.maxVertex = 7;
  const Structure named{.address = gpu.referenceTo(gpu.structures.bottom({geometry}))};
  CHECK(gpu.trace(gpu.structures.top({instanceOf({.address = 8}), instanceOf(named)})) == Distances{0, 2, 0, 0});
}

TEST_CASE_FIXTURE(Tracing, "an indirect build takes its ranges from memory") {
  const Geometry geometry = structures.triangles(wallsAt({1, 2, 3, 4}));
  const StructureBuild build = structures.prepare({geometry, geometry});
  const Buffer ranges = buffer(Words{1, 0, 0, 0, 99, 2, 0, 6, 0});
  buildIndirectly(build, addressOf(ranges.handle), 20);
  CHECK(trace(topOf(build.target)) == Distances{1, 0, 3, 4});
}

TEST_CASE_FIXTURE(Tracing, "a build reads what the commands before its barrier write, and keeps its own arguments") {
  const Geometry geometry = structures.triangles(wallsAt({9, 9}));
  const Buffer vertices = buffer(wallsAt({1, 2}));
  std::array builds{structures.prepare({geometry}), structures.prepare({structures.triangles(wallsAt({3}))})};
  VkCommandBuffer recorded = record([&](VkCommandBuffer commands) {
    const VkBufferCopy all{0, 0, vertices.bytes.size()};
    vkCmdCopyBuffer(commands, vertices.handle, geometry.data.handle, 1, &all);
    barrier(commands);
    const VkAccelerationStructureGeometryKHR* pointer = builds[1].geometries.data();
    std::array infos{builds[0].info, builds[1].info};
    infos[1].pGeometries = nullptr;
    infos[1].ppGeometries = &pointer;
    const std::array ranges{builds[0].ranges.data(), builds[1].ranges.data()};
    CALL_DEVICE(vkCmdBuildAccelerationStructuresKHR, commands, 2, infos.data(), ranges.data());
  });
  builds[0].ranges[0] = {};
  builds[1].geometries[0] = {};
  submit(recorded);
  CHECK(trace(structures.top({instanceOf(builds[0].target), instanceOf(builds[1].target, movedBy(3, 0))})) ==
        Distances{1, 2, 0, 3});
}

TEST_CASE("a command that is given a deferred operation completes at once") {
  Tracing gpu(true);
  VkDeferredOperationKHR operation = VK_NULL_HANDLE;
  REQUIRE_VK(DEVICE_FUNCTION(gpu, vkCreateDeferredOperationKHR)(gpu.device, nullptr, &operation));
  gpu.own(DEVICE_FUNCTION(gpu, vkDestroyDeferredOperationKHR), operation);
  const StructureBuild build = gpu.structures.prepare({gpu.structures.triangles(wallsAt({5}))});
  const VkAccelerationStructureBuildRangeInfoKHR* ranges = build.ranges.data();
  CHECK(DEVICE_FUNCTION(gpu, vkBuildAccelerationStructuresKHR)(gpu.device, operation, 1, &build.info, &ranges) ==
        VK_OPERATION_NOT_DEFERRED_KHR);
  CHECK(DEVICE_FUNCTION(gpu, vkGetDeferredOperationMaxConcurrencyKHR)(gpu.device, operation) == 0);
  CHECK(DEVICE_FUNCTION(gpu, vkDeferredOperationJoinKHR)(gpu.device, operation) == VK_SUCCESS);
  CHECK(DEVICE_FUNCTION(gpu, vkGetDeferredOperationResultKHR)(gpu.device, operation) == VK_SUCCESS);
  CHECK(gpu.trace(gpu.topOf(build.target)) == Distances{5, 0, 0, 0});
}

TEST_CASE_FIXTURE(Unvalidated, "a structure can be made from an address, or in a buffer that gets its memory later") {
  const Structure top = topOf(walls({6}));
  const VkDeviceSize size = top.buffer.bytes.size();
  const auto destroy = DEVICE_FUNCTION(*this, vkDestroyAccelerationStructureKHR);
  const Structure alias{
      make(DEVICE_FUNCTION(*this, vkCreateAccelerationStructure2KHR), destroy,
           {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_2_KHR, .addressRange = {top.address, size}})};
  CHECK(trace(alias) == Distances{6, 0, 0, 0});

  VkBuffer late = make(vkCreateBuffer, vkDestroyBuffer,
                       {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                        .size = size + 512,
                        .usage = VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR});
  const VkAccelerationStructureDeviceAddressInfoKHR info{
      VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR, nullptr,
      make(DEVICE_FUNCTION(*this, vkCreateAccelerationStructureKHR), destroy,
           {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
            .buffer = late,
            .offset = 512,
            .size = size})};
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device, late, &needs);
  CHECK(needs.alignment == 256);
  REQUIRE_VK(vkBindBufferMemory(device, late, allocate(needs.size + 256), 256));
  CHECK(CALL_DEVICE(vkGetAccelerationStructureDeviceAddressKHR, device, &info) == addressOf(late) + 512);
}

TEST_CASE_FIXTURE(Gpu, "vertices of the required formats can be built from, and integers cannot") {
  const auto isOffered = [&](VkFormat format) {
    VkFormatProperties properties;
    vkGetPhysicalDeviceFormatProperties(physicalDevice, format, &properties);
    return (properties.bufferFeatures & VK_FORMAT_FEATURE_ACCELERATION_STRUCTURE_VERTEX_BUFFER_BIT_KHR) != 0;
  };
  for (const VkFormat format : {VK_FORMAT_R32G32_SFLOAT, VK_FORMAT_R32G32B32_SFLOAT, VK_FORMAT_R16G16_SFLOAT,
                                VK_FORMAT_R16G16B16A16_SFLOAT, VK_FORMAT_R16G16_SNORM, VK_FORMAT_R16G16B16A16_SNORM})
    CHECK(isOffered(format));
  CHECK_FALSE(isOffered(VK_FORMAT_R32G32B32_UINT));
}

TEST_CASE_FIXTURE(Tracing, "a structure's descriptor can be null, copied, mutable, pushed, or written by a template") {
  const Structure top = topOf(walls({1, 2}));
  const Distances expected{1, 2, 0, 0};
  CHECK(trace({}) == Distances(4));

  VkDescriptorSet set = setFor(plain);
  const VkDescriptorUpdateTemplateEntry entry{1, 0, 1, kStructure, offsetof(Structure, handle), 0};
  VkDescriptorUpdateTemplate updates = make(vkCreateDescriptorUpdateTemplate, vkDestroyDescriptorUpdateTemplate,
                                            {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
                                             .descriptorUpdateEntryCount = 1,
                                             .pDescriptorUpdateEntries = &entry,
                                             .descriptorSetLayout = plain.setLayout});
  vkUpdateDescriptorSetWithTemplate(device, set, updates, &top);
  CHECK(trace(pipeline, plain, set) == expected);

  const std::array types{VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, kStructure};
  const std::array lists{VkMutableDescriptorTypeListEXT{}, VkMutableDescriptorTypeListEXT{2, types.data()}};
  const VkMutableDescriptorTypeCreateInfoEXT choices{VK_STRUCTURE_TYPE_MUTABLE_DESCRIPTOR_TYPE_CREATE_INFO_EXT, nullptr,
                                                     2, lists.data()};
  const Layout changing =
      layout({plain.bindings[0], {1, VK_DESCRIPTOR_TYPE_MUTABLE_EXT, 1, VK_SHADER_STAGE_ALL}}, 0, &choices);
  VkDescriptorSet copied = setFor(changing);
  const VkCopyDescriptorSet copy{VK_STRUCTURE_TYPE_COPY_DESCRIPTOR_SET, nullptr, set, 1, 0, copied, 1, 0, 1};
  vkUpdateDescriptorSets(device, 0, nullptr, 1, &copy);
  CHECK(trace(computePipeline(changing, tracer), changing, copied) == expected);

  const Layout pushed = layout(plain.bindings, VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT);
  const VkDescriptorBufferInfo output{results.handle, 0, VK_WHOLE_SIZE};
  const VkWriteDescriptorSetAccelerationStructureKHR handles{
      VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR, nullptr, 1, &top.handle};
  const VkWriteDescriptorSet writes[] = {
      {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, VK_NULL_HANDLE, 0, 0, 1, kStorage, nullptr, &output},
      {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, &handles, VK_NULL_HANDLE, 1, 0, 1, kStructure}};
  const Recorder push = [&](VkCommandBuffer commands) {
    CALL_DEVICE(vkCmdPushDescriptorSetKHR, commands, kCompute, pushed.handle, 0, 2, writes);
  };
  CHECK(trace(computePipeline(pushed, tracer), push) == expected);
}

TEST_CASE_FIXTURE(Tracing, "a structure's descriptor can be in a descriptor buffer") {
  const Structure top = topOf(walls({1, 2}));
  const Layout inBuffer = layout(plain.bindings, VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT);
  constexpr VkBufferUsageFlags kUsage = VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT;
  const Buffer records = bufferOfBytes(std::vector<std::byte>(256), kUsage);
  const VkDescriptorAddressInfoEXT output{VK_STRUCTURE_TYPE_DESCRIPTOR_ADDRESS_INFO_EXT, nullptr,
                                          addressOf(results.handle), results.bytes.size()};
  const VkDescriptorDataEXT data[] = {{.pStorageBuffer = &output}, {.accelerationStructure = top.address}};
  for (uint32_t binding = 0; binding < 2; ++binding) {
    VkDeviceSize offset = 0;
    CALL_DEVICE(vkGetDescriptorSetLayoutBindingOffsetEXT, device, inBuffer.setLayout, binding, &offset);
    const VkDescriptorGetInfoEXT info{VK_STRUCTURE_TYPE_DESCRIPTOR_GET_INFO_EXT, nullptr,
                                      plain.bindings[binding].descriptorType, data[binding]};
    CALL_DEVICE(vkGetDescriptorEXT, device, &info, 16, &records.bytes[offset]);
  }
  const Recorder bind = [&](VkCommandBuffer commands) {
    const VkDescriptorBufferBindingInfoEXT info{VK_STRUCTURE_TYPE_DESCRIPTOR_BUFFER_BINDING_INFO_EXT, nullptr,
                                                addressOf(records.handle), kUsage};
    CALL_DEVICE(vkCmdBindDescriptorBuffersEXT, commands, 1, &info);
    const uint32_t index = 0;
    const VkDeviceSize start = 0;
    CALL_DEVICE(vkCmdSetDescriptorBufferOffsetsEXT, commands, kCompute, inBuffer.handle, 0, 1, &index, &start);
  };
  CHECK(trace(computePipeline(inBuffer, tracer, VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT), bind) ==
        Distances{1, 2, 0, 0});
}

TEST_CASE_FIXTURE(Tracing, "with heaps, a structure is a descriptor in one or a pushed address") {
  const Buffer heap = bufferOfBytes(std::vector<std::byte>(256), VK_BUFFER_USAGE_DESCRIPTOR_HEAP_BIT_EXT);
  const VkDeviceAddressRangeEXT inHeap{topOf(walls({1, 2})).address, 0};
  const VkResourceDescriptorInfoEXT descriptor{
      VK_STRUCTURE_TYPE_RESOURCE_DESCRIPTOR_INFO_EXT, nullptr, kStructure, {.pAddressRange = &inHeap}};
  const VkHostAddressRangeEXT target{&heap.bytes[32],
                                     CALL_EXTENSION(vkGetPhysicalDeviceDescriptorSizeEXT, physicalDevice, kStructure)};
  REQUIRE_VK(CALL_DEVICE(vkWriteResourceDescriptorsEXT, device, 1, &descriptor, &target));
  const std::array pushed{addressOf(results.handle), topOf(walls({3})).address};
  const Recorder bind = [&](VkCommandBuffer commands) {
    const VkBindHeapInfoEXT info{
        VK_STRUCTURE_TYPE_BIND_HEAP_INFO_EXT, nullptr, {addressOf(heap.handle), heap.bytes.size()}};
    CALL_DEVICE(vkCmdBindResourceHeapEXT, commands, &info);
    const VkPushDataInfoEXT data{VK_STRUCTURE_TYPE_PUSH_DATA_INFO_EXT, nullptr, 0, {pushed.data(), sizeof pushed}};
    CALL_DEVICE(vkCmdPushDataEXT, commands, &data);
  };
  const auto traceWith = [&](VkDescriptorMappingSourceEXT source, const VkDescriptorMappingSourceDataEXT& data) {
    constexpr auto kType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_AND_BINDING_MAPPING_EXT;
    const VkDescriptorSetAndBindingMappingEXT mappings[] = {
        {kType, nullptr, 0, 0, 1, VK_SPIRV_RESOURCE_TYPE_ALL_EXT, VK_DESCRIPTOR_MAPPING_SOURCE_PUSH_ADDRESS_EXT},
        {kType, nullptr, 0, 1, 1, VK_SPIRV_RESOURCE_TYPE_ACCELERATION_STRUCTURE_BIT_EXT, source, data}};
    const VkShaderDescriptorSetAndBindingMappingInfoEXT mapped{
        VK_STRUCTURE_TYPE_SHADER_DESCRIPTOR_SET_AND_BINDING_MAPPING_INFO_EXT, nullptr, 2, mappings};
    const VkPipelineCreateFlags2CreateInfo flags{VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO, nullptr,
                                                 VK_PIPELINE_CREATE_2_DESCRIPTOR_HEAP_BIT_EXT};
    VkComputePipelineCreateInfo info{VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, &flags, 0, tracer};
    info.stage.pNext = &mapped;
    VkPipeline made = VK_NULL_HANDLE;
    REQUIRE_VK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &made));
    return trace(own(vkDestroyPipeline, made), bind);
  };
  CHECK(traceWith(VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_CONSTANT_OFFSET_EXT, {.constantOffset = {32}}) ==
        Distances{1, 2, 0, 0});
  CHECK(traceWith(VK_DESCRIPTOR_MAPPING_SOURCE_PUSH_ADDRESS_EXT, {.pushAddressOffset = 8}) == Distances{3, 0, 0, 0});
}

struct Checked : Tracing {
  Checked() : Tracing(false, "1", false) {}
  bool hasReported(std::string_view text) {
    const std::vector messages = takeMessages();
    return messages.size() == 1 && messages[0].find(text) != std::string::npos;
  }
};

TEST_CASE_FIXTURE(Checked, "a wild index, vertex address or transform leaves out its triangles, and is reported") {
  std::vector geometries(3, structures.triangles(wallsAt({1, 2}), {0, 1, 2, 3, 4, 1 << 30}));
  geometries[1].info.geometry.triangles.vertexData.deviceAddress = 0x1234'5678'9abc;
  geometries[2] = structures.triangles(wallsAt({0.5}));
  geometries[2].info.geometry.triangles.transformData.deviceAddress = 16;
  const Structure bottom = structures.bottom(geometries);
  CHECK(hasReported("a primitive of an acceleration structure"));
  CHECK(trace(structures.top({instanceOf({.address = 0xdead'0000'0000}), instanceOf(bottom)})) ==
        Distances{1, 0, 0, 0});
  CHECK(hasReported("an instance names no bottom level"));
}

TEST_CASE_FIXTURE(Checked, "an indirect build stops at its greatest count, and builds nothing from a wild range") {
  Geometry geometry = structures.triangles(wallsAt({1, 2, 3}));
  geometry.range.primitiveCount = 2;
  const StructureBuild build = structures.prepare({geometry});
  const VkDeviceAddress ranges = addressOf(buffer(Words{UINT32_MAX, 0, 0, 0}).handle);
  buildIndirectly(build, ranges, 16);
  CHECK(hasReported("too large"));
  CHECK(trace(topOf(build.target)) == Distances{1, 2, 0, 0});
  buildIndirectly(build, ranges + 4, 16);
  CHECK(hasReported("lies outside its memory"));
  CHECK(trace(topOf(build.target)) == Distances(4));
}

TEST_CASE_FIXTURE(Checked, "a copy of a damaged structure, or into too little room, writes nothing and is reported") {
  const Structure source = walls({1, 2});
  const auto isUntouched = [](const Structure& target) {
    return std::ranges::all_of(target.buffer.bytes, [](std::byte byte) { return byte == std::byte{}; });
  };
  CHECK(isUntouched(copyOf(source, 256, VK_COPY_ACCELERATION_STRUCTURE_MODE_CLONE_KHR)));
  CHECK(hasReported("too large"));
  const Buffer saved = serialize(source);
  saved.bytes[55] = std::byte{0x40};
  CHECK(isUntouched(deserialize(saved)));
  CHECK(hasReported("the source of an update or a copy"));
  source.buffer.bytes[7] = std::byte{0x40};
  CHECK(isUntouched(copyOf(source, 4096, VK_COPY_ACCELERATION_STRUCTURE_MODE_CLONE_KHR)));
  CHECK(query(source, kCompactedSize) == 0);
  CHECK(hasReported("not built, or damaged"));
}

}  // namespace
}  // namespace lanewise::test
