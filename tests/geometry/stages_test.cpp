// Geometry and tessellation shaders, seen through transform feedback and in pictures.
#include <doctest/doctest.h>

#include <deque>
#include <numeric>

#include "jit/ir/error.h"
#include "tests/raster/scene.h"

namespace lanewise::test {
namespace {

using raster::Topology;
using Words = std::vector<uint32_t>;

const char* const kNumberedVertex = "layout(location = 0) out uint number; void main() { number = gl_VertexIndex; }";

struct Shaders {
  std::string vertex = kNumberedVertex;
  std::string control;
  std::string evaluation;
  std::string geometry;
  std::string fragment;
};

class StagedScene : public Scene {
 public:
  StagedScene(const Shaders& shaders, Topology topology, const SceneOptions& options = {}) : Scene(options) {
    const std::array texts{&shaders.vertex, &shaders.control, &shaders.evaluation, &shaders.geometry,
                           &shaders.fragment};
    std::deque<shader::Spirv> modules;
    std::vector<frontend::Source> sources;
    for (size_t stage = 0; stage < texts.size(); ++stage) {
      if (texts[stage]->empty()) continue;
      modules.push_back(shader::compileGlsl(static_cast<shader::Stage>(stage), "#version 460\n" + *texts[stage]));
      sources.push_back({modules.back()});
    }
    useShaders(sources);
    state.input.topology = topology;
    state.queries.statistics = statistics.data();
  }

  /// The words that a draw writes to each buffer.
  std::array<Words, 4> capture(const raster::Draw& parameters, size_t room = 4096) {
    std::array<Words, 4> words;
    std::array<raster::FeedbackBuffer, 4> buffers;
    for (size_t i = 0; i < words.size(); ++i) {
      words[i].assign(room, 99);
      buffers[i] = {reinterpret_cast<std::byte*>(words[i].data()), static_cast<uint32_t>(4 * room)};
    }
    state.queries.feedback = buffers.data();
    draw({}, parameters);
    finish();
    for (size_t i = 0; i < words.size(); ++i) words[i].resize(buffers[i].offset / 4);
    return words;
  }

