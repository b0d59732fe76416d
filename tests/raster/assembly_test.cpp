#include "runtime/raster/geometry/assembly.h"

#include <doctest/doctest.h>

#include "tests/raster/scene.h"

namespace lanewise::test {
namespace {

using raster::Topology;
using Indices = std::vector<uint32_t>;

const char* const kFlatWords = R"(
  layout(location = 0) flat in uvec4 values;
  layout(location = 0) out uvec4 result;
  void main() { result = values; })";

Indices assembled(const raster::Draw& draw, Topology topology, bool lastProvokes = false, uint32_t slotsAtOnce = 1000) {
  exec::Workers workers(2);
  const raster::Assembly assembly(workers, draw, {.topology = topology, .primitiveRestart = true}, lastProvokes, false);
  Indices all;
  for (uint32_t first = 0; first < assembly.slots(); first += slotsAtOnce) {
    Indices part(3 * slotsAtOnce);
    const auto primitives = assembly.assemble(first, std::min(first + slotsAtOnce, assembly.slots()), part.data());
    CHECK(primitives.firstId == all.size() / assembly.corners());
    all.insert(all.end(), part.begin(), part.begin() + primitives.count * assembly.corners());
  }
  return all;
}

TEST_CASE("each topology gives the primitives of the specification") {
  CHECK(assembled({.count = 2, .first = 5}, Topology::PointList) == Indices{5, 6});
  CHECK(assembled({.count = 5}, Topology::LineList) == Indices{0, 1, 2, 3});
  CHECK(assembled({.count = 3}, Topology::LineStrip) == Indices{0, 1, 1, 2});
  CHECK(assembled({.count = 8}, Topology::TriangleList) == Indices{0, 1, 2, 3, 4, 5});
  CHECK(assembled({.count = 5}, Topology::TriangleStrip) == Indices{0, 1, 2, 1, 3, 2, 2, 3, 4});
  CHECK(assembled({.count = 4}, Topology::TriangleFan) == Indices{1, 2, 0, 2, 3, 0});
  CHECK(assembled({.count = 8}, Topology::LineListWithAdjacency) == Indices{1, 2, 5, 6});
  CHECK(assembled({.count = 5}, Topology::LineStripWithAdjacency) == Indices{1, 2, 2, 3});
  CHECK(assembled({.count = 12}, Topology::TriangleListWithAdjacency) == Indices{0, 2, 4, 6, 8, 10});
  CHECK(assembled({.count = 9}, Topology::TriangleStripWithAdjacency) == Indices{0, 2, 4, 2, 6, 4});
}

TEST_CASE("when the last vertex provokes, it goes first and the winding stays") {
  CHECK(assembled({.count = 3}, Topology::TriangleList, true) == Indices{2, 0, 1});
  CHECK(assembled({.count = 4}, Topology::TriangleStrip, true) == Indices{2, 0, 1, 3, 2, 1});
  CHECK(assembled({.count = 4}, Topology::TriangleFan, true) == Indices{2, 0, 1, 3, 0, 2});
}

TEST_CASE("a restart index begins a new strip, wherever the draw is cut") {
  Random random(3);
  Indices indices;
  Indices expected;
  while (indices.size() < 70'000) {  // More than one job scans.
    const uint32_t first = indices.size();
    const uint32_t length = random.below(4) == 0 ? random.below(400) : random.below(6);
    for (uint32_t i = 0; i < length; ++i) indices.push_back(first + i);
    for (uint32_t i = 0; i + 2 < length; ++i)
      expected.insert(expected.end(), {first + i, first + i + 1 + i % 2, first + i + 2 - i % 2});
    indices.push_back(UINT32_MAX);
  }
  for (const uint32_t slots : {77, 256, 5000})
    CHECK(assembled(indexedDraw(indices), Topology::TriangleStrip, false, slots) == expected);
}

TEST_CASE("indices past the end of their buffer are zero") {
  const std::vector<uint8_t> indices{4, 5, 6, 7};
  raster::Draw draw = indexedDraw(indices);
  draw.count = 6;
  CHECK(assembled(draw, Topology::TriangleList) == Indices{4, 5, 6, 7, 0, 0});
}

TEST_CASE("attributes follow the vertex offset, the instance and its divisor, and are zero past their buffer") {
  Scene scene({.width = 8, .height = 8});
  const Picture& picture = scene.attach(0, VK_FORMAT_R32G32B32A32_UINT);
  scene.useShaders(R"(
    layout(location = 2) in uint perVertex;
    layout(location = 3) in uint perInstance;
    layout(location = 0) out uvec4 values;
    void main() {
      gl_Position = vec4((vec2(gl_VertexIndex, gl_InstanceIndex) + 0.5) / 4 - 1, 0, 1);
      gl_PointSize = 1;
      values = uvec4(perVertex, perInstance, gl_BaseVertex, gl_BaseInstance * 10 + gl_DrawID);
    })",
                   kFlatWords);
  const std::array<uint16_t, 6> data{10, 11, 12, 13, 14, 15};
  const auto* bytes = reinterpret_cast<const std::byte*>(data.data());
  scene.state.input.attributes[2] = {VK_FORMAT_R16_UINT, 1, 0};
  scene.state.input.attributes[3] = {VK_FORMAT_R16_UINT, 2, 2};
  scene.state.input.bindings[1] = {bytes, sizeof(data), 2};
  scene.state.input.bindings[2] = {bytes, sizeof(data), 2, true, 3};
  scene.state.input.topology = Topology::PointList;
  const std::vector<uint32_t> indices{9, 3, 6, 8};
  raster::Draw draw = indexedDraw(indices);
  draw.vertexOffset = -2;
  draw.firstInstance = 1;
  draw.instanceCount = 7;
  draw.drawIndex = 5;
  scene.draw({}, draw);
  scene.finish();
  CHECK(scene.exceptionsTo([&](uint32_t x, uint32_t y) {
    const bool isDrawn = y >= 1 && std::ranges::count(indices, x + 2) != 0;
    const raster::ClearValue expected{x < 6 ? 10 + x : 0, 12 + (y - 1) / 3, -2U, 15};
    return picture.at<raster::ClearValue>(x, y) == (isDrawn ? expected : raster::ClearValue{});
  }) == 0);
}

