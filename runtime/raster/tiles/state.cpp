#include "runtime/raster/tiles/state.h"

#include "jit/stages/texel.h"
#include "runtime/raster/geometry/state.h"

namespace lanewise::raster {
namespace {

using abi::Comparison;

/// Drops the state that has no effect on this format, so that it makes no second kernel.
stages::ColorKey colorKeyOf(const ColorState& color, uint32_t location, const Target& target) {
  const abi::Format& format = *target.format;
  const abi::Blend& blend = color.blends[location];
  stages::ColorKey key{format.number, target.firstWord};
  const auto bits = stages::channelBits(format, blend.writeMask);
  if ((color.writeEnables >> location & 1) == 0 || bits == decltype(bits){}) return {};
  const bool isCopy = blend.color == abi::BlendEquation{} && blend.alpha == abi::BlendEquation{};
  if (blend.enable && !isCopy && !format.isInteger() && !color.logicOpEnable) key.blend = blend;
  const bool writesAll = format.sharedExponent ? blend.writeMask % 8 == 7 : bits == stages::channelBits(format, 15);
  key.blend.writeMask = writesAll ? 15 : blend.writeMask;
  if (color.logicOpEnable && !format.isFloat() && format.numeric != abi::Numeric::Srgb) key.logicOp = color.logicOp;
  return key;
}

stages::DepthStencilKey testsOf(const DepthStencilState& state, const Framebuffer& framebuffer) {
  stages::DepthStencilKey tests;
  if (framebuffer.has(kDepthAttachment)) {
    if (state.depthTest) tests.depthCompare = state.depthCompare;
    tests.depthWrite = state.depthTest && state.depthWrite;
    tests.boundsTest = state.boundsTest;
    if (!tests.isEmpty()) tests.depthSteps = framebuffer.depthSteps();
  }
  tests.stencilTest = state.stencilTest && framebuffer.has(kStencilAttachment) && state.stencilOps != tests.stencilOps;
  if (tests.stencilTest) tests.stencilOps = state.stencilOps;
  return tests;
}

}  // namespace

FragmentPlan::FragmentPlan(const DrawState& draw, const Framebuffer& framebuffer) {
  const stages::ShaderUsage& shader = draw.program->linkage().fragment;
  const MultisampleState& multisample = draw.multisample;
  state.samples = key.samples = sampleCountOf(draw, framebuffer);
  state.sampleMask = multisample.sampleMask & ((1U << state.samples) - 1);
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
  planTests(draw, framebuffer, seesCoverage && !shader.earlyFragmentTests);
  planColors(draw, framebuffer);

  const bool hasEffects = shader.hasSideEffects || state.kernelTests || state.kernelCounts || state.invocations;
  needsKernel |= hasEffects;
  state.isHideable = !hasEffects && !seesCoverage;
  state.isOpaque &= !state.kernelTests && !key.stippledLines && !stages::reducesCoverage(shader, key.alphaToCoverage);
}

void FragmentPlan::planLines(const RasterState& raster) {
  key.smoothLines = raster.lineMode == LineMode::Smooth;
  key.stippledLines = raster.stippleEnable;
  if (key.smoothLines) state.constants.lineWidth = limitedSize(raster.lineWidth, kMaxLineWidth);
  if (!key.stippledLines) return;
  state.constants.stippleFactor = raster.stipple.repeats();
  state.constants.stipplePattern = raster.stipple.pattern;
}

void FragmentPlan::planTests(const DrawState& draw, const Framebuffer& framebuffer, bool needsRawCoverage) {
  const stages::ShaderUsage& shader = draw.program->linkage().fragment;
  const stages::DepthStencilKey tests = testsOf(draw.depthStencil, framebuffer);
  if (tests.depthCompare != Comparison::Always || tests.depthWrite || tests.boundsTest) used |= 1 << kDepthAttachment;
  if (tests.depthWrite) written |= 1 << kDepthAttachment;
  if (tests.stencilTest) written |= 1 << kStencilAttachment;

  const bool mayReject = stages::mayRejectEarly(shader) && !tests.stencilTest && !needsRawCoverage;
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
  for (uint32_t location = 0; location < abi::kMaxColorAttachments; ++location) {
    if (!framebuffer.has(location)) continue;
    stages::ColorKey& color = key.colors[location];
    if (draw.program->linkage().fragment.usesOutputAt(location))
      color = colorKeyOf(draw.color, location, framebuffer.targets[location]);
    state.isOpaque &= color.blend == abi::Blend{} && color.logicOp == abi::LogicOp::Copy;
    if (color.blend.enable) state.constants.blendConstants = draw.color.blendConstants;
    if (color.blend.writeMask == 0) continue;
    written |= 1 << location;
    needsKernel = true;
  }
  used |= written;
}

std::array<float, 2> depthRangeOf(const DrawState& state, uint32_t viewport) {
  if (!state.raster.depthClamp) return {0, 1};
  const auto inRange = [](float depth) { return depth > 0 ? std::min(depth, 1.0F) : 0; };
  const float first = inRange(state.viewports[viewport].minDepth);
  const float second = inRange(state.viewports[viewport].maxDepth);
  return {std::min(first, second), std::max(first, second)};
}

}  // namespace lanewise::raster
