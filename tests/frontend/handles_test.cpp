// An invalid module cannot make an image, a sampler or a pointer out of a number.
#include <doctest/doctest.h>

#include "tests/frontend/shaders.h"

namespace lanewise::test {
namespace {

const std::string kTypes = R"(
  %ulong = OpTypeInt 64 0  %number = OpConstant %ulong 4096  %yes = OpConstantTrue %bool
  %image = OpTypeImage %uint 2D 0 0 0 2 R32ui  %sampler = OpTypeSampler  %sampled = OpTypeSampledImage %image
  %texels = OpTypeImage %uint Buffer 0 0 0 2 R32ui
  %noImage = OpUndef %image  %noSampler = OpUndef %sampler  %noTexels = OpUndef %texels  %noSampled = OpUndef %sampled
  %numberBox = OpTypeStruct %ulong  %imageBox = OpTypeStruct %image  %parts = OpTypeStruct %ulong %uint %uint
  %boxedNumber = OpConstantComposite %numberBox %number  %boxedImage = OpUndef %imageBox
  %forged = OpConstantComposite %parts %number %c9 %c0  %far = OpTypePointer PhysicalStorageBuffer %uint
  %toNumber = OpTypePointer Private %ulong  %toImage = OpTypePointer Private %image
  %toNumberBox = OpTypePointer Private %numberBox  %inputImage = OpTypePointer Input %image
  %aNumber = OpVariable %toNumber Private  %anImage = OpVariable %toImage Private
  %aNumberBox = OpVariable %toNumberBox Private
  %givesImage = OpTypeFunction %image  %givesNumber = OpTypeFunction %ulong  %takesBox = OpTypeFunction %void %imageBox)";

const std::string kFunctions = R"(
  %liar = OpFunction %image None %givesImage  %l1 = OpLabel  OpReturnValue %number  OpFunctionEnd
  %honest = OpFunction %ulong None %givesNumber  %l2 = OpLabel  OpReturnValue %number  OpFunctionEnd
  %taker = OpFunction %void None %takesBox  %box = OpFunctionParameter %imageBox  %l3 = OpLabel  OpReturn  OpFunctionEnd)";

std::string outcomeOf(const std::string& body) {
  const shader::Spirv words =
      assembly({.globals = kTypes, .body = body + " %result = OpCopyObject %uint %id", .functions = kFunctions});
  return refusalOf({.words = words});
}

TEST_CASE("no instruction passes off a number as an image, a sampler or a pointer") {
  for (const std::string body : {
           "%x = OpIAdd %image %number %number",
           "%x = OpUConvert %sampler %c1",
           "%x = OpCopyLogical %image %number",
           "%x = OpCopyObject %imageBox %boxedNumber",
           "%x = OpCopyObject %image %noTexels",
           "%x = OpSelect %image %yes %noImage %number",
           "%x = OpCompositeConstruct %imageBox %number",
           "%x = OpCompositeConstruct %wordPointer %number %c9 %c0",
           "%x = OpCompositeExtract %image %boxedNumber 0",
           "%x = OpCompositeInsert %imageBox %number %boxedImage 0",
           "%x = OpCopyLogical %wordPointer %forged",
           "%p = OpConvertUToPtr %far %number  %x = OpCopyObject %wordPointer %p",
           "%x = OpSampledImage %sampled %number %noSampler",
           "%x = OpSampledImage %sampled %noImage %number",
           "%x = OpImage %image %number",
           "%x = OpLoad %image %aNumber",
           "OpStore %anImage %number",
           "OpCopyMemory %anImage %aNumber",
           "%x = OpCopyObject %toImage %aNumber",
           "%x = OpAccessChain %toImage %aNumberBox %c0",
           "%x = OpFunctionCall %image %liar",
           "%x = OpFunctionCall %image %honest",
           "%x = OpFunctionCall %void %taker %boxedNumber",
           "OpBranch %next  %next = OpLabel  %x = OpPhi %image %number %entry",
       }) {
    CHECK_MESSAGE(outcomeOf(body).starts_with("Op"), body);
  }
}

TEST_CASE("the same instructions move real images and pointers") {
  CHECK(outcomeOf(R"(
    %a = OpSelect %image %yes %noImage %noImage  %b = OpCompositeConstruct %imageBox %a
    %c = OpCompositeInsert %imageBox %a %b 0  %d = OpCompositeExtract %image %c 0  OpStore %anImage %d
    %e = OpCopyObject %toImage %anImage  %f = OpLoad %image %e  %g = OpSampledImage %sampled %f %noSampler
    %h = OpImage %image %g  %i = OpFunctionCall %void %taker %c
    OpBranch %next  %next = OpLabel  %j = OpPhi %image %h %entry)") == "accepted");
}

}  // namespace
}  // namespace lanewise::test