  std::array<uint64_t, raster::kStatisticCount> statistics{};
};

std::string listCorners(const std::string& input) {
  return "layout(" + input + R"() in;
    layout(points, max_vertices = 6) out;
    layout(location = 0) in uint number[];
    layout(location = 0, xfb_offset = 0) out uint seen;
    void main() { for (int i = 0; i < number.length(); ++i) { seen = number[i]; EmitVertex(); } })";
}

TEST_CASE("a geometry shader sees adjacent vertices in the specification's order") {
  StagedScene lines({.geometry = listCorners("lines_adjacency")}, Topology::LineStripWithAdjacency);
  CHECK(lines.capture({.count = 5})[0] == Words{0, 1, 2, 3, 1, 2, 3, 4});

  StagedScene scene({.geometry = listCorners("triangles_adjacency")}, Topology::TriangleStripWithAdjacency);
  CHECK(scene.capture({.count = 7})[0] == Words{0, 1, 2, 5, 4, 3});
  CHECK(scene.capture({.count = 10})[0] == Words{0, 1, 2, 6, 4, 3, 2, 5, 6, 8, 4, 0, 4, 2, 6, 9, 8, 7});
  scene.state.input.primitiveRestart = true;
  const std::vector<uint8_t> indices{0, 1, 2, 3, 4, 5, 6, 255, 10, 11, 12, 13, 14, 15};
  CHECK(scene.capture(indexedDraw(indices))[0] == Words{0, 1, 2, 5, 4, 3, 10, 11, 12, 15, 14, 13});
}

TEST_CASE("a geometry shader sees the provoking vertex of a strip or a fan first or last") {
  StagedScene scene({.geometry = listCorners("triangles")}, Topology::TriangleStrip);
  CHECK(scene.capture({.count = 4})[0] == Words{0, 1, 2, 1, 3, 2});
  scene.state.raster.lastVertexProvokes = true;
  CHECK(scene.capture({.count = 4})[0] == Words{0, 1, 2, 2, 1, 3});
  scene.state.input.topology = Topology::TriangleFan;
  CHECK(scene.capture({.count = 4})[0] == Words{0, 1, 2, 0, 2, 3});
}

TEST_CASE("a capture may begin after the geometry of many plain draws has started") {
  constexpr uint32_t kPoints = 1000;
  StagedScene scene({.geometry = listCorners("points")}, Topology::PointList, {.threads = 3});
  for (unsigned plain = 0; plain < 2500; ++plain) scene.draw({}, {.count = 1});
  Words expected(kPoints);
  std::iota(expected.begin(), expected.end(), 0);
  CHECK(scene.capture({.count = kPoints})[0] == expected);
}

TEST_CASE("invocations that emit different numbers of vertices keep their order at every width and on every worker") {
  constexpr uint32_t kPoints = 700;
  Words expected;
  for (uint32_t number = 0; number < 3 * kPoints; ++number) {
    // The shader declares one vertex fewer than it may emit.
    for (uint32_t i = 0; i + 2 < std::min(number % 7, 5U); ++i) {
      for (const uint32_t corner : {i, i + 1 + i % 2, i + 2 - i % 2}) expected.push_back(10 * number + corner);
    }
  }
  for (const unsigned width : {8, 64}) {
    StagedScene scene({.geometry = R"(
      layout(points, invocations = 3) in;
      layout(triangle_strip, max_vertices = 5) out;
      layout(location = 0, xfb_offset = 0) out uint seen;
      void main() {
        uint number = 3 * gl_PrimitiveIDIn + gl_InvocationID;
        for (uint i = 0; i < number % 7; ++i) { seen = 10 * number + i; EmitVertex(); }
      })"},
                      Topology::PointList, {.threads = 3, .compiler = {.width = width, .verify = true}});
    CHECK(scene.capture({.count = kPoints}, expected.size())[0] == expected);
    CHECK(scene.statistics[raster::kGeometryInvocations] == 3 * kPoints);
    CHECK(scene.statistics[raster::kGeometryPrimitives] == expected.size() / 3);
  }
}

TEST_CASE("each stream has its own strips, buffers and counts, and only whole primitives fit") {
  StagedScene scene({.geometry = R"(
    layout(points) in;
    layout(points, max_vertices = 5) out;
    layout(location = 0) in uint number[];
    layout(location = 0, stream = 0, xfb_buffer = 0, xfb_offset = 0) out uint first;
    layout(location = 1, stream = 2, xfb_buffer = 3, xfb_offset = 4, xfb_stride = 12) out uint second;
    void main() {
      first = number[0]; EmitStreamVertex(0);
      second = number[0] + 10; EmitStreamVertex(2);
      second = number[0] + 20; EmitStreamVertex(2);
    })"},
                    Topology::PointList);
  std::array<uint64_t, 2> captured{};
  uint64_t generated = 0;
  scene.state.queries.captured[2] = captured.data();
  scene.state.queries.generated[2] = &generated;
  const auto buffers = scene.capture({.count = 2}, 11);
  CHECK(buffers[0] == Words{0, 1});
  CHECK(buffers[3] == Words{99, 10, 99, 99, 20, 99, 99, 11, 99});
  CHECK(captured == std::array<uint64_t, 2>{3, 4});
  CHECK(generated == 4);
}

TEST_CASE("captured structs, doubles, built-ins and arrays of blocks follow the layout rules") {
  StagedScene scene({.vertex = R"(
    struct Pair { uint small; double wide; };
    layout(location = 0, xfb_buffer = 0, xfb_offset = 0) out Pair pair;
    layout(location = 2, xfb_buffer = 1) out Block { uint skipped; layout(xfb_offset = 4) uint kept; } blocks[2];
    layout(xfb_buffer = 3) out gl_PerVertex { layout(xfb_offset = 0) float gl_PointSize; };
    void main() { pair = Pair(1, 2.0); blocks[0].kept = 3; blocks[1].kept = 4; gl_PointSize = 1; })"},
                    Topology::PointList);
  CHECK(scene.capture({.count = 1}) == std::array<Words, 4>{{{1, 99, 0, 0x40000000}, {99, 3}, {99, 4}, {0x3F800000}}});
}

TEST_CASE("a geometry shader picks the layer and the primitive's id") {
  StagedScene scene({.geometry = R"(
      layout(points, invocations = 2) in;
      layout(triangle_strip, max_vertices = 4) out;
      void main() {
        for (int i = 0; i < 4; ++i) {
          gl_Position = vec4(i % 2 * 2 - 1, i / 2 * 2 - 1, 0, 1);
          gl_Layer = 1 - gl_InvocationID;
          gl_PrimitiveID = 5 + i + 10 * gl_InvocationID;
          EmitVertex();
        }
      })",
                     .fragment = "layout(location = 0) out uint id; void main() { id = gl_PrimitiveID; }"},
                    Topology::PointList, {.layers = 2});
  const Picture& picture = scene.attach(0, VK_FORMAT_R32_UINT);
  scene.draw({}, raster::Draw{.count = 1});
  scene.finish();
  CHECK(Words{picture.at<uint32_t>(0, 0, 0), picture.at<uint32_t>(15, 15, 0), picture.at<uint32_t>(0, 0, 1)} ==
        Words{15, 16, 5});
}

