#include "runtime/raster/tiles/state.h"

#include <cmath>

#include "jit/stages/texel.h"
#include "runtime/raster/geometry/state.h"

namespace lanewise::raster {
namespace {

using abi::Comparison;

/// Drops the state that has no effect on this format, so that it makes no second kernel.
stages::ColorKey colorKeyOf(const ColorState& color, uint32_t attachment, const RenderTarget& target) {
  const abi::Format& format = *target.format;
  const abi::Blend& blend = color.blends[attachment];
  stages::ColorKey key{format.number, target.firstWord, color.locations[attachment]};
  const auto bits = stages::channelBits(format, blend.writeMask);
  if ((color.writeEnables >> attachment & 1) == 0 || bits == decltype(bits){}) return {};
  const bool isCopy = blend.color == abi::BlendEquation{} && blend.alpha == abi::BlendEquation{};
  if (blend.enable && !isCopy && !format.isInteger() && !color.logicOpEnable) key.blend = blend;
  if (!key.blend.isAdvanced()) key.blend.advanced = {};
  const bool writesAll = format.sharedExponent ? blend.writeMask % 8 == 7 : bits == stages::channelBits(format, 15);
  key.blend.writeMask = writesAll ? 15 : blend.writeMask;
  if (color.logicOpEnable && !format.isFloat() && format.numeric != abi::Numeric::Srgb) key.logicOp = color.logicOp;
  return key;
}

stages::DepthStencilKey testsOf(const DrawState& draw, const Framebuffer& framebuffer) {
  const DepthStencilState& state = draw.depthStencil;
  const AttachmentSet present = draw.attachments & framebuffer.attachments;
  stages::DepthStencilKey tests;
  if (contains(present, kDepthAttachment)) {
    if (state.depthTest) tests.depthCompare = state.depthCompare;
    tests.depthWrite = state.depthTest && state.depthWrite;
    tests.boundsTest = state.boundsTest;
    if (!tests.isEmpty()) tests.depthSteps = framebuffer.depthSteps();
  }
  tests.stencilTest =
      state.stencilTest && contains(present, kStencilAttachment) && state.stencilOps != tests.stencilOps;
  if (tests.stencilTest) tests.stencilOps = state.stencilOps;
  return tests;
}

}  // namespace

FragmentPlan::FragmentPlan(const DrawState& draw, const Framebuffer& framebuffer) {
  const stages::ShaderUsage& shader = draw.program->linkage().fragment;
  const MultisampleState& multisample = draw.multisample;
  state.samples = key.samples = sampleCountOf(draw, framebuffer);
  state.sampleMask = multisample.sampleMask & ((1U << state.samples) - 1);
  state.pattern = key.pattern =
      state.samples > 1 && multisample.hasOwnPattern ? multisample.pattern : abi::standardPattern(state.samples);
  state.writesThrough = (draw.color.isReadInOrder || draw.depthStencil.isReadInOrder) && shader.usesImages;
  state.ordersPixels = state.writesThrough || shader.interlocks;
  state.perSample = key.perSample =
      state.samples > 1 && (shader.runsPerSample || multisample.minSampleShading * state.samples > 1);
  key.alphaToCoverage = multisample.alphaToCoverage;
  key.alphaToOne = multisample.alphaToOne;
  if (rasterizesLines(draw)) planLines(draw.raster);
  state.samplesPassed = draw.queries.samplesPassed;
  if (draw.queries.statistics && draw.program->hasFragmentShader())
    state.invocations = &draw.queries.statistics[kFragmentInvocations];

  // A shader that can see which of its pixel's samples are covered must not see those that were merely hidden go.
  const bool seesCoverage = shader.readsCoverage && state.samples > 1 && !state.perSample;
  planTests(draw, framebuffer, (seesCoverage && !shader.postDepthCoverage) || state.writesThrough);
  planColors(draw, framebuffer);
  if (state.writesThrough) used = framebuffer.attachments;  // So that their clears reach memory first.

  const bool hasEffects = shader.hasSideEffects || state.kernelTests || state.kernelCounts || state.invocations;
  needsKernel |= hasEffects;
  state.isHideable = !hasEffects && !seesCoverage && !state.ordersPixels;
  state.isOpaque &= !state.kernelTests && !state.ordersPixels && !key.stippledLines &&
                    !stages::reducesCoverage(shader, key.alphaToCoverage);
}

void FragmentPlan::planLines(const RasterState& raster) {
  key.smoothLines = raster.lineMode == LineMode::Smooth;
  key.stippledLines = raster.stippleEnable;
  if (key.smoothLines) state.constants.lineWidth = limitedSize(raster.lineWidth, kMaxLineWidth);
  if (!key.stippledLines) return;
  state.constants.stippleFactor = raster.stipple.repeats();
  state.constants.stipplePattern = raster.stipple.pattern;
}

void FragmentPlan::planTests(const DrawState& draw, const Framebuffer& framebuffer, bool mustTestLate) {
  const stages::ShaderUsage& shader = draw.program->linkage().fragment;
  const stages::DepthStencilKey tests = testsOf(draw, framebuffer);
  if (tests.depthCompare != Comparison::Always || tests.depthWrite || tests.boundsTest) used |= 1 << kDepthAttachment;
  if (tests.depthWrite) written |= 1 << kDepthAttachment;
  if (tests.stencilTest) written |= 1 << kStencilAttachment;

  const bool mayReject = stages::mayRejectEarly(shader) && !tests.stencilTest && !mustTestLate;
  const bool mayFinish = stages::mayTestEarly(shader, key.alphaToCoverage) && !tests.boundsTest && !key.stippledLines;
  if (mayReject && (mayFinish || !(tests.depthWrite || tests.boundsTest))) {
    state.earlyDepth = {tests.depthCompare, tests.depthWrite};
  } else {
    key.tests = tests;
    // The kernel's writes can only make an ordered test harder to pass, so what fails now would fail then.
    if (mayReject && tests.depthCompare != Comparison::NotEqual) state.earlyDepth.compare = tests.depthCompare;
  }
  state.kernelTests = !key.tests.isEmpty();
  state.rejectsByKernelsDepth = key.tests.depthWrite && !state.earlyDepth.isEmpty();
  state.kernelCounts = key.countsSamples = state.samplesPassed && (state.kernelTests || !mayFinish);
  if (tests.boundsTest) state.constants.depthBounds = draw.depthStencil.bounds;
  if (tests.stencilTest) state.constants.stencil = draw.depthStencil.stencilValues;
}

void FragmentPlan::planColors(const DrawState& draw, const Framebuffer& framebuffer) {
  state.isOpaque = true;
  for (uint32_t attachment = 0; attachment < abi::kMaxColorAttachments; ++attachment) {
    if (!framebuffer.has(attachment)) continue;
    stages::ColorKey& color = key.colors[attachment];
    const uint32_t location = draw.color.locations[attachment];
    const bool hasOutput =
        location < abi::kMaxColorAttachments && draw.program->linkage().fragment.usesOutputAt(location);
    if (contains(draw.attachments, attachment) && hasOutput)
      color = colorKeyOf(draw.color, attachment, framebuffer.targets[attachment]);
    state.isOpaque &= color.blend == abi::Blend{} && color.logicOp == abi::LogicOp::Copy;
    if (color.blend.enable) state.constants.blendConstants = draw.color.blendConstants;
    if (color.blend.writeMask == 0) continue;
    written |= 1 << attachment;
    needsKernel = true;
  }
  used |= written;
}

std::array<float, 2> depthRangeOf(const DrawState& state, const Framebuffer& framebuffer, uint32_t viewport) {
  const bool isUnrestricted = state.raster.hasUnrestrictedDepth && framebuffer.depthSteps() == 0;
  const std::array limits = isUnrestricted ? std::array{-HUGE_VALF, HUGE_VALF} : std::array{0.0F, 1.0F};
  if (!state.raster.depthClamp) return limits;
  const auto inRange = [&](float depth) { return depth > limits[0] ? std::min(depth, limits[1]) : limits[0]; };
  const float first = inRange(state.viewports[viewport].minDepth);
  const float second = inRange(state.viewports[viewport].maxDepth);
  return {std::min(first, second), std::max(first, second)};
}

}  // namespace lanewise::raster
