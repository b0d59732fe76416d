// Constants, and the instructions that GLSL cannot express.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "tests/frontend/shaders.h"

namespace lanewise::test {
namespace {

TEST_CASE("specialization constants size arrays and workgroups, through their operations") {
  const shader::Spirv words = glsl(R"(
    layout(local_size_x_id = 0) in;
    layout(constant_id = 1) const int count = 2;
    layout(constant_id = 2) const bool negate = false;
    layout(constant_id = 3) const double real = 0.5;
    layout(constant_id = 4) const int8_t small = int8_t(1);
    const ivec2 pair = ivec2(count * 3, negate ? -count : count).yx;
    shared uint tile[pair.y + 1];
    void main() { results[id] = tile.length() * 1000 + pair.x * 100 + uint(real * 2) + int(small); })");
  CHECK(run(words) == Words(kInvocations, 7202));

  const frontend::Source specialized{
      .words = words, .specialization = {{0, 3}, {1, 5}, {2, 1}, {3, std::bit_cast<uint64_t>(8.0)}, {4, 0xFE}}};
  CHECK(run(specialized, {}, 4) == Words{15514, 15514, 15514, 0});
}

/// The result of a few instructions for each word of `inputs`, which they see as %word and as the float %real.
Words compute(const std::string& body, const Words& inputs, const std::string& decorations = {}) {
  return run(assembly({decorations + " OpDecorate %input DescriptorSet 0  OpDecorate %input Binding 1", R"(
    %input = OpVariable %blockPointer StorageBuffer
    %half = OpTypeFloat 16
    %ushort = OpTypeInt 16 0
    %byte = OpTypeInt 8 0
    %bytes = OpTypeVector %byte 4
    %two = OpConstant %float 2
    %nearMaximum = OpConstant %uint 0x7FFFFF00
    %weights = OpConstant %uint 0x80FF0201)",
                       R"(
    %source = OpAccessChain %wordPointer %input %c0 %id
    %word = OpLoad %uint %source
    %real = OpBitcast %float %word
    )" + body}),
             inputs, inputs.size());
}

Words bitsOf(const std::vector<float>& reals) {
  return tabulate([&](uint32_t i) { return std::bit_cast<uint32_t>(reals[i]); }, reals.size());
}

TEST_CASE("a replicated composite has its one operand in every place") {
  CHECK(compute(R"(%byte0 = OpUConvert %byte %word  %all = OpCompositeConstructReplicateEXT %bytes %byte0
                   %result = OpBitcast %uint %all)",
                {0x12, 0x345}) == Words{0x12121212, 0x45454545});
}

TEST_CASE("a conversion to half rounds as it is decorated") {
  const auto rounded = [](const std::string& mode) {
    return compute("%h = OpFConvert %half %real  %b = OpBitcast %ushort %h  %result = OpUConvert %uint %b",
                   bitsOf({1.0F + 0x3p-12F, -1.0F - 0x1p-12F, 1e6F, -1e-9F, 2}),
                   "OpDecorate %h FPRoundingMode " + mode);
  };
  CHECK(rounded("RTE") == Words{0x3C01, 0xBC00, 0x7C00, 0x8000, 0x4000});
  CHECK(rounded("RTZ") == Words{0x3C00, 0xBC00, 0x7BFF, 0x8000, 0x4000});
  CHECK(rounded("RTP") == Words{0x3C01, 0xBC00, 0x7C00, 0x8000, 0x4000});
  CHECK(rounded("RTN") == Words{0x3C00, 0xBC01, 0x7BFF, 0x8001, 0x4000});
}

TEST_CASE("quantizing to half overflows to infinity, and makes zeros of denormals") {
  CHECK(compute("%q = OpQuantizeToF16 %float %real  %result = OpBitcast %uint %q",
                bitsOf({1.0001F, 1e5F, -1e-5F, 0x1p-14F})) == bitsOf({1, INFINITY, -0.0F, 0x1p-14F}));
}

TEST_CASE("the remainders take the dividend's sign, and NMin and NMax skip a NaN") {
  const auto real = [](const std::string& instruction, const std::vector<float>& inputs) {
    return compute("%r = " + instruction + " %result = OpBitcast %uint %r", bitsOf(inputs));
  };
  CHECK(real("OpFRem %float %real %two", {5.5, -5.5}) == bitsOf({1.5, -1.5}));
  CHECK(compute("%result = OpSRem %uint %word %c3", {7, -7U}) == Words{1, -1U});
  CHECK(real("OpExtInst %float %glsl NMin %two %real", {1, 3, NAN}) == bitsOf({1, 2, 2}));
  CHECK(real("OpExtInst %float %glsl NMax %real %two", {1, 3, NAN}) == bitsOf({2, 3, 2}));
  CHECK(real("OpExtInst %float %glsl NClamp %two %real %real", {1, NAN}) == bitsOf({1, 2}));
}

TEST_CASE("an unordered comparison holds for NaN, and an ordered one does not") {
  const std::pair<const char*, Words> cases[] = {
      {"OrdNotEqual", {1, 0, 1, 0}},        {"UnordEqual", {0, 1, 0, 1}},
      {"UnordLessThan", {1, 0, 0, 1}},      {"UnordGreaterThan", {0, 0, 1, 1}},
      {"UnordLessThanEqual", {1, 1, 0, 1}}, {"UnordGreaterThanEqual", {0, 1, 1, 1}}};
  for (const auto& [name, expected] : cases) {
    const std::string body = fmt::format("%b = OpF{} %bool %real %two  %result = OpSelect %uint %b %c1 %c0", name);
    CHECK_MESSAGE(compute(body, bitsOf({1, 2, 3, NAN})) == expected, body);
  }
}

TEST_CASE("integer dot products extend each operand by its own signedness, and saturate") {
  const auto packed = [](const std::string& opcode, const std::string& accumulator = {}) {
    return compute(fmt::format("%result = {} %uint %word %weights {} PackedVectorFormat4x8Bit", opcode, accumulator),
                   {0x01010101, 0x80000000, 0x00FF007F});
  };
  // The weights are 1, 2, -1 and -128, or as unsigned 1, 2, 255 and 128.
  CHECK(packed("OpSDot") == Words{-126U, 16384, 128});
  CHECK(packed("OpUDot") == Words{386, 16384, 65152});
  CHECK(packed("OpSUDot") == Words{386, -16384U, -128U});
  CHECK(packed("OpSDotAccSat", "%nearMaximum") == Words{0x7FFFFF00 - 126, 0x7FFFFFFF, 0x7FFFFF80});
  CHECK(compute("%v = OpBitcast %bytes %word  %result = OpUDotAccSat %uint %v %v %word", {0x0302, 0xFFFFFFFF}) ==
        Words{0x0302 + 13, 0xFFFFFFFF});
}

TEST_CASE("composites are taken apart and put together at any depth") {
  const Assembly parts{.globals = R"(
    %pair = OpTypeVector %uint 2
    %pairs = OpTypeArray %pair %c2
    %record = OpTypeStruct %uint %pairs
    %twin = OpTypeStruct %uint %pairs
    %empty = OpConstantNull %record
    %fixed = OpConstantComposite %pair %c7 %c8)",
                       .body = R"(
    %bit = OpUMod %uint %id %c2
    %changed = OpVectorInsertDynamic %pair %fixed %id %bit
    %filled = OpCompositeInsert %record %changed %empty 1 1
    %copy = OpCopyLogical %twin %filled
    %back = OpCompositeExtract %pair %copy 1 1
    %mixed = OpVectorShuffle %pair %fixed %back 3 1
    %result = OpVectorExtractDynamic %uint %mixed %c0)"};
  CHECK(run(assembly(parts)) == tabulate([](uint32_t id) { return id % 2 == 1 ? id : 8; }));
}

