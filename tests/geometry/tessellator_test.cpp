#include "runtime/raster/geometry/tessellator.h"

#include <doctest/doctest.h>

#include <cmath>
#include <map>
#include <random>
#include <set>

namespace lanewise::test {
namespace {

using abi::TessellationLevels;
using ir::Domain;
using ir::Spacing;
using raster::DomainMesh;

DomainMesh meshOf(const ir::TessellationModes& modes, const TessellationLevels& levels, bool lowerLeft = false) {
  raster::Tessellator tessellator;
  tessellator.setModes(modes, lowerLeft);
  return tessellator.divide(levels);
}

/// The specification's `a`, which is twice the area.
double areaOf(const DomainMesh& mesh, size_t triangle) {
  double area = 0;
  for (size_t i = 0; i < 3; ++i) {
    const uint32_t from = mesh.corners[3 * triangle + i];
    const uint32_t to = mesh.corners[3 * triangle + (i + 1) % 3];
    area += double{mesh.u[from]} * mesh.v[to] - double{mesh.u[to]} * mesh.v[from];
  }
  return area;
}

size_t segmentsFor(double level, Spacing spacing) {
  if (spacing == Spacing::FractionalEven) return 2 * std::ceil(std::clamp(level, 2.0, 64.0) / 2);
  if (spacing == Spacing::FractionalOdd) return 2 * std::ceil((std::clamp(level, 1.0, 63.0) + 1) / 2) - 1;
  return std::ceil(std::clamp(level, 1.0, 64.0));
}

/// The positions along the side that an outer level governs.
std::set<float> sideOf(const DomainMesh& mesh, Domain domain, size_t side) {
  std::set<float> positions;
  for (size_t i = 0; i < mesh.u.size(); ++i) {
    const float u = mesh.u[i];
    const float v = mesh.v[i];
    const std::array<float, 4> distances{u, v, domain == Domain::Quads ? 1 - u : 1 - u - v, 1 - v};
    if (distances[side] == 0) positions.insert(side % 2 == 0 ? v : u);
  }
  return positions;
}

void checkMesh(Domain domain, Spacing spacing, const TessellationLevels& levels) {
  const DomainMesh mesh = meshOf({domain, spacing, ir::Winding::Clockwise}, levels);
  double total = 0;
  double least = 1;
  std::set<std::pair<uint32_t, uint32_t>> edges;
  for (size_t i = 0; i < mesh.corners.size(); ++i) {
    edges.emplace(mesh.corners[i], mesh.corners[i % 3 == 2 ? i - 2 : i + 1]);
    if (i % 3 != 0) continue;
    total += areaOf(mesh, i / 3);
    least = std::min(least, areaOf(mesh, i / 3));
  }
  CHECK(least > 0);
  CHECK(total == doctest::Approx(domain == Domain::Quads ? 2 : 1).epsilon(1e-9));
  CHECK(edges.size() == mesh.corners.size());

  size_t outerSegments = 0;
  for (size_t side = 0; side < (domain == Domain::Quads ? 4 : 3); ++side) {
    const std::set<float> positions = sideOf(mesh, domain, side);
    CHECK(positions.size() == segmentsFor(levels.outer[side], spacing) + 1);
    CHECK(std::ranges::all_of(positions, [&](float at) { return positions.contains(1 - at); }));
    outerSegments += positions.size() - 1;
  }
  const size_t unshared =
      std::ranges::count_if(edges, [&](auto edge) { return !edges.contains({edge.second, edge.first}); });
  CHECK(unshared == outerSegments);
}

TEST_CASE("triangles cover the domain once, without cracks, and its sides are symmetric") {
  std::mt19937 random(1);
  for (int round = 0; round < 60; ++round) {
    const auto level = [&] {
      const float whole = 1 + random() % (round < 30 ? 3 : round < 57 ? 12 : 70);
      return std::array{whole, std::nextafter(whole, 100.0F), whole + 0.4F}[random() % 3];
    };
    const TessellationLevels levels{{level(), level(), level(), level()},
                                    {std::max(level(), 1.001F), std::max(level(), 1.001F)}};
    CAPTURE(round);
    for (const Domain domain : {Domain::Triangles, Domain::Quads}) {
      for (const Spacing spacing : {Spacing::Equal, Spacing::FractionalEven, Spacing::FractionalOdd}) {
        checkMesh(domain, spacing, levels);
      }
    }
  }
}

TEST_CASE("levels of one leave the domain whole, and any other level divides the inside") {
  CHECK(meshOf({Domain::Triangles}, {{1, 1, 1}, {1}}).corners.size() == 3);
  CHECK(meshOf({Domain::Quads, Spacing::FractionalOdd}, {{1, 1, 1, 1}, {1, -5}}).corners.size() == 6);
  CHECK(meshOf({Domain::Triangles}, {{2, 1, 1}, {1}}).u.size() == 4 + 1);
  CHECK(meshOf({Domain::Quads, Spacing::FractionalOdd}, {{1, 3, 1, 1}, {1, 1}}).u.size() == 6 + 4);
}

TEST_CASE("an inner level of one gives no point inside the domain under odd spacing") {
  const DomainMesh mesh = meshOf({Domain::Quads, Spacing::FractionalOdd}, {{1, 3, 1, 1}, {1, 1}});
  CHECK(std::vector(mesh.u.begin() + 6, mesh.u.end()) == std::vector{0.0F, 1.0F, 0.0F, 1.0F});
}

TEST_CASE("the diagonals of a quad's grid meet at its centre") {
  const DomainMesh mesh = meshOf({Domain::Quads}, {{4, 4, 4, 4}, {4, 4}});
  CHECK(std::ranges::count_if(mesh.corners, [&](uint32_t i) { return mesh.u[i] == 0.5F && mesh.v[i] == 0.5F; }) == 8);
}

TEST_CASE("inner points lie where the specification puts them") {
  const DomainMesh quad = meshOf({Domain::Quads}, {{1, 1, 1, 1}, {4, 2}});
  CHECK(std::vector(quad.u.begin() + 4, quad.u.end()) == std::vector{0.25F, 0.5F, 0.75F});
  CHECK(std::vector(quad.v.begin() + 4, quad.v.end()) == std::vector{0.5F, 0.5F, 0.5F});
  const DomainMesh triangle = meshOf({Domain::Triangles}, {{1, 1, 1}, {3}});
  CHECK(triangle.u[3] == doctest::Approx(5.0 / 9));
  CHECK(triangle.v[3] == doctest::Approx(2.0 / 9));
}

TEST_CASE("the diagonals of a quad point towards its centre, and turn about it in the middle row and column") {
  const DomainMesh mesh = meshOf({Domain::Quads}, {{5, 5, 5, 5}, {5, 5}});
  std::vector<std::string> rows(5, "     ");
  for (size_t corner = 0; corner < mesh.corners.size(); ++corner) {
    const uint32_t from = mesh.corners[corner], to = mesh.corners[corner % 3 == 2 ? corner - 2 : corner + 1];
    const float slope = (mesh.u[to] - mesh.u[from]) * (mesh.v[to] - mesh.v[from]);
    const auto cellOf = [&](const auto& at) { return static_cast<size_t>(2.5F * (at[from] + at[to])); };
    if (slope != 0) rows.at(cellOf(mesh.u)).at(cellOf(mesh.v)) = slope > 0 ? 'N' : 'Z';
  }
  CHECK(rows == std::vector<std::string>{"NNZZZ", "NNZZZ", "NNZNN", "ZZZNN", "ZZZNN"});
}

TEST_CASE("isolines stop short of v = 1, and only their length takes the spacing") {
  const DomainMesh mesh = meshOf({Domain::Isolines, Spacing::FractionalOdd}, {{1.5F, 2}});
  // Halfway between one segment and three, each short one is a sixth long.
  const float sixth = std::round(0x1p24 / 6) * 0x1p-24;
  CHECK(mesh.u == std::vector{0.0F, sixth, 1 - sixth, 1.0F, 0.0F, sixth, 1 - sixth, 1.0F});
  CHECK(mesh.v == std::vector{0.0F, 0.0F, 0.0F, 0.0F, 0.5F, 0.5F, 0.5F, 0.5F});
  CHECK(mesh.corners == std::vector<uint32_t>{0, 1, 1, 2, 2, 3, 4, 5, 5, 6, 6, 7});
}

TEST_CASE("a patch is discarded for an outer level that its domain uses") {
  CHECK(meshOf({Domain::Quads}, {{1, 1, 1, 0}, {1, 1}}).u.empty());
  CHECK(meshOf({Domain::Triangles}, {{1, NAN, 1}, {1}}).u.empty());
  CHECK(meshOf({Domain::Isolines}, {{1, 1, -1, 0}}).u.size() == 2);
}

TEST_CASE("the winding turns over with the domain's origin") {
  const TessellationLevels levels{{1, 1, 1}, {1}};
  for (const bool lowerLeft : {false, true}) {
    CHECK(areaOf(meshOf({Domain::Triangles, {}, ir::Winding::CounterClockwise}, levels, lowerLeft), 0) ==
          (lowerLeft ? 1 : -1));
    CHECK(areaOf(meshOf({Domain::Triangles, {}, ir::Winding::Clockwise}, levels, lowerLeft), 0) ==
          (lowerLeft ? -1 : 1));
  }
}

}  // namespace
}  // namespace lanewise::test
