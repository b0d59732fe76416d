#include <doctest/doctest.h>
#include <fmt/core.h>

#include <random>

#include "tests/frontend/shaders.h"

namespace lanewise::test {
namespace {

void checkRefused(const shader::Spirv& words, std::initializer_list<std::string_view> parts) {
  const std::string message = refusalOf({.words = words});
  for (const std::string_view part : parts) CHECK_MESSAGE(message.find(part) != std::string::npos, message);
}

const std::string kCopy = "%result = OpCopyObject %uint %id";

TEST_CASE("a refusal names the instruction, its place and the cause") {
  checkRefused(assembly({.decorations = "%file = OpString \"a.comp\"",
                         .body = "OpLine %file 12 1  %result = OpIAdd %uint %id %later"}),
               {"OpIAdd", " at word ", "source line 12", "is not a value defined before here"});
  checkRefused(assembly({.body = "%result = OpFAdd %uint %id %id"}), {"OpFAdd", "do not fit", "validator says"});
  checkRefused(assembly({.body = "%result = OpCompositeExtract %uint %id 0"}), {"OpCompositeExtract", "out of range"});
  checkRefused(assembly({.body = "%result = OpSizeOf %uint %results"}), {"OpSizeOf", "not supported"});
  checkRefused(assembly({.body = "OpDemoteToHelperInvocation " + kCopy}), {"OpDemoteToHelperInvocation", "this stage"});
  checkRefused(assembly({.globals = "%odd = OpTypeInt 24 0", .body = "%x = OpUndef %odd " + kCopy}),
               {"OpTypeInt", "width"});
  checkRefused(assembly({.body = "OpBranch %spin  %spin = OpLabel  OpBranch %spin  %rest = OpLabel " + kCopy}),
               {"OpLabel", "paths meet"});
  checkRefused(assembly({.body = "%x = OpFunctionCall %void %main " + kCopy}), {"OpFunctionCall", "calls itself"});
  checkRefused({1, 2, 3, 4, 5, 6}, {"not a SPIR-V module"});
}

TEST_CASE("an entry point is found by name and stage, and what it does not reach is not held against it") {
  const shader::Spirv words = assembly({.decorations = "OpEntryPoint Fragment %other \"other\"",
                                        .globals = "%odd = OpTypeInt 24 0",
                                        .body = kCopy,
                                        .functions = "%other = OpFunction %void None %action  %only = OpLabel"
                                                     "  %x = OpUndef %odd  OpReturn  OpFunctionEnd"});
  CHECK(refusalOf({.words = words, .stage = ir::Stage::Compute}) == "accepted");
  CHECK(refusalOf({.words = words, .entryPoint = "other"}).starts_with("OpTypeInt"));
  CHECK(refusalOf({.words = words, .entryPoint = "main", .stage = ir::Stage::Fragment}) ==
        "the module has no fragment entry point \"main\"; it has the compute entry point \"main\", the fragment entry "
        "point \"other\"");
}

TEST_CASE("debug information is ignored, even from a newer compiler") {
  CHECK(run(assembly({.decorations = "%set = OpExtInstImport \"NonSemantic.Unheard.Of\"  !0x00030003 !99 !1",
                      .globals = "%note = OpExtInst %void %set 7 %c1",
                      .body = "%remark = OpExtInst %void %set 8 %id " + kCopy})) ==
        tabulate([](uint32_t id) { return id; }));
}

TEST_CASE("a shader past a limit is refused before it is expanded") {
  std::string doubling = "void f0() { results[0]++; }";
  for (int i = 1; i <= 40; ++i) doubling += fmt::format("void f{0}() {{ f{1}(); f{1}(); }}", i, i - 1);
  checkRefused(glsl(doubling + "void main() { f40(); }"), {"OpFunctionCall", "with calls inlined", "limit of 1048576"});
  checkRefused(glsl("uint a[1 << 30]; void main() { a[id] = 1; }"), {"OpVariable", "scalars in a variable"});
  checkRefused(glsl("shared uint a[1 << 20]; void main() { a[id] = 1; }"), {"OpVariable", "shared memory"});

  std::string nested;
  for (int i = 0; i < 2000; ++i) {
    nested = fmt::format(
        "OpSelectionMerge %m{0} None  OpBranchConditional %small %t{0} %m{0}  %t{0} = OpLabel {1}"
        "  OpBranch %m{0}  %m{0} = OpLabel ",
        i, nested);
  }
  checkRefused(assembly({.body = "%small = OpULessThan %bool %id %c3 " + nested + kCopy}),
               {"nesting", "limit of 1024"});
}

shader::Spirv variedShader() {
  return shader::compileGlsl(shader::Stage::Fragment, R"(#version 450
    #extension GL_KHR_shader_subgroup_arithmetic : require
    layout(constant_id = 0) const int count = 3;
    struct Item { mat2x3 m; uint n; };
    layout(binding = 0, row_major) buffer Items { Item items[]; };
    layout(binding = 1) uniform sampler2DArray pictures[2];
    layout(binding = 2, r32ui) uniform uimage2D counts;
    layout(location = 0) in vec3 place[2];
    layout(location = 0) out vec4 colour;
    float shade(inout Item item) { if (item.n++ > 3) discard; return length(item.m * place[item.n].xy); }
    void main() {
      Item kept[count + 1];
      for (int i = 0; i < count; ++i) {
        kept[i] = items[atomicAdd(items[i].n, 1)];
        switch (imageAtomicOr(counts, ivec2(i), 1)) {
          case 1: colour.x += subgroupAdd(shade(kept[i]));
          case 2: continue;
          default: colour += textureGrad(pictures[i], place[0], vec2(1), unpackHalf2x16(i));
        }
      }
    })");
}

TEST_CASE("a module that is cut short is refused") {
  const shader::Spirv whole = variedShader();
  REQUIRE(refusalOf({.words = whole}) == "accepted");
  for (size_t size = 0; size < whole.size(); size += 3) {
    CHECK(refusalOf({.words = std::span(whole).first(size)}) != "accepted");
  }
}

TEST_CASE("a module with a damaged word is refused, or gives valid IR") {
  std::mt19937 random(7);
  for (const shader::Spirv& intact : {variedShader(), shader::optimize(variedShader(), {"--ssa-rewrite"})}) {
    for (int round = 0; round < 1500; ++round) {
      shader::Spirv words = intact;
      uint32_t& word = words[random() % words.size()];
      const Words replacements{words[random() % words.size()], word ^ 1U << random() % 32, word + 1, word - 1};
      word = replacements[random() % replacements.size()];
      CAPTURE(round);
      CHECK_NOTHROW(refusalOf({.words = words}));
    }
  }
}

}  // namespace
}  // namespace lanewise::test