TEST_CASE("a control shader's invocations share their outputs across a barrier") {
  const Shaders shaders{.control = R"(
      layout(vertices = 5) out;
      layout(location = 0) in uint number[];
      layout(location = 0) out uint own[];
      layout(location = 1) out double neighbour[];
      layout(location = 2) patch out uint shared_[5];
      void main() {
        own[gl_InvocationID] = number[gl_InvocationID % gl_PatchVerticesIn];
        shared_[4 - gl_InvocationID] = gl_InvocationID;
        barrier();
        neighbour[gl_InvocationID] = own[(gl_InvocationID + 1) % 5];
        if (gl_InvocationID < 2) gl_TessLevelOuter[gl_InvocationID] = gl_PrimitiveID % 4 == 3 ? 0 : 1;
      })",
                        .evaluation = R"(
      layout(isolines, point_mode) in;
      layout(location = 1) in double neighbour[];
      layout(location = 2) patch in uint shared_[5];
      layout(location = 0, xfb_offset = 0) out uvec2 seen;
      void main() { seen = uvec2(neighbour[int(gl_TessCoord.x) * 4], shared_[gl_PrimitiveID % 5] + gl_PatchVerticesIn); })"};
  constexpr uint32_t kPatches = 300;
  Words expected;
  for (uint32_t patch = 0; patch < kPatches; ++patch) {
    if (patch % 4 != 3) expected.insert(expected.end(), {3 * patch + 1, 9 - patch % 5, 3 * patch, 9 - patch % 5});
  }
  StagedScene scene(shaders, Topology::PatchList, {.threads = 3});
  scene.state.input.patchControlPoints = 3;
  CHECK(scene.capture({.count = 3 * kPatches + 2})[0] == expected);
  CHECK(scene.statistics[raster::kControlPatches] == kPatches);
  CHECK(scene.statistics[raster::kEvaluationInvocations] == expected.size() / 2);
}

std::string controlAt(int level) {
  const std::string each = std::to_string(level) + ".0";
  return "layout(vertices = 1) out; void main() { for (int i = 0; i < 4; ++i) gl_TessLevelOuter[i] = " + each +
         "; gl_TessLevelInner[0] = gl_TessLevelInner[1] = " + each + "; }";
}

const char* const kWholeQuad = R"(
  layout(quads) in;
  layout(location = 0) out uint patch_;
  void main() { gl_Position = vec4(2 * gl_TessCoord.xy - 1, 0, 1); patch_ = gl_PrimitiveID; })";
const char* const kCountingFragment = R"(
  layout(location = 0) flat in uint patch_;
  layout(location = 0) out vec4 sums;
  void main() { sums = vec4(1, patch_, gl_PrimitiveID, 0); })";

TEST_CASE("finely divided patches cover each pixel once, in both forms of the evaluation kernel") {
  StagedScene scene({.control = controlAt(63), .evaluation = kWholeQuad, .fragment = kCountingFragment},
                    Topology::PatchList, {.width = 9, .height = 7, .threads = 2});
  const Picture& picture = scene.attach(0, VK_FORMAT_R32G32B32A32_SFLOAT);
  scene.state.color.blends[0] = kAdd;
  scene.draw({}, raster::Draw{.count = 160});
  scene.finish();
  CHECK(scene.exceptionsTo(
            [&](uint32_t x, uint32_t y) { return picture.at<Vec4>(x, y) == Vec4{160, 12720, 12720, 0}; }) == 0);
}

