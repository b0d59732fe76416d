// The states of a pipeline's fragment shader part, which are the depth and stencil tests, each with its command.
#include "runtime/vulkan/state/declaration.h"

namespace lanewise::vulkan {
namespace {

using Tests = raster::DepthStencilState;
using abi::StencilValues;
using TestsInfo = VkPipelineDepthStencilStateCreateInfo;

abi::StencilOps stencilOpsOf(VkStencilOp fail, VkStencilOp pass, VkStencilOp depthFail, VkCompareOp compare) {
  return {static_cast<abi::StencilOp>(fail), static_cast<abi::StencilOp>(pass), static_cast<abi::StencilOp>(depthFail),
          static_cast<abi::Comparison>(compare)};
}

template <typename Change>
void changeFaces(CommandBuffer& commands, VkStencilFaceFlags faces, const Change& apply) {
  change(commands, [=](State& state) {
    Tests& tests = state.depthStencil;
    if ((faces & VK_STENCIL_FACE_FRONT_BIT) != 0) apply(tests.stencilOps[0], tests.stencilValues[0]);
    if ((faces & VK_STENCIL_FACE_BACK_BIT) != 0) apply(tests.stencilOps[1], tests.stencilValues[1]);
  });
}

}  // namespace

/// Both of its flags ask for that.
const StateDeclaration kDepthStencilOrder(kFragmentShader, kNeverDynamic,
                                          copyField<&State::depthStencil, &Tests::isReadInOrder>,
                                          [](State& state, const TestsInfo& info) {
                                            convert(state.depthStencil.isReadInOrder, info.flags);
                                          });

const ScalarState<&TestsInfo::depthTestEnable, &State::depthStencil, &Tests::depthTest> kDepthTestEnable(
    kFragmentShader, VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE);

void api::cmdSetDepthTestEnable(CommandBuffer& commands, VkBool32 enable) { kDepthTestEnable.set(commands, enable); }

const ScalarState<&TestsInfo::depthWriteEnable, &State::depthStencil, &Tests::depthWrite> kDepthWriteEnable(
    kFragmentShader, VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE);

void api::cmdSetDepthWriteEnable(CommandBuffer& commands, VkBool32 enable) { kDepthWriteEnable.set(commands, enable); }

const ScalarState<&TestsInfo::depthCompareOp, &State::depthStencil, &Tests::depthCompare> kDepthCompareOp(
    kFragmentShader, VK_DYNAMIC_STATE_DEPTH_COMPARE_OP);

void api::cmdSetDepthCompareOp(CommandBuffer& commands, VkCompareOp op) { kDepthCompareOp.set(commands, op); }

const ScalarState<&TestsInfo::depthBoundsTestEnable, &State::depthStencil, &Tests::boundsTest> kDepthBoundsTestEnable(
    kFragmentShader, VK_DYNAMIC_STATE_DEPTH_BOUNDS_TEST_ENABLE);

void api::cmdSetDepthBoundsTestEnable(CommandBuffer& commands, VkBool32 enable) {
  kDepthBoundsTestEnable.set(commands, enable);
}

const StateDeclaration kDepthBounds(kFragmentShader, {VK_DYNAMIC_STATE_DEPTH_BOUNDS},
                                    copyField<&State::depthStencil, &Tests::bounds>,
                                    [](State& state, const TestsInfo& info) {
                                      state.depthStencil.bounds = {info.minDepthBounds, info.maxDepthBounds};
                                    });

void api::cmdSetDepthBounds(CommandBuffer& commands, float least, float most) {
  change(commands, [=](State& state) { state.depthStencil.bounds = {least, most}; });
}

const ScalarState<&TestsInfo::stencilTestEnable, &State::depthStencil, &Tests::stencilTest> kStencilTestEnable(
    kFragmentShader, VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE);

void api::cmdSetStencilTestEnable(CommandBuffer& commands, VkBool32 enable) {
  kStencilTestEnable.set(commands, enable);
}

const StateDeclaration kStencilOp(kFragmentShader, {VK_DYNAMIC_STATE_STENCIL_OP},
                                  copyField<&State::depthStencil, &Tests::stencilOps>,
                                  [](State& state, const TestsInfo& info) {
                                    for (size_t side = 0; const VkStencilOpState& face : {info.front, info.back}) {
                                      state.depthStencil.stencilOps[side++] =
                                          stencilOpsOf(face.failOp, face.passOp, face.depthFailOp, face.compareOp);
                                    }
                                  });

void api::cmdSetStencilOp(CommandBuffer& commands, VkStencilFaceFlags faces, VkStencilOp fail, VkStencilOp pass,
                          VkStencilOp depthFail, VkCompareOp compare) {
  changeFaces(commands, faces, [=](auto& ops, auto&) { ops = stencilOpsOf(fail, pass, depthFail, compare); });
}

const StateDeclaration kStencilCompareMask(
    kFragmentShader, {VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK},
    copyEach<&State::depthStencil, &Tests::stencilValues, &StencilValues::compareMask>,
    [](State& state, const TestsInfo& info) {
      state.depthStencil.stencilValues[0].compareMask = info.front.compareMask;
      state.depthStencil.stencilValues[1].compareMask = info.back.compareMask;
    });

void api::cmdSetStencilCompareMask(CommandBuffer& commands, VkStencilFaceFlags faces, uint32_t value) {
  changeFaces(commands, faces, [=](auto&, auto& values) { values.compareMask = value; });
}

const StateDeclaration kStencilWriteMask(
    kFragmentShader, {VK_DYNAMIC_STATE_STENCIL_WRITE_MASK},
    copyEach<&State::depthStencil, &Tests::stencilValues, &StencilValues::writeMask>,
    [](State& state, const TestsInfo& info) {
      state.depthStencil.stencilValues[0].writeMask = info.front.writeMask;
      state.depthStencil.stencilValues[1].writeMask = info.back.writeMask;
    });

void api::cmdSetStencilWriteMask(CommandBuffer& commands, VkStencilFaceFlags faces, uint32_t value) {
  changeFaces(commands, faces, [=](auto&, auto& values) { values.writeMask = value; });
}

const StateDeclaration kStencilReference(
    kFragmentShader, {VK_DYNAMIC_STATE_STENCIL_REFERENCE},
    copyEach<&State::depthStencil, &Tests::stencilValues, &StencilValues::reference>,
    [](State& state, const TestsInfo& info) {
      state.depthStencil.stencilValues[0].reference = info.front.reference;
      state.depthStencil.stencilValues[1].reference = info.back.reference;
    });

void api::cmdSetStencilReference(CommandBuffer& commands, VkStencilFaceFlags faces, uint32_t value) {
  changeFaces(commands, faces, [=](auto&, auto& values) { values.reference = value; });
}

}  // namespace lanewise::vulkan