TEST_CASE("an attribute that is partly outside its buffer is wholly zero") {
  Scene scene({.width = 4, .height = 1});
  const Picture& picture = scene.attach(0, VK_FORMAT_R32G32B32A32_UINT);
  scene.useShaders(R"(
    layout(location = 2) in uvec2 pair;
    layout(location = 0) out uvec4 values;
    void main() {
      gl_Position = vec4((gl_VertexIndex + 0.5) / 2 - 1, 0, 0, 1);
      gl_PointSize = 1;
      values = uvec4(pair, 7, 7);
    })",
                   kFlatWords);
  const std::array<uint32_t, 5> data{1, 2, 3, 4, 5};
  scene.state.input.attributes[2] = {VK_FORMAT_R32G32_UINT, 1, 0};
  scene.state.input.bindings[1] = {reinterpret_cast<const std::byte*>(data.data()), sizeof(data), 8};
  scene.state.input.topology = Topology::PointList;
  const std::vector<uint32_t> indices{0, 1, 2, 3};
  scene.draw({}, indexedDraw(indices));
  scene.finish();
  CHECK(picture.at<raster::ClearValue>(1, 0) == raster::ClearValue{3, 4, 7, 7});
  CHECK(picture.at<raster::ClearValue>(2, 0) == raster::ClearValue{0, 0, 7, 7});
}

TEST_CASE("a vertex shader with side effects runs for the indexed vertices and no others") {
  Scene scene;
  std::vector<uint32_t> marks(8);
  scene.bindBuffer(marks);
  scene.useShaders(
      "layout(binding = 0) buffer Marks { uint marks[]; }; void main() { atomicAdd(marks[gl_VertexIndex], 1); }", "");
  scene.state.raster.discard = true;
  const std::vector<uint32_t> indices{0, 2, 5, 5, 2, 3};
  scene.draw({}, indexedDraw(indices));
  scene.finish();
  CHECK(marks == Indices{1, 0, 1, 1, 0, 1, 0, 0});
}

}  // namespace
}  // namespace lanewise::test