TEST_CASE("a patch that makes more than the arena holds is drawn once, in order, and counted once") {
  // Each triangle of a patch becomes 96 points, whose large records fill the arena.
  StagedScene scene({.control = controlAt(36),
                     .evaluation = kWholeQuad,
                     .geometry = R"(
      layout(triangles, invocations = 16) in;
      layout(points, max_vertices = 6) out;
      layout(location = 0) in uint patch_[];
      layout(location = 0) out vec4 bulk[30];
      void main() {
        for (int i = 0; i < 6; ++i) {
          gl_Position = vec4((gl_InvocationID + 0.5) / 8 - 1, (i + 0.5) / 3 - 1, 0, 1);
          bulk[0] = vec4(patch_[0]);
          EmitVertex();
        }
      })",
                     .fragment = R"(
      layout(location = 0) flat in vec4 bulk[30];
      layout(location = 0) out vec4 sums;
      layout(location = 1) out vec4 last;
      void main() { sums = vec4(1); last = bulk[gl_PrimitiveID / 100]; })"},
                    Topology::PatchList, {.width = 16, .height = 6, .threads = 2, .compiler = {.width = 8}});
  const Picture& sums = scene.attach(0, VK_FORMAT_R32_SFLOAT);
  const Picture& last = scene.attach(1, VK_FORMAT_R32_SFLOAT);
  scene.state.color.blends[0] = kAdd;
  scene.draw({}, raster::Draw{.count = 3});
  scene.finish();
  constexpr uint32_t kTriangles = 3 * 2 * 36 * 36;
  CHECK(scene.exceptionsTo([&](uint32_t x, uint32_t y) {
    return sums.at<float>(x, y) == kTriangles && last.at<float>(x, y) == 2;
  }) == 0);
  CHECK(scene.statistics[raster::kGeometryPrimitives] == 96 * kTriangles);
}

TEST_CASE("control and geometry shaders with side effects run once, though they make more than the arena holds") {
  // Two patches have thousands of segments, and each becomes 8 stippled strips whose records take 3.5 KB. Without the
  // side effects the chunks are cut short and run again, which must give the same picture.
  const std::string counters = "layout(binding = 0) buffer B { uint counters[]; };";
  const auto drawn = [&](const std::string& control, const std::string& geometry, std::span<uint32_t> words) {
    StagedScene scene({.control = counters + "layout(vertices = 1) out; void main() {" + control + R"(
        gl_TessLevelOuter[0] = gl_PrimitiveID == 0 ? 64 : gl_PrimitiveID == 5 ? 40 : 1; gl_TessLevelOuter[1] = 64; })",
                       .evaluation = "layout(isolines) in; void main() { gl_Position = vec4(gl_TessCoord, 1); }",
                       .geometry = counters + R"(
      layout(lines, invocations = 8) in;
      layout(line_strip, max_vertices = 7) out;
      layout(location = 0) out vec4 bulk[30];
      layout(location = 30, xfb_offset = 0) out uint id;
      void main() {)" + geometry + R"(
        for (int i = 0; i < 7; ++i) {
          gl_Position = vec4(i / 3.0 - 1, gl_InvocationID / 4.0 - 0.9, 0, 1);
          bulk[0] = vec4(gl_PrimitiveIDIn + 1);
          id = gl_PrimitiveIDIn;
          EmitVertex();
        }
      })",
                       .fragment = R"(
      layout(location = 0) flat in vec4 bulk[30];
      layout(location = 0) out vec4 sums;
      void main() { sums = bulk[int(gl_FragCoord.z)]; })"},
                      Topology::PatchList, {.width = 12, .height = 8, .threads = 2, .compiler = {.width = 8}});
    const Picture& sums = scene.attach(0, VK_FORMAT_R32_SFLOAT);
    scene.state.color.blends[0] = kAdd;
    scene.state.raster.stippleEnable = true;
    scene.state.raster.stipple.pattern = 0x0F3D;
    scene.bindBuffer(words);
    CHECK(scene.capture({.count = 12}, 12)[0] == Words(12));
    return sums.bytes();
  };
  Words words(2);
  const std::vector<std::byte> picture = drawn("atomicAdd(counters[0], 1);", "atomicAdd(counters[1], 1);", words);
  CHECK(words == Words{12, (64 + 40 + 10) * 64 * 8});
  CHECK((picture == drawn("", "", words)));
}

TEST_CASE("a geometry shader with side effects runs once after a long list of draws has begun to be binned") {
  StagedScene scene({.vertex = kPlainVertex, .fragment = kPlainFragment}, Topology::TriangleList);
  const Picture& sums = scene.attach(0, VK_FORMAT_R32_SFLOAT);
  scene.state.color.blends[0] = kAdd;
  for (int draw = 0; draw < 1100; ++draw) scene.drawAll();
  const shader::Spirv vertex = glsl(shader::Stage::Vertex, "void main() {}");
  const shader::Spirv geometry = glsl(shader::Stage::Geometry, R"(
    layout(triangles) in;
    layout(points, max_vertices = 1) out;
    layout(binding = 0) buffer B { uint counter; };
    void main() { atomicAdd(counter, 1); })");
  scene.useShaders(std::array{frontend::Source{vertex}, frontend::Source{geometry}});
  Words counter(1);
  scene.bindBuffer(counter);
  for (int draw = 0; draw < 1100; ++draw) scene.drawAll();
  scene.finish();
  CHECK(counter[0] == 1100);
  CHECK(scene.exceptionsTo([&](uint32_t x, uint32_t y) { return sums.at<float>(x, y) == 1100; }) == 0);
}