TEST_CASE("a product is fused with a sum only if the fast-math modes permit it") {
  // (1 + 2^-12)^2 - 1 is 2^-11 + 2^-24, and the last term is lost if the product is rounded.
  const auto isFused = [](const std::string& decorations) {
    const Words results = run(assembly({.decorations = decorations,
                                        .globals = R"(%x = OpConstant %float 0x1.001p0  %one = OpConstant %float 1
                                                      %contract = OpConstant %uint 65536)",
                                        .body = R"(%square = OpFMul %float %x %x  %rest = OpFSub %float %square %one
                                                   %result = OpBitcast %uint %rest)"}));
    return results[0] != 0x3A000000;
  };
  const std::string byDefault = "OpExecutionModeId %main FPFastMathDefault %float ";
  CHECK(isFused(""));
  CHECK(isFused(byDefault + "%contract"));
  CHECK_FALSE(isFused(byDefault + "%c7"));
  CHECK_FALSE(isFused("OpDecorate %square FPFastMathMode NotNaN"));
  CHECK_FALSE(isFused(byDefault + "%contract OpDecorate %rest FPFastMathMode None"));
}

TEST_CASE("where the sign of zero matters, -0 is less than 0") {
  // The lowest two bits of an invocation's index are the signs of its two zeros.
  const auto signsOf = [](const std::string& call) {
    return run(assembly({.decorations = "OpDecorate %chosen FPFastMathMode NotNaN",
                         .globals = "%c31 = OpConstant %uint 31",
                         .body = R"(%half = OpShiftRightLogical %uint %id %c1
                           %xBits = OpShiftLeftLogical %uint %id %c31  %x = OpBitcast %float %xBits
                           %yBits = OpShiftLeftLogical %uint %half %c31  %y = OpBitcast %float %yBits
                           %chosen = OpExtInst %float %glsl )" +
                                 call + " %result = OpBitcast %uint %chosen"}));
  };
  for (const std::string kind : {"F", "N"}) {
    CHECK(signsOf(kind + "Min %x %y") == tabulate([](uint32_t id) { return (id | id >> 1) << 31; }));
    CHECK(signsOf(kind + "Max %x %y") == tabulate([](uint32_t id) { return (id & id >> 1) << 31; }));
    CHECK(signsOf(kind + "Clamp %x %y %y") == tabulate([](uint32_t id) { return id >> 1 << 31; }));
  }
}

}  // namespace
}  // namespace lanewise::test
