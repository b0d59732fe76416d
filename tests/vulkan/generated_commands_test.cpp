// Device-generated commands.
#include "tests/vulkan/fixture/shader_objects.h"

namespace lanewise::test {
namespace {

using Token = VkIndirectCommandsLayoutTokenEXT;

Token tokenOf(VkIndirectCommandsTokenTypeEXT type, uint32_t offset, VkIndirectCommandsTokenDataEXT data = {}) {
  return {VK_STRUCTURE_TYPE_INDIRECT_COMMANDS_LAYOUT_TOKEN_EXT, nullptr, type, data, offset};
}

struct Generator : ShaderObjects {
  using ShaderObjects::ShaderObjects;

  /// Each of the `sequences` takes an equal part of the stream.
  VkGeneratedCommandsInfoEXT generate(VkShaderStageFlags stages, const std::vector<Token>& tokens, const Words& stream,
                                      uint32_t sequences, VkIndirectCommandsLayoutUsageFlagsEXT usage = 0) {
    VkIndirectCommandsLayoutEXT made =
        make(EXTENSION_FUNCTION(*this, vkCreateIndirectCommandsLayoutEXT),
             EXTENSION_FUNCTION(*this, vkDestroyIndirectCommandsLayoutEXT),
             {VK_STRUCTURE_TYPE_INDIRECT_COMMANDS_LAYOUT_CREATE_INFO_EXT, nullptr, usage, stages,
              4 * countOf(stream) / sequences, storage.handle, countOf(tokens), tokens.data()});
    return {.sType = VK_STRUCTURE_TYPE_GENERATED_COMMANDS_INFO_EXT,
            .shaderStages = stages,
            .indirectCommandsLayout = made,
            .indirectAddress = addressOf(buffer(stream).handle),
            .indirectAddressSize = 4 * stream.size(),
            .maxSequenceCount = sequences};
  }

  VkIndirectExecutionSetEXT executionSet(VkIndirectExecutionSetInfoTypeEXT type, VkIndirectExecutionSetInfoEXT info) {
    return make(EXTENSION_FUNCTION(*this, vkCreateIndirectExecutionSetEXT),
                EXTENSION_FUNCTION(*this, vkDestroyIndirectExecutionSetEXT),
                {VK_STRUCTURE_TYPE_INDIRECT_EXECUTION_SET_CREATE_INFO_EXT, nullptr, type, info});
  }

  VkPipeline bindablePipeline(const std::string& glsl) {
    const VkPipelineCreateFlags2CreateInfo bindable{VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO, nullptr,
                                                    VK_PIPELINE_CREATE_2_INDIRECT_BINDABLE_BIT_EXT};
    const VkComputePipelineCreateInfo info{VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, &bindable, 0,
                                           stage(shader::Stage::Compute, glsl), storage.handle};
    VkPipeline pipeline = VK_NULL_HANDLE;
    REQUIRE_VK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
    return own(vkDestroyPipeline, pipeline);
  }

  static std::string adding(const std::string& amount) {
    return "layout(binding = 0) buffer B { uint sums[]; }; layout(push_constant) uniform P { uint index, value; };"
           "void main() { atomicAdd(sums[index], " +
           amount + "); }";
  }

