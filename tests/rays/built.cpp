#include "tests/rays/built.h"

#include <doctest/doctest.h>
#include <vulkan/vulkan_core.h>

#include <cmath>

#include "runtime/rays/build/layout.h"

namespace lanewise::test {
namespace {

bool holds(const abi::Bounds& outer, const abi::Bounds& inner) {
  bool isInside = true;
  for (size_t i = 0; i < 3; ++i) isInside &= outer.lower[i] <= inner.lower[i] && inner.upper[i] <= outer.upper[i];
  return isInside;
}

double areaOf(const abi::Bounds& box) {
  const auto side = [&](size_t i) { return std::max(0.0, double{box.upper[i]} - box.lower[i]); };
  return side(0) * side(1) + side(1) * side(2) + side(2) * side(0);
}

abi::Bounds boxAround(const std::vector<float>& points) {
  abi::Bounds box;
  for (size_t i = 0; i < 3; ++i) {
    box.lower[i] = points.size() == 6 ? points[i] : std::min({points[i], points[3 + i], points[6 + i]});
    box.upper[i] = points.size() == 6 ? points[3 + i] : std::max({points[i], points[3 + i], points[6 + i]});
  }
  return points.size() == 6 ? box : abi::padded(box);
}

}  // namespace

rays::Geometry geometryOf(const std::vector<Corners>& triangles) {
  return {.count = static_cast<uint32_t>(triangles.size()),
          .data = std::as_bytes(std::span(triangles)),
          .stride = sizeof(Point),
          .format = &abi::formatOf(VK_FORMAT_R32G32B32_SFLOAT)};
}

rays::Geometry geometryOf(const std::vector<abi::Bounds>& boxes) {
  return {.count = static_cast<uint32_t>(boxes.size()),
          .data = std::as_bytes(std::span(boxes)),
          .stride = sizeof(abi::Bounds)};
}

void Building::run(const rays::Build& build, unsigned threads) const {
  exec::Workers workers(threads);
  rays::buildAll({&build, 1}, context, rays::Loops(workers));
}

Memory Building::build(abi::StructureKind kind, const std::vector<rays::Geometry>& geometries, unsigned threads,
                       std::byte fill) const {
  rays::Build build{kind, geometries};
  Memory memory(rays::mostBytes(kind, rays::primitivesIn(build)), fill);
  build.target = memory;
  run(build, threads);
  REQUIRE_FALSE(context.has(rays::Fault::Room));
  memory.resize(rays::headerOf(memory).value().bytes);
  return memory;
}

Contents::Contents(const Memory& structure) : header(rays::headerOf(structure).value()) {
  visit(structure, 0, header.bounds, 1);
  CHECK(isNested_);
  CHECK(depth <= abi::kMaxTreeDepth);
  CHECK(nodes_ == header.nodeCount);
  CHECK(entries.size() == header.primitiveCount);
  std::ranges::sort(entries, {}, [](const Entry& entry) { return uint64_t{entry.geometry} << 32 | entry.primitive; });
}

Names Contents::names() const {
  Names all;
  for (const Entry& entry : entries) all.emplace_hint(all.end(), entry.geometry, entry.primitive);
  return all;
}

void Contents::visit(const Memory& structure, uint32_t index, const abi::Bounds& box, uint32_t level) {
  REQUIRE((index < header.nodeCount && nodes_++ < header.nodeCount));
  depth = std::max(depth, level);
  nodesMet += areaOf(box) / areaOf(header.bounds);
  const auto node = rays::read<abi::Node>(&structure[header.nodes + index * sizeof(abi::Node)]);
  for (size_t slot = 0; slot < abi::kNodeChildren; ++slot) {
    const auto plane = [&](size_t i) { return node.planes[i][slot]; };
    const abi::Bounds inner{{plane(0), plane(1), plane(2)}, {plane(3), plane(4), plane(5)}};
    const abi::Child child = node.children[slot];
    isNested_ &= holds(box, inner) && (child.bits != 0 || (plane(0) == INFINITY && plane(3) == -INFINITY));
    if (child.count() != 0) {
      visitLeaf(structure, child, inner);
    } else if (child.bits != 0) {
      visit(structure, child.first(), inner, level + 1);
    }
  }
}

void Contents::visitLeaf(const Memory& structure, abi::Child leaf, const abi::Bounds& box) {
  REQUIRE(leaf.first() + leaf.count() <= header.primitiveCount);
  primitivesMet += leaf.count() * areaOf(box) / areaOf(header.bounds);
  const size_t rows = rays::rowsOf(header.kind);
  for (size_t slot = 0; slot < leaf.count(); ++slot) {
    const auto at = [&](size_t row) {
      return &structure[header.leaves + (leaf.first() * rows + row * leaf.count() + slot) * 4];
    };
    const auto geometry = rays::read<uint32_t>(at(abi::kLeafGeometry));
    Entry entry{geometry & ~abi::kOpaqueGeometry, rays::read<uint32_t>(at(abi::kLeafPrimitive)),
                (geometry & abi::kOpaqueGeometry) != 0};
    for (size_t row = abi::kLeafPoints; row < rows; ++row) entry.points.push_back(rays::read<float>(at(row)));
    if (std::isfinite(entry.points[0])) isNested_ &= holds(box, boxAround(entry.points));
    entries.push_back(std::move(entry));
  }
}

}  // namespace lanewise::test
