// The descriptor record of a sampler. Its enums have the values of Vulkan's.
#pragma once

#include <array>
#include <cstdint>

#include "jit/abi/comparison.h"

namespace lanewise::abi {

inline constexpr float kMaxSamplerLodBias = 16;
inline constexpr float kMaxSamplerAnisotropy = 16;
/// The precision of filter weights, within a level and between levels.
inline constexpr uint32_t kSubTexelBits = 8;

enum class Filter : uint8_t { Nearest, Linear };
enum class AddressMode : uint8_t { Repeat, MirroredRepeat, ClampToEdge, ClampToBorder, MirrorClampToEdge };
enum class Reduction : uint8_t { WeightedAverage, Min, Max };

enum class YcbcrModel : uint8_t { Rgb, Ycbcr, Bt709, Bt601, Bt2020 };

/// How the planes of a video format become a colour. The conversion's swizzle is the view's.
struct YcbcrConversion {
  YcbcrModel model = YcbcrModel::Rgb;
  bool narrowRange = false;
  std::array<bool, 2> cosited{};

  bool operator==(const YcbcrConversion&) const = default;
};

/// The part of a sampler that code is specialized on.
struct SamplerState {
  Filter magFilter = Filter::Nearest;
  Filter minFilter = Filter::Nearest;
  Filter mipFilter = Filter::Nearest;
  std::array<AddressMode, 3> address{};
  Comparison compare = Comparison::Never;  ///< For the instructions that have a reference.
  Reduction reduction = Reduction::WeightedAverage;
  bool unnormalized = false;
  bool nonSeamlessCube = false;
  YcbcrConversion ycbcr;
  // describeSampler sets the rest.
  bool anisotropic = false;
  bool firstLevelOnly = false;  ///< The LOD's upper limit keeps it on the first level.

  bool operator==(const SamplerState&) const = default;
};

struct SamplerDescriptor {
  SamplerState state;
  /// The bits of four floats, or four integers for an integer format.
  std::array<uint32_t, 4> border{};
  float lodBias = 0;
  float minLod = 0;
  float maxLod = 0;
  float maxAnisotropy = 1;  ///< 1 turns it off.
};

/// The border for a VkBorderColor that is not a custom one.
std::array<uint32_t, 4> standardBorder(uint32_t borderColor);

/// Completes a record that holds what the application asked for.
SamplerDescriptor describeSampler(SamplerDescriptor requested);

}  // namespace lanewise::abi