  /// Each sequence is an entry of the set, a value, and the counts of a dispatch. Gives the sum that each has made.
  Words dispatchFrom(VkIndirectExecutionSetInfoTypeEXT type, VkIndirectExecutionSetEXT set, const Recorder& bindFirst) {
    const VkIndirectCommandsExecutionSetTokenEXT entry{type, VK_SHADER_STAGE_COMPUTE_BIT};
    const VkIndirectCommandsPushConstantTokenEXT index{{kPushConstants.stageFlags, 0, 4}};
    const VkIndirectCommandsPushConstantTokenEXT value{{kPushConstants.stageFlags, 4, 4}};
    VkGeneratedCommandsInfoEXT info =
        generate(VK_SHADER_STAGE_COMPUTE_BIT,
                 {tokenOf(VK_INDIRECT_COMMANDS_TOKEN_TYPE_EXECUTION_SET_EXT, 0, {.pExecutionSet = &entry}),
                  tokenOf(VK_INDIRECT_COMMANDS_TOKEN_TYPE_PUSH_CONSTANT_EXT, 4, {.pPushConstant = &value}),
                  tokenOf(VK_INDIRECT_COMMANDS_TOKEN_TYPE_SEQUENCE_INDEX_EXT, 8, {.pPushConstant = &index}),
                  tokenOf(VK_INDIRECT_COMMANDS_TOKEN_TYPE_DISPATCH_EXT, 8)},
                 {1, 5, 2, 1, 1, 0, 7, 1, 3, 1, 0, 9, 1, 1, 1}, 3,
                 VK_INDIRECT_COMMANDS_LAYOUT_USAGE_EXPLICIT_PREPROCESS_BIT_EXT);
    info.indirectExecutionSet = set;
    info.sequenceCountAddress = addressOf(buffer(Words{2}).handle);

    const VkGeneratedCommandsMemoryRequirementsInfoEXT asked{
        VK_STRUCTURE_TYPE_GENERATED_COMMANDS_MEMORY_REQUIREMENTS_INFO_EXT, nullptr, set, info.indirectCommandsLayout,
        3};
    VkMemoryRequirements2 needs{VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2};
    CALL_EXTENSION(vkGetGeneratedCommandsMemoryRequirementsEXT, device, &asked, &needs);
    CHECK(needs.memoryRequirements.size == 0);

    const Buffer sums = buffer(Words(3));
    VkDescriptorSet descriptors = setOf(storage, {sums});
    run([&](VkCommandBuffer commands) {
      bindFirst(commands);
      vkCmdBindDescriptorSets(commands, kCompute, storage.handle, 0, 1, &descriptors, 0, nullptr);
      vkCmdPushConstants(commands, storage.handle, kPushConstants.stageFlags, 0, 8, Words(2).data());
      CALL_EXTENSION(vkCmdPreprocessGeneratedCommandsEXT, commands, &info, commands);
      barrier(commands);
      CALL_EXTENSION(vkCmdExecuteGeneratedCommandsEXT, commands, VK_TRUE, &info);
    });
    return sums.values();
  }
};

TEST_CASE_FIXTURE(Generator, "generated commands choose a pipeline and its constants for each dispatch") {
  const VkIndirectExecutionSetPipelineInfoEXT first{VK_STRUCTURE_TYPE_INDIRECT_EXECUTION_SET_PIPELINE_INFO_EXT, nullptr,
                                                    bindablePipeline(adding("value")), 2};
  constexpr auto kType = VK_INDIRECT_EXECUTION_SET_INFO_TYPE_PIPELINES_EXT;
  VkIndirectExecutionSetEXT set = executionSet(kType, {.pPipelineInfo = &first});
  const VkWriteIndirectExecutionSetPipelineEXT second{VK_STRUCTURE_TYPE_WRITE_INDIRECT_EXECUTION_SET_PIPELINE_EXT,
                                                      nullptr, 1, bindablePipeline(adding("100 * value"))};
  CALL_EXTENSION(vkUpdateIndirectExecutionSetPipelineEXT, device, set, 1, &second);
  CHECK(dispatchFrom(kType, set, [&](VkCommandBuffer commands) {
          vkCmdBindPipeline(commands, kCompute, first.initialPipeline);
        }) == Words{1000, 21, 0});
}

TEST_CASE_FIXTURE(Generator, "generated commands choose a shader object for each dispatch") {
  flags = VK_SHADER_CREATE_INDIRECT_BINDABLE_BIT_EXT;
  VkShaderEXT initial = shaderOf(shader::Stage::Compute, adding("value"));
  const VkIndirectExecutionSetShaderInfoEXT first{
      VK_STRUCTURE_TYPE_INDIRECT_EXECUTION_SET_SHADER_INFO_EXT, nullptr, 1, &initial, nullptr, 2, 1, &kPushConstants};
  constexpr auto kType = VK_INDIRECT_EXECUTION_SET_INFO_TYPE_SHADER_OBJECTS_EXT;
  VkIndirectExecutionSetEXT set = executionSet(kType, {.pShaderInfo = &first});
  const VkWriteIndirectExecutionSetShaderEXT second{VK_STRUCTURE_TYPE_WRITE_INDIRECT_EXECUTION_SET_SHADER_EXT, nullptr,
                                                    1, shaderOf(shader::Stage::Compute, adding("100 * value"))};
  CALL_EXTENSION(vkUpdateIndirectExecutionSetShaderEXT, device, set, 1, &second);
  CHECK(dispatchFrom(kType, set, [&](VkCommandBuffer commands) {
          bind(commands, VK_SHADER_STAGE_COMPUTE_BIT, initial);
        }) == Words{1000, 21, 0});
}

TEST_CASE_FIXTURE(Generator,
                  "a generated draw binds its own indices and vertices, and reads zeros at a wrong address") {
  const Image picture = image(VK_FORMAT_R32_UINT, 4, 1);
  const Targets targets({picture});
  PipelineState state{.vertexShader = R"(
      layout(location = 0) in uint given;
      layout(location = 0) flat out uint value;
      void main() { value = given + 1; gl_Position = vec4((gl_InstanceIndex + 0.5) / 2 - 1, 0, 0, 1); })",
                      .fragmentShader = "layout(location = 0) flat in uint value;" + paint("value"),
                      .bindings = {{0, 4}},
                      .attributes = {{0, 0, VK_FORMAT_R32_UINT}},
                      .dynamic = {VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE}};
  state.assembly.topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
  const Buffer vertices = buffer(Words{10, 20, 30, 40, 50});
  const VkDeviceAddress indices = addressOf(buffer<uint16_t>({1, 2}).handle);
  Words stream;
  const auto add = [&](VkDeviceAddress at, VkDeviceAddress values, uint32_t stride, uint32_t x) {
    constexpr uint32_t kDxgiR16Uint = 57;
    stream.insert(stream.end(), {uint32_t(at), uint32_t(at >> 32), 4, kDxgiR16Uint, uint32_t(values),
                                 uint32_t(values >> 32), 20, stride, 1, 1, 1, 0, x, 0});
  };
  add(indices, addressOf(vertices.handle), 4, 0);
  add(indices, addressOf(vertices.handle), 8, 1);
  add(64, addressOf(vertices.handle), 4, 2);
  add(indices, 64, 4, 3);
  const VkIndirectCommandsIndexBufferTokenEXT dxgi{VK_INDIRECT_COMMANDS_INPUT_MODE_DXGI_INDEX_BUFFER_EXT};
  const VkIndirectCommandsVertexBufferTokenEXT binding{0};
  VkGeneratedCommandsInfoEXT info =
      generate(VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT,
               {tokenOf(VK_INDIRECT_COMMANDS_TOKEN_TYPE_INDEX_BUFFER_EXT, 0, {.pIndexBuffer = &dxgi}),
                tokenOf(VK_INDIRECT_COMMANDS_TOKEN_TYPE_VERTEX_BUFFER_EXT, 16, {.pVertexBuffer = &binding}),
                tokenOf(VK_INDIRECT_COMMANDS_TOKEN_TYPE_DRAW_INDEXED_EXT, 32)},
               stream, 4);
  const VkGeneratedCommandsPipelineInfoEXT only{VK_STRUCTURE_TYPE_GENERATED_COMMANDS_PIPELINE_INFO_EXT, nullptr,
                                                graphicsPipeline(*this, storage, targets, state)};
  info.pNext = &only;
  draw(*this, targets, only.pipeline, [&](VkCommandBuffer commands) {
    constexpr VkDeviceSize kZero = 0;
    constexpr VkDeviceSize kStride = 4;
    vkCmdBindVertexBuffers2(commands, 0, 1, &vertices.handle, &kZero, nullptr, &kStride);
    CALL_EXTENSION(vkCmdExecuteGeneratedCommandsEXT, commands, VK_FALSE, &info);
  });
  CHECK(read(picture) == Words{31, 51, 11, 1});
}

}  // namespace
}  // namespace lanewise::test
