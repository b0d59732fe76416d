// How vertices, indices and instances are read.
#include <doctest/doctest.h>
#include <vulkan/vulkan_core.h>

#include <cmath>

#include "tests/rays/built.h"

namespace lanewise::test {
namespace {

using enum abi::StructureKind;
using Floats = std::vector<float>;

template <typename T>
rays::ConstBytes bytesOf(const std::vector<T>& values) {
  return std::as_bytes(std::span(values));
}

TEST_CASE_FIXTURE(Building, "vertices of each kind of format have the values that Vulkan defines") {
  const auto pointsOf = [&]<typename T>(VkFormat format, const std::vector<T>& data) {
    const rays::Geometry geometry{1, false, bytesOf(data), data.size() * sizeof(T) / 3, &abi::formatOf(format)};
    return Contents(build(Triangles, {geometry})).entries.at(0).points;
  };
  using Shorts = std::vector<uint16_t>;
  using Chars = std::vector<uint8_t>;
  CHECK(pointsOf(VK_FORMAT_R32G32_SFLOAT, Floats{1, 2, 3, 4, 5, 7}) == Floats{1, 2, 0, 3, 4, 0, 5, 7, 0});
  CHECK(pointsOf(VK_FORMAT_R32G32B32A32_SFLOAT, Floats{1, 2, 3, NAN, 4, 5, 6, 0, 7, 8, 0, 0}) ==
        Floats{1, 2, 3, 4, 5, 6, 7, 8, 0});
  CHECK(pointsOf(VK_FORMAT_R16G16B16_SFLOAT, Shorts{0x3c00, 0xc000, 0x7bff, 1, 0, 0x3800, 0, 0, 0}) ==
        Floats{1, -2, 65504, 0x1p-24F, 0, 0.5F, 0, 0, 0});
  CHECK(pointsOf(VK_FORMAT_R16G16_SNORM, Shorts{0x8000, 0x8001, 0x7fff, 0, 1, 0xffff}) ==
        Floats{-1, -1, 0, 1, 0, 0, 1.0F / 32767, -1.0F / 32767, 0});
  CHECK(pointsOf(VK_FORMAT_B8G8R8A8_UNORM, Chars{255, 0, 0, 9, 0, 51, 0, 9, 0, 0, 255, 9}) ==
        Floats{0, 0, 1, 0, 0.2F, 0, 1, 0, 0});
  CHECK(pointsOf(VK_FORMAT_A2B10G10R10_UNORM_PACK32, std::vector<uint32_t>{1023, 341 << 10, 0xfff0'0000}) ==
        Floats{1, 0, 0, 0, 1.0F / 3, 0, 0, 0, 1});

  const Shorts inactive{0x7e00, 0, 0, 0, 0, 0};
  CHECK(Contents(build(Triangles, {{1, false, bytesOf(inactive), 4, &abi::formatOf(VK_FORMAT_R16G16_SFLOAT)}}))
            .entries.empty());
}

TEST_CASE_FIXTURE(Building, "indices of each size choose the vertices, and a transform moves the vertices") {
  const std::vector<Corners> vertices{{{{9, 9, 9}, {1, 0, 0}, {0, 1, 0}}}, {{{0, 0, 1}, {9, 9, 9}, {9, 9, 9}}}};
  for (const uint32_t size : {1, 2, 4}) {
    std::vector<uint8_t> indices(3 * size);
    indices[0] = 3;
    indices[size] = 1;
    indices[2 * size] = 2;
    rays::Geometry geometry = geometryOf(vertices);
    geometry.count = 1;
    geometry.indices = bytesOf(indices);
    geometry.indexBytes = size;
    geometry.transform = {1, 2, 3, 10, 4, 5, 6, 20, 7, 8, 0, 30};
    CHECK(Contents(build(Triangles, {geometry})).entries.at(0).points == Floats{13, 26, 30, 11, 24, 37, 12, 25, 38});
  }
}

TEST_CASE("a primitive whose index, vertex or box lies outside its memory is left out and reported") {
  const std::vector<Corners> vertices{{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}}};
  const std::vector<uint32_t> indices{0, 1, 2, 0, 1, 3, UINT32_MAX, 0, 0, 0, 1};
  const std::vector<abi::Bounds> boxes(1);
  const auto check = [](abi::StructureKind kind, rays::Geometry geometry, const Names& expected) {
    const Building building;
    geometry.count = 4;
    CHECK(Contents(building.build(kind, {geometry})).names() == expected);
    CHECK(building.context.has(rays::Fault::Primitive));
  };
  rays::Geometry geometry = geometryOf(vertices);
  check(Triangles, geometry, {{0, 0}});
  check(Boxes, geometryOf(boxes), {{0, 0}});
  geometry.indices = bytesOf(indices);
  geometry.indexBytes = 4;
  check(Triangles, geometry, {{0, 0}});
  geometry.stride = uint64_t{1} << 63;
  check(Triangles, geometry, {});
}

struct Instancing : Building {
  VkAccelerationStructureInstanceKHR instance(const abi::Transform& transform) const {
    return {.transform = std::bit_cast<VkTransformMatrixKHR>(transform), .accelerationStructureReference = address};
  }
  Memory top(const std::vector<VkAccelerationStructureInstanceKHR>& instances, unsigned threads = 1) const {
    return build(Instances, {{static_cast<uint32_t>(instances.size()), false, bytesOf(instances), sizeof instances[0]}},
                 threads);
  }

  const std::vector<abi::Bounds> cube{{{0, 0, 0}, {1, 1, 1}}};
  Memory bottom = build(Boxes, {geometryOf(cube)});
  uint64_t address = addresses.addressOf(&bottom, bottom);
};

TEST_CASE_FIXTURE(Instancing, "an instance has its inverse, and a box a little larger than its bottom level's") {
  const Memory memory = top({instance({0, -2, 0, 10, 4, 0, 0, 20, 0, 0, 8, 32})});
  const auto made = rays::read<abi::Instance>(&memory[abi::kFirstInstance]);
  CHECK(made.structure == address);
  CHECK(made.worldToObject == abi::Transform{0, 0.25F, 0, -5, -0.5F, 0, 0, 5, 0, 0, 0.125F, -4});
  const Floats planes = Contents(memory).entries.at(0).points;
  const Floats exact{8, 20, 32, 10, 24, 40};
  for (size_t i = 0; i < exact.size(); ++i) {
    const float margin = i < 3 ? exact[i] - planes[i] : planes[i] - exact[i];
    CHECK((margin > exact[i] * 0x1p-22F && margin < 1e-3F));
  }
}

TEST_CASE_FIXTURE(Instancing,
                  "null, singular, infinite and wild instances have no box, and only wild ones are reported") {
  const abi::Transform identity{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0};
  std::vector instances{instance(identity), instance({1, 1, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0}),
                        instance({1, 0, 0, INFINITY, 0, 1, 0, 0, 0, 0, 1, 0}),
                        instance({NAN, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0})};
  instances[0].accelerationStructureReference = 0;
  CHECK(Contents(top(instances)).names() == Names{{0, 1}, {0, 2}, {0, 3}});
  CHECK_FALSE(context.has(rays::Fault::BottomLevel));
  for (const uint64_t wild : {uint64_t{1}, address + 8, address + bottom.size() - 4, UINT64_MAX}) {
    instances[0].accelerationStructureReference = wild;
    CHECK(Contents(top(instances)).header.bounds.lower[0] == INFINITY);
  }
  CHECK(context.has(rays::Fault::BottomLevel));
}

TEST_CASE_FIXTURE(Instancing, "eight instances take one node, and thousands are the same at any thread count") {
  std::vector<VkAccelerationStructureInstanceKHR> instances;
  for (uint32_t i = 0; i < 5000; ++i) {
    instances.push_back(instance({1, 0, 0, static_cast<float>(i * i % 101), 0, 1, 0, 0, 0, 0, 1, i * 0.01F}));
    if (instances.size() <= 8) CHECK(Contents(top(instances)).header.nodeCount == 1);
  }
  const Memory alone = top(instances);
  CHECK(Contents(alone).entries.size() == instances.size());
  CHECK((top(instances, 3) == alone));
}

}  // namespace
}  // namespace lanewise::test
