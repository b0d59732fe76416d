// The fragment stage: interpolates, runs the shader, tests depth and stencil, and blends into the tile.
#pragma once

#include "jit/abi/graphics.h"
#include "jit/stages/graphics/vertex.h"

namespace lanewise::stages {

/// The tests that the kernel does. The rasterizer does a plain depth test itself where it can.
struct DepthStencilKey {
  uint32_t depthSteps = 0;  ///< What a normalized depth of 1 is stored as; 0 for floats.
  abi::Comparison depthCompare = abi::Comparison::Always;
  bool depthWrite = false;
  bool boundsTest = false;
  bool stencilTest = false;
  std::array<abi::StencilOps, 2> stencilOps{};

  bool isEmpty() const { return depthCompare == abi::Comparison::Always && !depthWrite && !boundsTest && !stencilTest; }
  bool operator==(const DepthStencilKey&) const = default;
};

struct ColorKey {
  uint32_t format = 0;
  uint32_t firstWord = 0;  ///< In the tile's pixel.
  uint32_t location = 0;   ///< Of the output that it gets.
  abi::Blend blend{.writeMask = 0};
  abi::LogicOp logicOp = abi::LogicOp::Copy;
  bool operator==(const ColorKey&) const = default;
};

/// The state that changes a fragment kernel's code.
struct FragmentKey {
  std::array<ColorKey, abi::kMaxColorAttachments> colors{};
  DepthStencilKey tests;
  abi::SamplePattern pattern = abi::standardPattern(1);
  uint8_t samples = 1;
  bool perSample = false;
  bool alphaToCoverage = false;
  bool alphaToOne = false;
  bool countsSamples = false;
  bool stippledLines = false;
  bool smoothLines = false;
  bool operator==(const FragmentKey&) const = default;
};

/// Whether the shader, or its alpha, may take samples away.
inline bool reducesCoverage(const ShaderUsage& shader, bool alphaToCoverage) {
  return shader.discards || shader.writes(ir::BuiltIn::SampleMask) || alphaToCoverage;
}

/// Whether a fragment that fails the tests with its interpolated depth need not be shaded.
inline bool mayRejectEarly(const ShaderUsage& shader) {
  return shader.earlyFragmentTests || !(shader.hasSideEffects || shader.writes(ir::BuiltIn::FragDepth) ||
                                        shader.writes(ir::BuiltIn::FragStencilRef));
}

/// Whether the tests, with their writes and the counting of samples, may all come before the shader.
inline bool mayTestEarly(const ShaderUsage& shader, bool alphaToCoverage) {
  return shader.earlyFragmentTests || (mayRejectEarly(shader) && !reducesCoverage(shader, alphaToCoverage));
}

/// Up to how many covered pixels of a quad are cheaper to shade in the form Pixels; 0 if the shader cannot take it.
uint32_t mostLonePixels(const ir::Shader& shader, const ShaderUsage& usage, uint32_t shaderWork);

/// See abi::FragmentForm for how the result is called.
ir::Function buildFragmentKernel(const StageSource& source, const FragmentKey& key, abi::FragmentForm form);

}  // namespace lanewise::stages
