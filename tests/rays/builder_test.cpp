// The shape of trees, for seeded scenes of every awkward kind.
#include <doctest/doctest.h>

#include <cmath>
#include <random>

#include "runtime/rays/build/copies.h"
#include "runtime/rays/build/layout.h"
#include "tests/rays/built.h"

namespace lanewise::test {
namespace {

using enum abi::StructureKind;

struct Random {
  float operator()() { return static_cast<float>(engine() >> 8) * 0x1p-24F; }
  Point point(float scale) { return {(*this)() * scale, (*this)() * scale, (*this)() * scale}; }
  Corners near(Point at, float size) {
    Corners corners{point(size), point(size), point(size)};
    for (Point& corner : corners) corner = {corner[0] + at[0], corner[1] + at[1], corner[2] + at[2]};
    return corners;
  }
  std::mt19937 engine;
};

struct Scene {
  const char* name;
  Corners (*triangle)(uint32_t index, Random& random);
};

constexpr std::array kOddValues{0.0F, -0.0F, 1.0F, 1e-45F, 3e38F, -3e38F, 2e37F, -2e37F, INFINITY, -INFINITY, NAN};

constexpr Scene kScenes[] = {
    {"even", [](uint32_t, Random& random) { return random.near(random.point(100), 1); }},
    {"overlapping", [](uint32_t, Random& random) { return random.near({}, 1); }},
    {"identical", [](uint32_t, Random&) { return Corners{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}}; }},
    {"clustered", [](uint32_t i, Random& random) { return random.near({i % 5 * 1e6F, i % 3 * 1e3F, 0}, 1e-1F); }},
    {"points on a line", [](uint32_t i, Random& random) { return random.near({i * 1.0F, 0, 0}, 0); }},
    {"exponential",
     [](uint32_t i, Random& random) {
       // The largest box is always a small part, so a node spends all its splits on peeling off a few primitives.
       const float scale = std::ldexp(1.0F, i < 1920 ? 120 - static_cast<int>(i / 8) : -120);
       return random.near(random.point(scale), scale * 1e-3F);
     }},
    {"odd values",
     [](uint32_t, Random& random) {
       Corners corners = random.near({}, 1);
       for (int i = 0; i < 2; ++i)
         corners[random.engine() % 3][random.engine() % 3] = kOddValues[random.engine() % kOddValues.size()];
       return corners;
     }},
};

std::vector<Corners> trianglesOf(const Scene& scene, uint32_t count, uint32_t seed = 0) {
  Random random{std::mt19937(count + seed)};
  std::vector<Corners> triangles;
  for (uint32_t i = 0; i < count; ++i) triangles.push_back(scene.triangle(i, random));
  return triangles;
}

std::vector<abi::Bounds> boxesOf(const std::vector<Corners>& triangles) {
  std::vector<abi::Bounds> boxes;
  for (const Corners& corners : triangles) {
    abi::Bounds& box = boxes.emplace_back();
    for (size_t i = 0; i < 3; ++i) std::tie(box.lower[i], box.upper[i]) = std::minmax(corners[0][i], corners[1][i]);
  }
  return boxes;
}

bool isActive(const Corners& corners) {
  return std::ranges::none_of(corners, [](const Point& corner) { return std::isnan(corner[0]); });
}
bool isActive(const abi::Bounds& box) { return !std::isnan(box.lower[0]); }

template <typename Primitive>
Names activeIn(const std::vector<Primitive>& primitives) {
  Names names;
  for (uint32_t i = 0; i < primitives.size(); ++i) {
    if (isActive(primitives[i])) names.emplace_hint(names.end(), 0, i);
  }
  return names;
}

bool hasCorners(const Contents& contents, const std::vector<Corners>& triangles) {
  return std::ranges::all_of(contents.entries, [&](const Contents::Entry& entry) {
    return std::ranges::equal(entry.points, std::bit_cast<std::array<float, 9>>(triangles.at(entry.primitive)));
  });
}

TEST_CASE_FIXTURE(Building, "a tree of any scene fits its bound, nests, and holds each active primitive once") {
  for (const Scene& scene : kScenes) {
    for (const uint32_t count : {0, 1, 2, 3, 7, 8, 9, 24, 57, 64, 65, 513, 5000}) {
      INFO(scene.name << ", " << count);
      const std::vector<Corners> triangles = trianglesOf(scene, count);
      CHECK(Contents(build(Triangles, {geometryOf(triangles)})).names() == activeIn(triangles));
      const std::vector<abi::Bounds> boxes = boxesOf(triangles);
      CHECK(Contents(build(Boxes, {geometryOf(boxes)})).names() == activeIn(boxes));
    }
  }
  CHECK_FALSE(context.has(rays::Fault::Primitive));
}

TEST_CASE_FIXTURE(Building, "boxes of every size around one corner make a deep tree, but none too deep") {
  for (const uint32_t count : {4000, 12'000}) {
    std::vector<abi::Bounds> boxes;
    Random random;
    for (uint32_t i = 0; i < count; ++i) {
      const float size = std::ldexp(1 + random(), 120 - static_cast<int>(std::min(i / 8, 236U)));
      boxes.push_back({{}, {size, size, size}});
    }
    const Contents contents(build(Boxes, {geometryOf(boxes)}));
    CHECK(contents.entries.size() == count);
    CHECK(contents.depth > 12);
  }
}

TEST_CASE_FIXTURE(Building, "a structure has the same bytes at any thread count, whatever its memory held") {
  for (const Scene& scene : kScenes) {
    INFO(scene.name);
    const std::vector<Corners> triangles = trianglesOf(scene, 40'000);
    const Memory alone = build(Triangles, {geometryOf(triangles)});
    for (const unsigned threads : {2, 7})
      CHECK((build(Triangles, {geometryOf(triangles)}, threads, std::byte{0xa5}) == alone));
  }
}

TEST_CASE_FIXTURE(Building, "many builds of one command give what each gives alone") {
  std::vector<std::vector<Corners>> scenes;
  for (const uint32_t count : {10, 0, 9000, 300, 2500, 1}) scenes.push_back(trianglesOf(kScenes[0], count));
  std::vector<Memory> memories;
  std::vector<rays::Build> builds;
  for (const auto& scene : scenes)
    builds.push_back({Triangles, {geometryOf(scene)}, memories.emplace_back(rays::mostBytes(Triangles, scene.size()))});
  exec::Workers workers(3);
  rays::buildAll(builds, context, rays::Loops(workers));
  for (size_t i = 0; i < scenes.size(); ++i) {
    memories[i].resize(rays::sizesOf(memories[i]).bytes);
    CHECK((memories[i] == build(Triangles, {geometryOf(scenes[i])})));
  }
}

TEST_CASE("the bound on a structure's size grows with the count, and by less than 82 bytes a triangle") {
  for (const abi::StructureKind kind : {Triangles, Boxes, Instances}) {
    for (uint64_t count = 1; count < uint64_t{1} << 56; count += 1 + count / 50)
      REQUIRE(rays::mostBytes(kind, count) >= rays::mostBytes(kind, count - 1));
  }
  CHECK(rays::mostBytes(Triangles, 1'000'000) < 82'000'000);
}

TEST_CASE_FIXTURE(Building, "a line through a grid meets few nodes and triangles, at any scale and beside a huge one") {
  constexpr uint32_t kSide = 64;
  for (const float size : {1e-30F, 1.0F, 1e30F}) {
    std::vector<Corners> triangles;
    for (uint32_t i = 0; i < kSide * kSide; ++i) {
      const float x = static_cast<float>(i % kSide) * size;
      const float y = static_cast<float>(i >> 6) * size;
      triangles.push_back({{{x, y, 0}, {x + size, y, 0}, {x, y + size, 0}}});
    }
    std::ranges::shuffle(triangles, std::mt19937());
    triangles.push_back({{{0, 0, 0}, {kSide * size, 0, 0}, {0, kSide * size, 0}}});
    // Four levels of eight hold them all, and a line meets one node of each and two leaves.
    const Contents contents(build(Triangles, {geometryOf(triangles)}));
    CHECK(contents.nodesMet < 6);
    CHECK(contents.primitivesMet < 2 * abi::kMaxLeafPrimitives);
    CHECK(contents.header.bytes < triangles.size() * 75);
  }
}

TEST_CASE_FIXTURE(Building, "leaves name their geometries, of which some may be empty") {
  const std::vector<Corners> few = trianglesOf(kScenes[0], 3);
  const std::vector<Corners> many = trianglesOf(kScenes[0], 2100);
  std::vector<rays::Geometry> geometries{{}, geometryOf(many), {}, {}, geometryOf(few), {}};
  geometries[4].isOpaque = true;
  Names expected{{4, 0}, {4, 1}, {4, 2}};
  for (uint32_t i = 0; i < many.size(); ++i) expected.emplace(1, i);
  const Contents contents(build(Triangles, geometries, 2));
  CHECK(contents.names() == expected);
  CHECK(
      std::ranges::all_of(contents.entries, [](const auto& entry) { return entry.isOpaque == (entry.geometry == 4); }));
}

TEST_CASE_FIXTURE(Building, "an update moves the triangles and keeps the shape, in place or into other memory") {
  const std::vector<Corners> before = trianglesOf(kScenes[0], 6000);
  const std::vector<Corners> after = trianglesOf(kScenes[0], 6000, 1);
  const Memory original = build(Triangles, {geometryOf(before)});
  CHECK(hasCorners(Contents(original), before));
  Memory other(original.size());
  run({Triangles, {geometryOf(after)}, other, original}, 3);
  CHECK(hasCorners(Contents(other), after));
  run({Triangles, {geometryOf(before)}, other, other});
  CHECK((other == original));
  CHECK_FALSE(context.has(rays::Fault::Source));
}

TEST_CASE_FIXTURE(Building, "a degenerate or infinite triangle has no box, until an update gives it an area") {
  const std::vector<Corners> proper = trianglesOf(kScenes[0], 3);
  const std::vector<Corners> degenerate{{{{1, 1, 1}, {1, 1, 1}, {1, 1, 1}}},
                                        {{{0, 1, 1}, {0.3F, 1, 1}, {1, 1, 1}}},
                                        {{{0, 0, 0}, {INFINITY, 0, 0}, {0, 1, 0}}}};
  Memory memory = build(Triangles, {geometryOf(degenerate)});
  const Contents hidden(memory);
  CHECK(hidden.header.bounds.lower[0] > hidden.header.bounds.upper[0]);
  CHECK(std::ranges::count_if(hidden.entries, [](const auto& entry) { return std::isnan(entry.points[0]); }) == 3);
  run({Triangles, {geometryOf(proper)}, memory, memory});
  CHECK(hasCorners(Contents(memory), proper));
}

TEST_CASE_FIXTURE(Building, "a build that has no room leaves an empty structure, and writes nothing past its target") {
  const std::vector<Corners> triangles = trianglesOf(kScenes[0], 100);
  const size_t needed = build(Triangles, {geometryOf(triangles)}).size();
  for (const size_t size : {size_t{0}, size_t{100}, size_t{1000}, needed - 1}) {
    Memory memory(needed, std::byte{1});
    run({Triangles, {geometryOf(triangles)}, std::span(memory).first(size)});
    CHECK(std::ranges::count(std::span(memory).subspan(size), std::byte{1}) ==
          std::ssize(memory) - std::ptrdiff_t(size));
    if (size >= 1000) CHECK(Contents(memory).entries.empty());
  }
  CHECK(context.has(rays::Fault::Room));
}

TEST_CASE_FIXTURE(Building, "updating, copying or deserializing damaged bytes writes only within the target") {
  constexpr size_t kGuard = 4096;
  const std::vector<Corners> triangles = trianglesOf(kScenes[0], 200);
  const Memory whole = build(Triangles, {geometryOf(triangles)});
  Memory serialized(rays::sizesOf(whole).serialized);
  rays::serialize(whole, serialized, {}, context, {});
  std::mt19937 random;
  const auto damaged = [&](Memory bytes) {
    const size_t reach = random() % 2 == 0 ? 128 : bytes.size();
    for (uint32_t i = 1 << random() % 8; i > 0; --i) bytes[random() % reach] = static_cast<std::byte>(random());
    return bytes;
  };
  Memory memory(whole.size() + 2 * kGuard);
  const rays::Bytes target = std::span(memory).subspan(kGuard, whole.size());
  for (int round = 0; round < 300; ++round) {
    const Memory source = damaged(whole);
    run({Triangles, {geometryOf(triangles)}, target, source});
    rays::copyStructure(source, target, context, {});
    rays::deserialize(damaged(serialized), target, {}, context, {});
  }
  std::ranges::fill(target, std::byte{});
  CHECK((memory == Memory(memory.size())));
  CHECK(context.has(rays::Fault::Source));
}

}  // namespace
}  // namespace lanewise::test
