#include "tests/frontend/shaders.h"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "jit/ir/error.h"
#include "jit/ir/verify.h"
#include "tests/support/compute.h"
#include "tests/support/targets.h"

namespace lanewise::test {

shader::Spirv glsl(const std::string& text) {
  return shader::compileGlsl(shader::Stage::Compute, R"(#version 450
    #extension GL_EXT_buffer_reference2 : require
    #extension GL_EXT_debug_printf : require
    #extension GL_EXT_shader_atomic_float2 : require
    #extension GL_EXT_shader_realtime_clock : require
    #extension GL_EXT_scalar_block_layout : require
    #extension GL_EXT_shader_atomic_float : require
    #extension GL_EXT_shader_atomic_int64 : require
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    #extension GL_EXT_shared_memory_block : require
    #extension GL_KHR_memory_scope_semantics : require
    #extension GL_KHR_shader_subgroup_ballot : require
    layout(local_size_x = 32) in;
    layout(binding = 0) buffer Results { uint results[]; };
    #define id gl_LocalInvocationIndex
  )" + text,
                             "vulkan1.2");
}

shader::Spirv assembly(const Assembly& parts) {
  std::string constants;
  for (int i = 0; i < 10; ++i) constants += fmt::format("%c{0} = OpConstant %uint {0}\n", i);
  return shader::assemble(fmt::format(R"(
    OpCapability Shader
    OpCapability VariablePointers
    %glsl = OpExtInstImport "GLSL.std.450"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %index %results
    OpExecutionMode %main LocalSize 32 1 1
    {}
    OpDecorate %index BuiltIn LocalInvocationIndex
    OpDecorate %words ArrayStride 4
    OpDecorate %wordPointer ArrayStride 4
    OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    OpDecorate %results DescriptorSet 0
    OpDecorate %results Binding 0
    %void = OpTypeVoid
    %action = OpTypeFunction %void
    %bool = OpTypeBool
    %uint = OpTypeInt 32 0
    %float = OpTypeFloat 32
    %words = OpTypeRuntimeArray %uint
    %block = OpTypeStruct %words
    %blockPointer = OpTypePointer StorageBuffer %block
    %wordPointer = OpTypePointer StorageBuffer %uint
    %inputPointer = OpTypePointer Input %uint
    %results = OpVariable %blockPointer StorageBuffer
    %index = OpVariable %inputPointer Input
    {}{}
    %main = OpFunction %void None %action
    %entry = OpLabel
    %id = OpLoad %uint %index
    {}
    %target = OpAccessChain %wordPointer %results %c0 %id
    OpStore %target %result
    OpReturn
    OpFunctionEnd
    {})",
                                      parts.decorations, constants, parts.globals, parts.body, parts.functions),
                          "spv1.6");
}

Words run(const frontend::Source& source, const Words& input, size_t results) {
  std::vector<Words> outcomes;
  for (const compiler::Options& options : targets({16})) {
    Words output(results);
    Words copy = input;
    dispatch(compiler::compileCompute(source, bufferLayout(2), options), {output, copy}, 1);
    outcomes.push_back(output);
    CHECK_MESSAGE(output == outcomes[0], describe(options));
  }
  return outcomes[0];
}

std::string refusalOf(const frontend::Source& source) {
  try {
    ir::verify(frontend::translate(source).function);
    return "accepted";
  } catch (const ir::InputError& error) {
    return error.what();
  }
}

}  // namespace lanewise::test
