// What vertex and fragment shaders ask of their stage.
#include <doctest/doctest.h>

#include <map>
#include <set>

#include "jit/compiler/compiler.h"
#include "tests/frontend/shaders.h"

namespace lanewise::test {
namespace {

using ir::Op;
using Role = ir::ImageOperand;

ir::Shader read(shader::Stage stage, const std::string& text) {
  const shader::Spirv words = shader::compileGlsl(stage, "#version 450\n" + text);
  return compiler::readShader({.words = words}, {.verify = true});
}

std::vector<const ir::Inst*> find(const ir::Shader& shader, Op op) {
  std::vector<const ir::Inst*> found;
  ir::forEachInst(shader.function.root(), [&](const ir::Inst* inst) {
    if (inst->op == op) found.push_back(inst);
  });
  return found;
}

/// The bits of each output, by slot, for a shader whose outputs are constants.
std::map<uint64_t, uint64_t> outputsOf(const ir::Shader& shader) {
  std::map<uint64_t, uint64_t> outputs;
  for (const ir::Inst* output : find(shader, Op::Output)) outputs[output->imm] = output->args[0]->imm;
  return outputs;
}

TEST_CASE("outputs take locations and components by Vulkan's rules") {
  const ir::Shader shader = read(shader::Stage::Vertex, R"(
    struct Inner { int a[2]; ivec2 b; };
    layout(location = 1, component = 2) out ivec2 late;
    layout(location = 2) out Block { Inner inner; layout(location = 8) dvec3 wide; int after; };
    layout(location = 20) out vec4 neverWritten;
    void main() { late = ivec2(1, 2); inner = Inner(int[](3, 4), ivec2(5, 6)); wide = dvec3(0, 0, 2); after = 7; })");
  CHECK(outputsOf(shader) == std::map<uint64_t, uint64_t>{{6, 1},
                                                          {7, 2},
                                                          {8, 3},
                                                          {12, 4},
                                                          {16, 5},
                                                          {17, 6},
                                                          {32, 0},
                                                          {33, 0},
                                                          {34, 0},
                                                          {35, 0},
                                                          {36, 0},
                                                          {37, 0x40000000},
                                                          {40, 7}});
}

TEST_CASE("only the built-in outputs that the code writes count") {
  const ir::Shader plain = read(shader::Stage::Vertex, "void main() { gl_Position = vec4(gl_VertexIndex); }");
  CHECK(find(plain, Op::SetBuiltIn).size() == 4);
  CHECK(plain.clipDistances == 0);
  CHECK(read(shader::Stage::Vertex, "void main() { gl_ClipDistance[2] = 1; }").clipDistances == 3);
}

TEST_CASE("a fragment input has its qualifiers, and InterpolateAt moves it") {
  const ir::Shader shader = read(shader::Stage::Fragment, R"(
    layout(location = 0) noperspective centroid in mat3x2 m;
    layout(location = 4) flat in int which;
    layout(location = 5) in float row[2];
    layout(location = 0, index = 1) out float second;
    void main() { second = m[2][1] + interpolateAtOffset(row[which], vec2(0.25)); })");
  using Input = std::tuple<uint32_t, ir::Interpolation, ir::Position, size_t>;
  std::set<Input> inputs;
  for (const ir::Inst* input : find(shader, Op::Input)) {
    const auto slot = ir::fromImm<ir::InputSlot>(input->imm);
    inputs.emplace(slot.slot, slot.interpolation, slot.position, input->args.size());
  }
  using enum ir::Interpolation;
  using enum ir::Position;
  CHECK(inputs == std::set<Input>{{9, NoPerspective, Centroid, 0},
                                  {16, Flat, Center, 0},
                                  {20, Smooth, AtOffset, 2},
                                  {24, Smooth, AtOffset, 2}});
  CHECK(outputsOf(shader).contains(ir::kSecondSourceSlot));
  CHECK_FALSE(shader.runsPerSample);
}

TEST_CASE("a discard in a function demotes, and outputs still stand at the end of the root") {
  const ir::Shader shader = read(shader::Stage::Fragment, R"(
    layout(early_fragment_tests) in;
    layout(location = 0) out float colour;
    void test() { if (gl_SampleID == 1) discard; }
    void main() { test(); colour = dFdx(gl_FragCoord.x); })");
  CHECK(find(shader, Op::Demote).size() == 1);
  CHECK(shader.function.root()->nest->body.rbegin()[1]->op == Op::Output);
  CHECK(shader.runsPerSample);
  CHECK(shader.earlyFragmentTests);
  CHECK(shader.subgroupSize == 0);
}

TEST_CASE("a projected comparison divides its coordinates and its reference") {
  const ir::Shader shader = read(shader::Stage::Fragment, R"(
    layout(binding = 0) uniform sampler2DShadow shadows;
    layout(location = 0) out float lit;
    void main() { lit = textureProjOffset(shadows, vec4(2, 4, 1, 2), ivec2(-1, 3), 0.5); })");
  const ir::Inst* image = find(shader, Op::Image).at(0);
  const ir::ImageOp& op = shader.function.imageOps[image->imm];
  const auto bits = [&](Role role, unsigned i) {
    return static_cast<uint32_t>(image->args[op.firstOf(role) + i]->imm);
  };
  CHECK(op.countOf(Role::Coordinate) == 2);
  CHECK(std::bit_cast<float>(bits(Role::Coordinate, 1)) == 2);
  CHECK(std::bit_cast<float>(bits(Role::Reference, 0)) == 0.5F);
  CHECK(std::bit_cast<float>(bits(Role::Bias, 0)) == 0.5F);
  CHECK(bits(Role::Offset, 0) == -1U);
  CHECK(image->nest->results.size() == 1);
}

TEST_CASE("the subgroup size binds the width only if the code can observe it") {
  const auto sizeOf = [](const std::string& value) {
    const shader::Spirv words = glsl("void main() { results[0] = " + value + "; }");
    return frontend::translate({.words = words, .subgroupSize = 8}).subgroupSize;
  };
  CHECK(sizeOf("id") == 0);
  CHECK(sizeOf("gl_SubgroupID") == 8);
  CHECK(sizeOf("uint(subgroupElect())") == 8);
}

TEST_CASE("a device address passes between stages as two words") {
  const shader::Spirv words = shader::assemble(R"(
    OpCapability Shader  OpCapability PhysicalStorageBufferAddresses  OpMemoryModel PhysicalStorageBuffer64 GLSL450
    OpEntryPoint Vertex %main "main" %in %out  OpDecorate %in Location 0  OpDecorate %out Location 1
    %void = OpTypeVoid  %action = OpTypeFunction %void  %uint = OpTypeInt 32 0
    %address = OpTypePointer PhysicalStorageBuffer %uint
    %toInput = OpTypePointer Input %address  %in = OpVariable %toInput Input
    %toOutput = OpTypePointer Output %address  %out = OpVariable %toOutput Output
    %main = OpFunction %void None %action  %entry = OpLabel
    %value = OpLoad %address %in  OpStore %out %value  OpReturn  OpFunctionEnd)",
                                               "vulkan1.2");
  const ir::Shader translated = frontend::translate({.words = words});
  Words inputs;
  Words outputs;
  for (const ir::Inst* input : find(translated, Op::Input))
    inputs.push_back(ir::fromImm<ir::InputSlot>(input->imm).slot);
  for (const ir::Inst* output : find(translated, Op::Output)) outputs.push_back(output->imm);
  CHECK(inputs == Words{0, 1});
  CHECK(outputs == Words{4, 5});
}

}  // namespace
}  // namespace lanewise::test
