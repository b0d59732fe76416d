// The fixed-function state that generated code is specialized on. Enumerators have Vulkan's values, formats are
// VkFormats, and no struct has padding, so that keys made of them can be compared and hashed as bytes.
#pragma once

#include <array>
#include <cstdint>

#include "jit/abi/comparison.h"

namespace lanewise::abi {

inline constexpr uint32_t kMaxColorAttachments = 8;
inline constexpr uint32_t kMaxVertexAttributes = 32;
inline constexpr uint32_t kMaxVertexBindings = 32;
/// Clip and cull distances together.
inline constexpr uint32_t kMaxDistances = 8;
/// A pixel has any power of two up to this.
inline constexpr uint32_t kMaxSamples = 8;

enum class StencilOp : uint8_t {
  // clang-format off
  Keep, Zero, Replace, IncrementAndClamp, DecrementAndClamp, Invert, IncrementAndWrap, DecrementAndWrap,
  // clang-format on
};

enum class BlendFactor : uint8_t {
  // clang-format off
  Zero, One,
  SrcColor, OneMinusSrcColor, DstColor, OneMinusDstColor,
  SrcAlpha, OneMinusSrcAlpha, DstAlpha, OneMinusDstAlpha,
  ConstantColor, OneMinusConstantColor, ConstantAlpha, OneMinusConstantAlpha,
  SrcAlphaSaturate,
  Src1Color, OneMinusSrc1Color, Src1Alpha, OneMinusSrc1Alpha,
  // clang-format on
};

/// From Zero on they are the advanced ones, in Vulkan's order but not with its values. Those take no factors.
enum class BlendOp : uint8_t {
  // clang-format off
  Add, Subtract, ReverseSubtract, Min, Max,
  Zero, Src, Dst, SrcOver, DstOver, SrcIn, DstIn, SrcOut, DstOut, SrcAtop, DstAtop, Xor,
  Multiply, Screen, Overlay, Darken, Lighten, ColorDodge, ColorBurn, HardLight, SoftLight, Difference, Exclusion,
  Invert, InvertRgb, LinearDodge, LinearBurn, VividLight, LinearLight, PinLight, HardMix,
  Hue, Saturation, Color, Luminosity,
  Plus, PlusClamped, PlusClampedAlpha, PlusDarker, Minus, MinusClamped, Contrast, InvertOvg, Red, Green, Blue,
  // clang-format on
};

enum class BlendOverlap : uint8_t { Uncorrelated, Disjoint, Conjoint };

struct AdvancedBlend {
  bool sourceIsPremultiplied = true;
  bool destinationIsPremultiplied = true;
  BlendOverlap overlap = BlendOverlap::Uncorrelated;
  bool operator==(const AdvancedBlend&) const = default;
};

/// A truth table: bits 0 to 3 are the result for (source, destination) = (1, 1), (1, 0), (0, 1) and (0, 0).
enum class LogicOp : uint8_t { Clear = 0, And = 1, Copy = 3, NoOp = 5, Xor = 6, Or = 7, Invert = 10, Set = 15 };

struct BlendEquation {
  BlendFactor source = BlendFactor::One;
  BlendFactor destination = BlendFactor::Zero;
  BlendOp op = BlendOp::Add;
  bool operator==(const BlendEquation&) const = default;
};

struct Blend {
  bool enable = false;
  BlendEquation color;
  BlendEquation alpha;
  uint8_t writeMask = 15;  ///< 1 is red, 8 is alpha.
  AdvancedBlend advanced;

  bool isAdvanced() const { return color.op >= BlendOp::Zero; }
  bool operator==(const Blend&) const = default;
};

struct StencilOps {
  StencilOp fail = StencilOp::Keep;
  StencilOp pass = StencilOp::Keep;
  StencilOp depthFail = StencilOp::Keep;
  Comparison compare = Comparison::Always;
  bool operator==(const StencilOps&) const = default;
};

struct StencilValues {
  uint32_t compareMask = 0xFF;
  uint32_t writeMask = 0xFF;
  uint32_t reference = 0;
  bool operator==(const StencilValues&) const = default;
};

/// Where the samples of a pixel are, in sixteenths of it from its top left corner. Each has four bits of each word.
struct SamplePattern {
  constexpr void set(uint32_t sample, uint32_t atX, uint32_t atY) {
    x |= atX << 4 * sample;
    y |= atY << 4 * sample;
  }
  bool operator==(const SamplePattern&) const = default;

  uint32_t x = 0;
  uint32_t y = 0;
};
static_assert(4 * kMaxSamples <= 32);

struct VertexAttribute {
  uint32_t format = 0;  ///< 0 for a location that has no attribute, and reads as (0, 0, 0, 1).
  uint32_t binding = 0;
  uint32_t offset = 0;
  bool operator==(const VertexAttribute&) const = default;
};

}  // namespace lanewise::abi
