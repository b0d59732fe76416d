// Modules of the kinds that real compilers emit, run in whole pipelines.
#include <doctest/doctest.h>

#include "tests/raster/scene.h"
#include "tests/support/compute.h"

namespace lanewise::test {
namespace {

using shader::Spirv;
using Words = raster::ClearValue;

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

TEST_CASE("matrices combine with scalars, vectors and each other, element by element") {
  const Spirv fragment = glsl(shader::Stage::Fragment, R"(
    layout(location = 0) in mat3x4 m1;
    layout(location = 3) in mat3x4 m2;
    layout(location = 6) in float f;
    layout(location = 7) in vec4 v4;
    layout(location = 8) in vec3 v3;
    layout(location = 0) out vec4 result;
    void main() {
      mat3x4 m = matrixCompMult(m1, m2) / f + f / m2 - (-m1) / m2 + outerProduct(v4, v3);
      m++;
      result = m * (v4 * m1);
    })");
  checkMatrices(fragment, [](const MatrixInputs& in, int row) {
    double color = 0;
    for (int column = 0; column < 3; ++column) {
      const double a = in.m1(column, row);
      const double b = in.m2(column, row);
      const double m = a * b / in.f + in.f / b + a / b + in.v4(row) * (5 + column) + 1;
      for (int i = 0; i < 4; ++i) color += m * in.v4(i) * in.m1(column, i);
    }
    return color;
  });
}

/// The fragment shader shifts (-3, 5, 70000) left by 7 and `left` more, and (4e9, 77777, 9) right by 2 and `right`
/// more.
void checkShifts(const std::string& body, int left, int right) {
  const Spirv fragment = glsl(shader::Stage::Fragment, R"(
    layout(location = 0) flat in ivec3 a;
    layout(location = 1) flat in uint b;
    layout(location = 2) flat in uvec3 c;
    layout(location = 3) flat in int d;
    layout(location = 0) out ivec3 up;
    layout(location = 1) out uvec3 down;
    void main() {)" + body + "}");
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

TEST_CASE("integer vectors are shifted into integer attachments, by scalars and vectors of either sign") {
  checkShifts("up = a << b + 9; down = c >> ivec3(d);", 9, 0);
  checkShifts("up = a; up <<= uvec3(b); up <<= d; down = c; down >>= d; down >>= b;", 2, 7);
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

TEST_CASE("HLSL converts between its scalar, vector and matrix types") {
  Scene scene;
  const Picture& picture = scene.attach(0, VK_FORMAT_R32G32B32A32_SFLOAT);
  const Spirv fragment = shader::compile({R"(
    float4 main(float4 at : SV_Position) : SV_Target {
      int2 pixel = at.xy;
      bool2 inner = pixel;
      uint1 sum = pixel.x + pixel.y;
      double3 wide = sum.x;
      int2x2 whole = int2x2(pixel, 3, 4);
      float2x2 real = whole;
      half spread = mul(real, float2(1, 2)).x;
      return float4(inner.x + 2 * inner.y, wide.z, spread, whole[1][0]);
    })",
                                          shader::Language::Hlsl, shader::Stage::Fragment});
  drawWith(scene, vertexShader("", ""), fragment);
  CHECK(scene.exceptionsTo([&](int x, int y) {
    return picture.at<Vec4>(x, y) == Vec4{float((x != 0) + 2 * (y != 0)), float(x + y), float(x + 2 * y), 3};
  }) == 0);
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

/// The only output is a position of all zeros, which no primitive survives.
TEST_CASE("three entry points that discard what they compute run, and write nothing") {
  const Spirv module = shader::assemble(R"(
    OpCapability Shader
    %glsl = OpExtInstImport "GLSL.std.450"
    OpMemoryModel Logical GLSL450
    OpEntryPoint Vertex %vertex "vertex_main" %position
    OpEntryPoint Fragment %idle "fragment_main"
    OpEntryPoint GLCompute %compute "compute_main"
    OpExecutionMode %idle OriginUpperLeft
    OpExecutionMode %compute LocalSize 1 1 1
    OpDecorate %position BuiltIn Position
    %void = OpTypeVoid  %Main = OpTypeFunction %void  %uint = OpTypeInt 32 0  %float = OpTypeFloat 32
    %vec4 = OpTypeVector %float 4  %OutVec4 = OpTypePointer Output %vec4
    %nine = OpConstant %uint 9  %zeros = OpConstantNull %vec4
    %position = OpVariable %OutVec4 Output %zeros
    %unused = OpFunction %void None %Main  %1 = OpLabel  %2 = OpExtInst %uint %glsl FindUMsb %nine
    OpReturn OpFunctionEnd
    %vertex = OpFunction %void None %Main  %3 = OpLabel  %4 = OpFunctionCall %void %unused  OpReturn OpFunctionEnd
    %idle = OpFunction %void None %Main  %5 = OpLabel  %6 = OpFunctionCall %void %unused  OpReturn OpFunctionEnd
    %compute = OpFunction %void None %Main  %7 = OpLabel  %8 = OpFunctionCall %void %unused  OpReturn OpFunctionEnd)");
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

TEST_CASE("ldexp of vectors in a loop gives the host's values") {
  const Spirv module = glsl(shader::Stage::Compute, R"(
    layout(local_size_x = 16) in;
    layout(binding = 0) buffer S { vec4 significands[]; };
    layout(binding = 1) buffer E { ivec4 exponents[]; };
    layout(binding = 2) buffer R { vec4 results[]; };
    layout(push_constant) uniform P { uint count; };
    void main() {
      for (uint i = gl_LocalInvocationIndex; i < count; i += 16) results[i] = ldexp(significands[i], exponents[i]);
    })");
  Random random(6);
  std::vector<uint32_t> significands(256);
  std::vector<uint32_t> exponents(256);
  std::vector<uint32_t> results(256);
  for (uint32_t& bits : significands) bits = std::bit_cast<uint32_t>(random.between(-2, 2));
  for (uint32_t& exponent : exponents) exponent = random.below(200) - 100;
  const std::array<uint32_t, 1> vectors{50};
  dispatch(compiler::compileCompute({module}, bufferLayout(3), {}), {significands, exponents, results}, 1, vectors);
  for (size_t i = 0; i < results.size(); ++i) {
    const float expected =
        i / 4 < vectors[0] ? std::ldexp(std::bit_cast<float>(significands[i]), int(exponents[i])) : 0;
    CHECK(std::bit_cast<float>(results[i]) == expected);
  }
}

}  // namespace
}  // namespace lanewise::test
