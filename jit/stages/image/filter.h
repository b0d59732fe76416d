// The arithmetic that turns texels into a filtered colour.
#pragma once

#include <optional>

#include "jit/stages/image/view.h"

namespace lanewise::stages {

/// Of the second of two colours, in steps of 2^-abi::kSubTexelBits. Only its lowest byte counts, so it is less than
/// one.
using Weight = ir::UInt;

/// A texel as it was read.
struct Tap {
  TexelWords words{};
  std::optional<ir::Bool> isBorder;
};

/// A colour on its way through the filter. It is four values, or for a format of 8-bit unorm channels two i32 whose
/// halves hold the even and the odd bytes, so that an instruction works on two channels and nothing is converted
/// until the end.
struct Blend {
  ir::Values parts;
  bool hasFraction = false;  ///< The halves are 8.8 fixed point, not bytes.
};

class TexelFilter {
 public:
  TexelFilter(const ImageInstruction& instruction, const View& view, const abi::SamplerState& sampler);

  /// Decodes a texel, replaces it if it is in the border, and compares it with the instruction's reference.
  Blend unpack(const Tap& tap) const;
  /// With a weight of zero, this is exactly `first`.
  Blend mix(const Blend& first, const Blend& second, Weight weight) const;
  /// The same colour in the form that `mix` gives.
  Blend withFraction(const Blend& blend) const;
  /// A colour of that form to stand for one with no weight.
  Blend nothing() const;
  Texel finish(const Blend& blend) const;

 private:
  Texel border() const;
  ir::Float compareWithReference(ir::Float depth) const;
  ir::Value mixFloats(ir::Float first, ir::Float second, Weight weight) const;
  ir::Value mixHalves(ir::Value first, ir::Value second, Weight weight, bool hasFraction) const;
  ir::Value pickBytes(ir::Value word, uint64_t choice) const;

  ir::Builder& b;
  const ImageInstruction& instruction_;
  const abi::Format& format_;
  const abi::SamplerState& sampler_;
  bool packed_;
};

}  // namespace lanewise::stages
