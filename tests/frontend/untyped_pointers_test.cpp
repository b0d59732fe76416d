// Pointers whose type is given by each instruction that uses them.
#include <doctest/doctest.h>

#include "tests/frontend/shaders.h"

namespace lanewise::test {
namespace {

/// %input is binding 1, which is declared as words.
shader::Spirv untyped(const std::string& body, const std::string& globals = "") {
  return assembly({.decorations = R"(
                     OpDecorate %input DescriptorSet 0
                     OpDecorate %input Binding 1
                     OpDecorate %halves ArrayStride 2
                     OpDecorate %bytes ArrayStride 1
                     OpDecorate %untyped ArrayStride 8)",
                   .globals = R"(
                     %ushort = OpTypeInt 16 0
                     %uchar = OpTypeInt 8 0
                     %halves = OpTypeRuntimeArray %ushort
                     %bytes = OpTypeRuntimeArray %uchar
                     %untyped = OpTypeUntypedPointerKHR StorageBuffer
                     %input = OpUntypedVariableKHR %untyped StorageBuffer %block
                     )" + globals,
                   .body = body});
}

TEST_CASE("an untyped pointer reads a buffer as another type than it is declared with") {
  const shader::Spirv words = untyped(R"(
    %half = OpUntypedAccessChainKHR %untyped %halves %input %id
    %loaded = OpLoad %ushort %half
    %result = OpUConvert %uint %loaded)");
  const Words pairs = tabulate([](uint32_t i) { return 2 * i | (2 * i + 1) << 16; });
  CHECK(run(words, pairs) == tabulate([](uint32_t id) { return id; }));
}

TEST_CASE("an untyped pointer moves by its own stride, takes atomics, and knows its buffer's length") {
  const shader::Spirv words = untyped(R"(
    %word = OpUntypedPtrAccessChainKHR %untyped %uint %input %id
    %old = OpAtomicIAdd %uint %word %c1 %c0 %c5
    %new = OpLoad %uint %word
    %length = OpUntypedArrayLengthKHR %uint %block %input 0
    %result = OpIAdd %uint %new %length)");
  const Words input = tabulate([](uint32_t i) { return i; }, 2 * kInvocations);
  CHECK(run(words, input) == tabulate([](uint32_t id) { return 2 * id + 5 + 2 * kInvocations; }));
}

TEST_CASE("a sized copy takes any number of bytes from any offset") {
  const shader::Spirv words = untyped(R"(
    %size = OpUMod %uint %id %c5
    %offset = OpBitwiseAnd %uint %id %c1
    %from = OpUntypedAccessChainKHR %untyped %bytes %input %offset
    %to = OpUntypedAccessChainKHR %untyped %block %results %c0 %id
    OpCopyMemorySized %to %from %size
    %result = OpLoad %uint %to)");
  const Words expected = tabulate([](uint32_t id) {
    return static_cast<uint32_t>((id % 2 == 0 ? 0x44434241 : 0x45444342) & ((uint64_t{1} << id % 5 * 8) - 1));
  });
  CHECK(run(words, {0x44434241, 0x48474645}) == expected);
}

TEST_CASE("blocks in shared memory alias only if they say so") {
  const shader::Spirv words = assembly({.decorations = R"(
    OpDecorate %cell Block
    OpMemberDecorate %cell 0 Offset 0
    OpDecorate %first Aliased
    OpDecorate %second Aliased)",
                                        .globals = R"(
    %cell = OpTypeStruct %uint
    %shared = OpTypeUntypedPointerKHR Workgroup
    %apart = OpUntypedVariableKHR %shared Workgroup %cell
    %first = OpUntypedVariableKHR %shared Workgroup %cell
    %second = OpUntypedVariableKHR %shared Workgroup %cell)",
                                        .body = R"(
    OpStore %first %c7
    OpStore %apart %c3
    %result = OpLoad %uint %second)"});
  CHECK(run(words) == Words(kInvocations, 7));
}

TEST_CASE("an untyped pointer cannot reach a private variable, or make an image from a buffer") {
  const shader::Spirv own = untyped("%result = OpLoad %uint %own", R"(
    %private = OpTypeUntypedPointerKHR Private
    %own = OpUntypedVariableKHR %private Private %uint)");
  CHECK(refusalOf({.words = own}).find("cannot have this storage class") != std::string::npos);
  const shader::Spirv forged = untyped("%forged = OpLoad %image %input\n%result = OpCopyObject %uint %id",
                                       "%image = OpTypeImage %float 2D 0 0 0 1 Unknown");
  CHECK(refusalOf({.words = forged}).find("memory cannot hold") != std::string::npos);
}

}  // namespace
}  // namespace lanewise::test
