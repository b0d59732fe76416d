// The hits of seeded rays: against plain arithmetic on every triangle, and the same whichever way they are searched
// for.
#include "runtime/rays/search.h"

#include <doctest/doctest.h>
#include <vulkan/vulkan_core.h>

#include <cmath>
#include <deque>
#include <random>

#include "jit/abi/float_mode.h"
#include "tests/rays/built.h"

namespace lanewise::test {
namespace {

using enum abi::StructureKind;
using Hit = std::array<uint32_t, abi::kFoundRows>;
using Hits = std::vector<Hit>;

struct Ray {
  Point origin;
  Point direction;
  float min = 0;
  float max = 1000;
  uint32_t flags = 0;
};

float distanceOf(const Hit& hit) { return std::bit_cast<float>(hit[abi::kHitDistance]); }

struct World : Building {
  uint64_t add(abi::StructureKind kind, const rays::Geometry& geometry) {
    Memory& memory = memories.emplace_back(build(kind, {geometry}));
    return addresses.addressOf(&memory, memory);
  }
  void place(uint64_t bottom, Point offset = {}, VkGeometryInstanceFlagsKHR flags = 0) {
    const VkTransformMatrixKHR moved{{{1, 0, 0, offset[0]}, {0, 1, 0, offset[1]}, {0, 0, 1, offset[2]}}};
    instances.push_back({moved, 0, 0xFF, 0, flags & 0xFF, bottom});
    top = add(Instances, {.count = static_cast<uint32_t>(instances.size()),
                          .data = std::as_bytes(std::span(instances)),
                          .stride = sizeof instances[0]});
  }

  /// Up to `most` hits of each ray, which are searched for `together` at a time.
  std::vector<Hits> trace(const std::vector<Ray>& rays, size_t together = abi::kRowLanes, size_t most = SIZE_MAX) {
    std::vector<Hits> hits(rays.size());
    for (size_t first = 0; first < rays.size(); first += together) {
      rows.fill({});
      uint64_t lanes = 0;
      for (size_t lane = 0; lane < together && first + lane < rays.size(); ++lane) {
        const auto words = std::bit_cast<std::array<uint32_t, abi::kRayCullMask>>(rays[first + lane]);
        for (size_t row = 0; row < words.size(); ++row) rows[row][lane] = words[row];
        lanes |= uint64_t{1} << lane;
      }
      rows[abi::kRayCullMask].fill(0xFF);
      rows[abi::kRayStructure].fill(top);
      rows[abi::kRayStructure + 1].fill(top >> 32);
      for (size_t round = 0; lanes != 0 && round < most; ++round) lanes = step(lanes, &hits[first]);
    }
    return hits;
  }

  /// Gives the lanes that have found one more hit.
  uint64_t step(uint64_t lanes, Hits* hits) {
    const abi::FloatMode mode;
    isDamaged |= rays::findHitsFor(*level)(addresses.table(), rows.data(), lanes, 0, blindFlags) != 0;
    uint64_t found = 0;
    for (; lanes != 0; lanes &= lanes - 1) {
      const int lane = std::countr_zero(lanes);
      if (rows[abi::kRayRows][lane] == 0) continue;
      Hit& hit = hits[lane].emplace_back();
      for (size_t row = 0; row < hit.size(); ++row) hit[row] = rows[abi::kRayRows + row][lane];
      found |= uint64_t{1} << lane;
    }
    return found;
  }

  float random() { return static_cast<float>(engine() >> 8) * 0x1p-23F - 1; }
  Point near(Point at, float size) {
    return {at[0] + random() * size, at[1] + random() * size, at[2] + random() * size};
  }

  /// Three packets from one eye, and as many rays that scatter.
  std::vector<Ray> someRays() {
    std::vector<Ray> rays;
    for (const float spread : {0.02F, 0.2F, 0.6F}) {
      for (int i = 0; i < 64; ++i) rays.push_back({{0.1F, 0.2F, -4}, near({0.05F, 0.03F, 1}, spread)});
    }
    for (int i = 0; i < 192; ++i) rays.push_back({near({}, 1), near({}, 1), std::abs(random()) / 4, 2});
    return rays;
  }

