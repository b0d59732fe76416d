// Modules of the kinds that real compilers emit, run in whole pipelines. Those in ../shared/shaders are not part of
// the project, so their tests run only where that folder is present.
#include <doctest/doctest.h>
#include <unistd.h>

#include "tests/raster/scene.h"
#include "tests/support/compute.h"

namespace lanewise::test {
namespace {

using shader::Spirv;
using Words = raster::ClearValue;

Spirv sharedModule(const std::string& name) {
  return shader::compileFile(LANEWISE_SHARED_SHADERS "/" + name + ".spvasm");
}
const doctest::skip kNeedsShared(access(LANEWISE_SHARED_SHADERS, R_OK) != 0);

/// `body` may use x and y, which are the window coordinates.
Spirv vertexShader(const std::string& outputs, const std::string& body) {
  return glsl(shader::Stage::Vertex,
              "layout(location = 0) in vec4 position;" + outputs +
                  "void main() { gl_Position = position; float x = position.x * 8 + 8, y = position.y * 8 + 8;" + body +
                  "}");
}

void drawWith(Scene& scene, const Spirv& vertex, const Spirv& fragment, const char* vertexName = "",
              const char* fragmentName = "") {
  const std::array<frontend::Source, 2> sources{
      {{vertex, vertexName, ir::Stage::Vertex}, {fragment, fragmentName, ir::Stage::Fragment}}};
  scene.useShaders(sources);
  scene.drawAll();
  scene.finish();
}

/// Three columns of four rows, as `matrixVertex` gives them at a pixel.
struct MatrixInputs {
  MatrixInputs(int x, int y) : f(2 + (y + 0.5) / 16), shift((x + 0.5) / 16) {}
  double m1(int column, int row) const { return 1 + 4 * column + row + shift; }
  double m2(int column, int row) const { return (12 - 4 * column - row) * 0.5; }
  double v4(int row) const { return (row + 1) * 0.01; }
  double f;
  double shift;
};

Spirv matrixVertex() {
  return vertexShader(
      "layout(location = 0) out mat3x4 m1; layout(location = 3) out mat3x4 m2; layout(location = 6) out float f;"
      "layout(location = 7) out vec4 v4; layout(location = 8) out vec3 v3;",
      "m1 = mat3x4(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12) + x / 16; m2 = mat3x4(12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1) "
      "* 0.5;"
      "f = 2 + y / 16; v4 = vec4(1, 2, 3, 4) * 0.01; v3 = vec3(5, 6, 7);");
}

template <typename Expected>
void checkMatrices(const Spirv& fragment, const Expected& expected) {
  Scene scene;
  const Picture& picture = scene.attach(0, VK_FORMAT_R32G32B32A32_SFLOAT);
  drawWith(scene, matrixVertex(), fragment);
  CHECK(scene.exceptionsTo([&](int x, int y) {
    const auto holds = [&](int c) {
      return picture.at<Vec4>(x, y)[c] == doctest::Approx(expected(MatrixInputs(x, y), c)).epsilon(1e-4);
    };
    return holds(0) && holds(1) && holds(2) && holds(3);
  }) == 0);
}

TEST_CASE("matrices that are not square pass between the stages, and through doubles") {
  const Spirv fragment = glsl(shader::Stage::Fragment, R"(
    layout(location = 0) in mat3x4 m1;
    layout(location = 3) in mat3x4 m2;
    layout(location = 7) in vec4 v4;
    layout(location = 0) out vec4 result;
    void main() {
      dmat3x4 far = dmat3x4(m1) + 1e9lf;
      result = mat3x4(far - 1e9lf) * (transpose(m2) * v4);
    })");
  checkMatrices(fragment, [](const MatrixInputs& in, int row) {
    double sum = 0;
    for (int i = 0; i < 12; ++i) sum += in.m1(i / 4, row) * in.m2(i / 4, i % 4) * in.v4(i % 4);
    return sum;
  });
}

TEST_CASE("the shared module matrix gives the host's values" * kNeedsShared) {
  checkMatrices(sharedModule("matrix"), [](const MatrixInputs& in, int row) {
    double color = 0;
    for (int column = 0; column < 3; ++column) {
      const double a = in.m1(column, row);
      const double b = in.m2(column, row);
      const double sum34 = (a - b + 2 * a * in.f) / (a * b) + a / in.f + in.f / a;
      for (int i = 0; i < 4; ++i) color += in.v4(i) * (2 * in.m1(column, i) + in.m2(column, i)) * sum34;
    }
    return color;
  });
}

/// The fragment shader shifts (-3, 5, 70000) left by 7 and `left` more, and (4e9, 77777, 9) right by 2 and `right`
/// more.
void checkShifts(const Spirv& fragment, int left, int right) {
  Scene scene;
  const Picture& first = scene.attach(0, VK_FORMAT_R32G32B32A32_SINT);
  const Picture& second = scene.attach(1, VK_FORMAT_R32G32B32A32_UINT);
  drawWith(scene,
           vertexShader("layout(location = 0) out ivec3 a; layout(location = 1) out uint b; layout(location = 2) out "
                        "uvec3 c; layout(location = 3) out int d;",
                        "a = ivec3(-3, 5, 70000); b = 7; c = uvec3(4000000000u, 77777, 9); d = 2;"),
           fragment);
  for (int c = 0; c < 3; ++c) {
    CHECK(scene.exceptionsTo([&](int x, int y) {
      return first.at<Words>(x, y)[c] == Words{-3U, 5, 70000}[c] << (7 + left) &&
             second.at<Words>(x, y)[c] == Words{4000000000, 77777, 9}[c] >> (2 + right);
    }) == 0);
  }
}

TEST_CASE("integer vectors are shifted into integer attachments") {
  checkShifts(glsl(shader::Stage::Fragment, R"(
    layout(location = 0) flat in ivec3 a;
    layout(location = 1) flat in uint b;
    layout(location = 2) flat in uvec3 c;
    layout(location = 3) flat in int d;
    layout(location = 0) out ivec3 up;
    layout(location = 1) out uvec3 down;
    void main() { up = a << b + 9; down = c >> ivec3(d); })"),
              9, 0);
}

TEST_CASE("the shared module shift_ops gives the host's values" * kNeedsShared) {
  checkShifts(sharedModule("shift_ops"), 4, 5);
}

TEST_CASE("HLSL with relaxed precision keeps full precision") {
  Scene scene;
  const Picture& picture = scene.attach(0, VK_FORMAT_R32G32B32A32_SFLOAT);
  const Spirv fragment = shader::compile({R"(
    min16float twice(min16float value) { return value * 2; }
    float4 main(float4 at : SV_Position) : SV_Target {
      min16int column = at.x;
      min10float row = at.y;
      bool odd[2] = {column % 2 != 0, row > 8};
      return float4(twice(row) + 4096, column << 3, odd[0], odd[column & 1]);
    })",
                                          shader::Language::Hlsl, shader::Stage::Fragment});
  drawWith(scene, vertexShader("", ""), fragment);
  CHECK(scene.exceptionsTo([&](int x, int y) {
    return picture.at<Vec4>(x, y) == Vec4{2.0F * y + 4097, 8.0F * x, float(x % 2), float(x % 2 != 0 && y >= 8)};
  }) == 0);
}

TEST_CASE("the shared module hlsl_types gives the host's values" * kNeedsShared) {
  Scene scene;
  const Picture& picture = scene.attach(0, VK_FORMAT_R32G32B32A32_SFLOAT);
  drawWith(scene, vertexShader("", ""), sharedModule("hlsl_types"));
  const float sum = 7 + 1 + 8 + 8 + 8 + 1 + 7;
  const float value = sum + sum * sum;
  CHECK(scene.exceptionsTo([&](int x, int y) { return picture.at<Vec4>(x, y) == Vec4{value, value, value, value}; }) ==
        0);
}

TEST_CASE("one module serves a vertex, a fragment and a compute pipeline stage") {
  const Spirv module = shader::assemble(R"(
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %compute "c"
    OpEntryPoint Fragment %fragment "f" %received %result
    OpEntryPoint Vertex %vertex "v" %attribute %position %sent
    OpExecutionMode %fragment OriginUpperLeft
    OpExecutionMode %compute LocalSize 1 1 1
    OpDecorate %attribute Location 0
    OpDecorate %position BuiltIn Position
    OpDecorate %sent Location 0
    OpDecorate %received Location 0
    OpDecorate %received Flat
    OpDecorate %result Location 0
    OpDecorate %Block BufferBlock
    OpMemberDecorate %Block 0 Offset 0
    OpDecorate %buffer DescriptorSet 0
    OpDecorate %buffer Binding 0
    %void = OpTypeVoid
    %uint = OpTypeInt 32 0
    %float = OpTypeFloat 32
    %vec4 = OpTypeVector %float 4
    %Block = OpTypeStruct %uint
    %Main = OpTypeFunction %void
    %Unary = OpTypeFunction %uint %uint
    %InVec4 = OpTypePointer Input %vec4
    %OutVec4 = OpTypePointer Output %vec4
    %InUint = OpTypePointer Input %uint
    %OutUint = OpTypePointer Output %uint
    %InBlock = OpTypePointer Uniform %Block
    %InMember = OpTypePointer Uniform %uint
    %zero = OpConstant %uint 0
    %three = OpConstant %uint 3
    %attribute = OpVariable %InVec4 Input
    %position = OpVariable %OutVec4 Output
    %sent = OpVariable %OutUint Output
    %received = OpVariable %InUint Input
    %result = OpVariable %OutUint Output
    %buffer = OpVariable %InBlock Uniform
    %square = OpFunction %uint None %Unary
    %x = OpFunctionParameter %uint
    %1 = OpLabel
    %2 = OpIMul %uint %x %x
    OpReturnValue %2
    OpFunctionEnd
    %vertex = OpFunction %void None %Main
    %3 = OpLabel
    OpCopyMemory %position %attribute
    %4 = OpFunctionCall %uint %square %three
    OpStore %sent %4
    OpReturn
    OpFunctionEnd
    %fragment = OpFunction %void None %Main
    %5 = OpLabel
    %6 = OpLoad %uint %received
    %7 = OpFunctionCall %uint %square %6
    OpStore %result %7
    OpReturn
    OpFunctionEnd
    %compute = OpFunction %void None %Main
    %8 = OpLabel
    %9 = OpAccessChain %InMember %buffer %zero
    %10 = OpLoad %uint %9
    %11 = OpFunctionCall %uint %square %10
    OpStore %9 %11
    OpReturn
    OpFunctionEnd)");
  Scene scene;
  const Picture& picture = scene.attach(0, VK_FORMAT_R32_UINT);
  drawWith(scene, module, module, "v", "f");
  CHECK(scene.exceptionsTo([&](int x, int y) { return picture.at<uint32_t>(x, y) == 81; }) == 0);
  std::vector<uint32_t> words{12};
  dispatch(compiler::compileCompute({module, "c"}, bufferLayout(1), {}), {words}, 1);
  CHECK(words[0] == 144);
}

/// Its only output is a position of all zeros, which no primitive survives, so the rest is what it must not do.
TEST_CASE("the three entry points of the shared module count_leading_zeros run, and write nothing" * kNeedsShared) {
  const Spirv module = sharedModule("count_leading_zeros");
  Scene scene;
  const Picture& picture = scene.attach(0, VK_FORMAT_R32_UINT, {5});
  std::array<uint64_t, raster::kStatisticCount> statistics{};
  scene.state.queries.statistics = statistics.data();
  drawWith(scene, module, module, "vertex_main", "fragment_main");
  CHECK(statistics[raster::kVertexInvocations] == 3);
  CHECK(statistics[raster::kFragmentInvocations] == 0);
  drawWith(scene, vertexShader("", ""), module, "", "fragment_main");
  CHECK(statistics[raster::kFragmentInvocations] == 256);
  CHECK(scene.exceptionsTo([&](int x, int y) { return picture.at<uint32_t>(x, y) == 5; }) == 0);
  std::vector<uint32_t> words{12};
  dispatch(compiler::compileCompute({module, "compute_main"}, bufferLayout(1), {}), {words}, 1);
  CHECK(words[0] == 12);
}

TEST_CASE("the shared module ldexp gives the host's values" * kNeedsShared) {
  Random random(6);
  std::vector<uint32_t> significands(256);
  std::vector<uint32_t> exponents(256);
  std::vector<uint32_t> results(256);
  for (uint32_t& bits : significands) bits = std::bit_cast<uint32_t>(random.between(-2, 2));
  for (uint32_t& exponent : exponents) exponent = random.below(200) - 100;
  const std::array<uint32_t, 1> vectors{50};
  dispatch(compiler::compileCompute({sharedModule("ldexp")}, bufferLayout(3), {}), {significands, exponents, results},
           1, vectors);
  for (size_t i = 0; i < results.size(); ++i) {
    const float expected =
        i / 4 < vectors[0] ? std::ldexp(std::bit_cast<float>(significands[i]), int(exponents[i])) : 0;
    CHECK(std::bit_cast<float>(results[i]) == expected);
  }
}

}  // namespace
}  // namespace lanewise::test