TEST_CASE("a subgroup holds only real invocations, in every stage") {
  const std::string ballot =
      "#extension GL_KHR_shader_subgroup_ballot : enable\n"
      "#define LANES subgroupBallotBitCount(subgroupBallot(true))\n";
  const auto withBallot = [&](const char* text) { return ballot + text; };
  StagedScene scene(
      {withBallot("layout(location = 0) out uint a; void main() { a = LANES; }"),
       withBallot(R"(layout(vertices = 3) out; layout(location = 0) in uint a[]; layout(location = 0) out uvec2 b[];
        void main() { b[gl_InvocationID] = uvec2(a[0], LANES); gl_TessLevelOuter[0] = 1; gl_TessLevelOuter[1] = 3; })"),
       withBallot(R"(layout(isolines) in; layout(location = 0) in uvec2 b[]; layout(location = 0) out uvec3 c;
        void main() { c = uvec3(b[0], LANES); })"),
       withBallot(R"(layout(lines) in; layout(points, max_vertices = 1) out;
        layout(location = 0) in uvec3 c[]; layout(location = 0, xfb_offset = 0) out uvec4 d;
        void main() { d = uvec4(c[0], LANES); EmitVertex(); })")},
      Topology::PatchList);
  CHECK(scene.capture({.count = 1}, 4)[0] == Words{1, 3, 4, 3});
}

TEST_CASE("every stage runs for each view, and sees its number") {
  const std::string views = "#extension GL_EXT_multiview : enable\n";
  StagedScene scene(
      {views + "layout(location = 0) out int a; void main() { a = gl_ViewIndex; }",
       views + R"(layout(vertices = 1) out; layout(location = 0) in int a[]; layout(location = 0) patch out int b;
        void main() { b = 10 * a[0] + gl_ViewIndex; gl_TessLevelOuter = float[](1, 1, 1, 1); })",
       views + R"(layout(triangles) in; layout(location = 0) patch in int b; layout(location = 0) out int c;
        void main() { c = 10 * b + gl_ViewIndex; gl_Position = vec4(4 * gl_TessCoord.xy - 1, 0, 1); })",
       views + R"(layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;
        layout(location = 0) in int c[]; layout(location = 0) out int d;
        void main() {
          for (int i = 0; i < 3; ++i) { d = 10 * c[i] + gl_ViewIndex; gl_Position = gl_in[i].gl_Position; EmitVertex(); }
        })",
       "layout(location = 0) flat in int d; layout(location = 0) out uint e; void main() { e = d; }"},
      Topology::PatchList, {.layers = 4});
  const Picture& picture = scene.attach(0, VK_FORMAT_R32_UINT);
  scene.pass.viewMask = 0b1010;
  scene.draw({}, raster::Draw{.count = 1});
  scene.finish();
  CHECK(Words{picture.at<uint32_t>(3, 3, 1), picture.at<uint32_t>(3, 3, 3)} == Words{1111, 3333});
}

TEST_CASE("TessCoord is a point's own even where it is decorated Patch, as HLSL's is") {
  const shader::Spirv words = shader::compile({.text = R"(
      [domain("tri")] float4 main(float3 at : SV_DomainLocation) : SV_Position { return float4(at, 1); })",
                                               .language = shader::Language::Hlsl,
                                               .stage = shader::Stage::TessellationEvaluation});
  const ir::Shader shader = compiler::readShader({words}, {});
  int coordinates = 0;
  ir::forEachInst(shader.function.root(), [&](const ir::Inst* inst) { coordinates += inst->op == ir::Op::BuiltIn; });
  CHECK(coordinates == 3);
}

TEST_CASE("a pipeline with half of tessellation is refused") {
  CHECK_THROWS_WITH_AS(StagedScene({.evaluation = kWholeQuad}, Topology::PatchList),
                       doctest::Contains("both tessellation shaders"), ir::InputError);
}

}  // namespace
}  // namespace lanewise::test