  /// Gives its triangles in the world, by instance.
  std::vector<std::vector<Corners>> scatter(uint32_t instanceCount) {
    std::vector<Corners> triangles(600 / instanceCount);
    for (Corners& corners : triangles) {
      const Point centre = near({}, instanceCount == 1 ? 1 : 0.3F);
      corners = {near(centre, 0.2F), near(centre, 0.2F), near(centre, 0.2F)};
    }
    const uint64_t bottom = add(Triangles, geometryOf(triangles));
    std::vector placed(instanceCount, triangles);
    for (std::vector<Corners>& own : placed) {
      const Point offset = near({}, 0.7F);
      place(bottom, offset);
      for (Corners& corners : own) {
        for (Point& point : corners) point = {point[0] + offset[0], point[1] + offset[1], point[2] + offset[2]};
      }
    }
    return placed;
  }

  std::array<abi::Row, size_t{abi::kRayRows} + abi::kFoundRows> rows;
  std::deque<Memory> memories;
  std::vector<VkAccelerationStructureInstanceKHR> instances;
  uint64_t top = 0;
  const target::Target* level = &target::host();
  uint64_t blindFlags = abi::kNeverBlind;
  bool isDamaged = false;
  std::mt19937 engine{7};
};

/// Solves `origin + t * direction = a + u * (b - a) + v * (c - a)` by Cramer's rule.
struct Solution {
  Solution(const Ray& ray, const Corners& corners) {
    using Vector = std::array<double, 3>;
    const auto between = [](Point a, Point b) {
      return Vector{double{b[0]} - a[0], double{b[1]} - a[1], double{b[2]} - a[2]};
    };
    const auto volume = [](Vector a, Vector b, Vector c) {
      return a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) +
             a[2] * (b[0] * c[1] - b[1] * c[0]);
    };
    const Vector back = between(ray.direction, {});
    const Vector first = between(corners[0], corners[1]);
    const Vector second = between(corners[0], corners[2]);
    const Vector offset = between(corners[0], ray.origin);
    const double whole = volume(back, first, second);
    t = volume(offset, first, second) / whole;
    u = volume(back, offset, second) / whole;
    v = volume(back, first, offset) / whole;
    isFrontFacing = whole > 0;
    margin = std::min({u, v, 1 - u - v, t - ray.min, ray.max - t});
  }
  double t, u, v;
  double margin;  ///< Positive for a hit.
  bool isFrontFacing;
};

TEST_CASE("a ray finds each triangle on its way once, from front to back") {
  constexpr double kSlack = 1e-3;
  for (const uint32_t instances : {1, 5, 30}) {
    World world;
    const std::vector<std::vector<Corners>> placed = world.scatter(instances);
    const std::vector<Ray> rays = world.someRays();
    const std::vector<Hits> found = world.trace(rays);
    size_t total = 0;
    size_t wrong = 0;
    for (size_t i = 0; i < rays.size(); ++i) {
      CHECK(std::ranges::is_sorted(found[i], {}, distanceOf));
      Names names;
      for (const Hit& hit : found[i]) {
        names.emplace(hit[abi::kHitInstance], hit[abi::kHitPrimitive]);
        const Solution exact(rays[i], placed.at(hit[abi::kHitInstance]).at(hit[abi::kHitPrimitive]));
        wrong += exact.margin < -kSlack || std::abs(exact.t - distanceOf(hit)) > kSlack ||
                 std::abs(exact.u - std::bit_cast<float>(hit[abi::kHitAttributes])) > kSlack ||
                 std::abs(exact.v - std::bit_cast<float>(hit[abi::kHitAttributes + 1])) > kSlack ||
                 exact.isFrontFacing != ((hit[abi::kHitFacts] & abi::kIsBackFacing) == 0);
      }
      for (uint32_t instance = 0; instance < instances; ++instance) {
        for (uint32_t k = 0; k < placed[instance].size(); ++k)
          wrong += Solution(rays[i], placed[instance][k]).margin > kSlack && names.count({instance, k}) != 1;
      }
      total += names.size();
    }
    CHECK(wrong == 0);
    CHECK(total > rays.size() / 2);
    CHECK_FALSE(world.isDamaged);
  }
}

TEST_CASE("a ray has the same hits in a packet, in a swarm and alone, on every instruction set") {
  for (const uint32_t instances : {1, 5, 30}) {
    World world;
    world.scatter(instances);
    const std::vector<Ray> rays = world.someRays();
    const std::vector<Hits> alone = world.trace(rays, 1);
    for (const target::Target& level : target::levels().first(target::host().level + 1)) {
      world.level = &level;
      for (const size_t together : {13, 64}) CHECK((world.trace(rays, together) == alone));
    }
  }
}

/// A sheet of 8 by 8 squares, whose heights `heightAt` gives.
template <typename Height>
std::vector<Corners> sheet(const Height& heightAt) {
  std::vector<Corners> triangles;
  for (int square = 0; square < 64; ++square) {
    const auto corner = [&](int x, int y) {
      x += square % 8, y += square / 8;
      return Point{static_cast<float>(x), static_cast<float>(y), heightAt(x, y)};
    };
    triangles.push_back({corner(0, 0), corner(1, 0), corner(1, 1)});
    triangles.push_back({corner(0, 0), corner(1, 1), corner(0, 1)});
  }
  return triangles;
}

TEST_CASE_FIXTURE(World, "a ray through a shared edge or vertex hits exactly one triangle") {
  const auto heightAt = [](int x, int y) { return static_cast<float>((x * 7 + y * 3) % 5) * 0.0371F; };
  const std::vector<Corners> triangles = sheet(heightAt);
  place(add(Triangles, geometryOf(triangles)));
  std::vector<Ray> rays;
  for (const Corners& corners : triangles) {
    for (const float share : {0.0F, 0.5F, 0.3F}) {
      for (size_t edge = 0; edge < 3; ++edge) {
        Point at;
        for (size_t i = 0; i < 3; ++i) at[i] = std::lerp(corners[edge][i], corners[(edge + 1) % 3][i], share);
        if (std::min(at[0], at[1]) < 0.1F || std::max(at[0], at[1]) > 7.9F) continue;
        const Point eye = near({4, 4, 9}, 3);
        rays.push_back({{at[0], at[1], -1}, {0, 0, 1}});
        rays.push_back({eye, {at[0] - eye[0], at[1] - eye[1], at[2] - eye[2]}});
      }
    }
  }
  std::partition(rays.begin(), rays.end(), [](const Ray& ray) { return ray.direction[2] > 0; });  // Into packets.
  for (const size_t together : {1, 64})
    CHECK(std::ranges::count(trace(rays, together), 1U, &Hits::size) == std::ssize(rays));
}

TEST_CASE_FIXTURE(World, "hits at one distance come in the order of their instances and primitives") {
  const uint64_t bottom = add(Triangles, geometryOf(std::vector(20, Corners{{{-1, -1, 2}, {3, -1, 2}, {-1, 3, 2}}})));
  for (int i = 0; i < 3; ++i) place(bottom);
  for (const Hits& hits : trace(std::vector(64, Ray{{}, {0, 0, 1}}))) {
    REQUIRE(hits.size() == 60);
    for (uint32_t i = 0; i < hits.size(); ++i)
      CHECK(
          (hits[i][abi::kHitInstance] == i / 20 && hits[i][abi::kHitPrimitive] == i % 20 && distanceOf(hits[i]) == 2));
  }
}

TEST_CASE_FIXTURE(World, "a ray in thousands of boxes at once finds each once, in order, and sees a later change") {
  constexpr uint32_t kBoxes = 3000;
  std::vector<abi::Bounds> boxes;
  // Half hold the origin, and the others start one behind another.
  for (uint32_t i = 0; i < kBoxes; ++i) boxes.push_back({{-1, -1, i % 2 == 0 ? -1 : i * 0.01F}, {1, 1, 99 + random()}});
  const uint64_t bottom = add(Boxes, geometryOf(boxes));
  place(add(Triangles, geometryOf(std::vector{Corners{{{-1, -1, 10}, {3, -1, 10}, {-1, 3, 10}}}})));
  place(bottom);
  const std::vector rays(3, Ray{{}, {0, 0, 1}});
  std::vector<uint32_t> expected;
  for (uint32_t i = 0; i < kBoxes; ++i) expected.push_back(i < kBoxes / 2 ? 2 * i : 2 * i - kBoxes + 1);
  expected.insert(std::ranges::find(expected, 1001U), 0);
  for (const Hits& hits : trace(rays))
    CHECK(std::ranges::equal(hits, expected, {}, [](const Hit& hit) { return hit[abi::kHitPrimitive]; }));

  trace(rays, 64, 1);
  boxes.resize(1);
  run({Boxes, {geometryOf(boxes)}, memories.front()});
  for (const Hits& hits : trace(rays)) CHECK(hits.size() == 2);
}

TEST_CASE_FIXTURE(World, "a ray includes its ends for a box, and not for a triangle") {
  place(add(Triangles, geometryOf(std::vector{Corners{{{-1, -1, 2}, {3, -1, 2}, {-1, 3, 2}}}})));
  place(add(Boxes, geometryOf(std::vector{abi::Bounds{{-1, -1, 4}, {1, 1, 6}}})));
  const auto count = [&](float min, float max) { return trace({{{}, {0, 0, 1}, min, max}})[0].size(); };
  CHECK(count(0, 2) == 0);
  CHECK(count(0, 2.01F) == 1);
  CHECK(count(2, 3.9F) == 0);
  CHECK(count(2, 4) == 1);
  CHECK(count(5, 5) == 1);
  CHECK(count(6, 7) == 1);
  CHECK(count(6.1F, 7) == 0);
}

TEST_CASE_FIXTURE(World,
                  "a ray that only asks whether it is blocked gets an opaque triangle, or else its first candidate") {
  const uint64_t bottom = add(Triangles, geometryOf(sheet([](int, int) { return 0.0F; })));
  place(bottom, {0, 0, 2});
  place(bottom, {0, 0, 1});
  place(bottom, {4, 0, 3}, VK_GEOMETRY_INSTANCE_FORCE_OPAQUE_BIT_KHR);
  blindFlags = abi::kTerminateOnFirstHit;
  std::vector<Ray> rays;
  for (int i = 0; i < 64; ++i)
    rays.push_back({{i * 0.12F + 0.1F, 1.3F, 0}, {0, 0, 1}, 0, 9, abi::kTerminateOnFirstHit});
  for (const size_t together : {1, 64}) {
    const std::vector<Hits> hits = trace(rays, together, 1);
    for (size_t i = 0; i < rays.size(); ++i) CHECK(hits[i].at(0)[abi::kHitInstance] == (rays[i].origin[0] > 4 ? 2 : 1));
  }
}

TEST_CASE_FIXTURE(World, "a ray that is not finite misses, and its neighbours do not notice") {
  scatter(5);
  std::vector<Ray> rays = someRays();
  std::vector<Hits> expected = trace(rays);
  for (size_t i = 0; i < rays.size(); i += 7) {
    (i % 2 == 0 ? rays[i].origin : rays[i].direction)[i % 3] = i % 5 == 0 ? NAN : INFINITY;
    expected[i].clear();
  }
  CHECK((trace(rays) == expected));
}

TEST_CASE_FIXTURE(World, "a search ends and stays within a structure whose words have been overwritten") {
  scatter(30);
  const std::vector<Ray> rays = someRays();
  for (int round = 0; round < 60; ++round) {
    Memory& victim = round % 2 == 0 ? memories.front() : memories.back();
    const Memory intact = victim;
    for (int i = 0; i < 1 << round % 9; ++i) {
      const size_t at = engine() % (i == 0 && round % 5 == 0 ? 16 : victim.size() / 4) * 4;
      rays::write<uint32_t>(&victim[at], engine() >> engine() % 32);
    }
    trace(rays, 64, 2);
    std::ranges::copy(intact, victim.begin());
  }
  CHECK(isDamaged);
}

TEST_CASE_FIXTURE(World, "a search ends in a tree whose root is its own child") {
  scatter(1);
  Memory& bottom = memories.front();
  const uint64_t root = rays::read<abi::StructureHeader>(bottom.data()).nodes;
  std::fill_n(&bottom[root + offsetof(abi::Node, children)], sizeof(abi::Node::children), std::byte{0});
  for (const size_t together : {1, 64}) {
    isDamaged = false;
    CHECK(std::ranges::all_of(trace(someRays(), together), &Hits::empty));
    CHECK(isDamaged);
  }
}

}  // namespace
}  // namespace lanewise::test
