// What a fragment shader reads at a pixel: interpolated varyings and built-ins.
#pragma once

#include <span>

#include "jit/stages/graphics/linkage.h"
#include "jit/stages/graphics/pixel.h"

namespace lanewise::stages {

class FragmentInputs {
 public:
  /// `samples` are those that the invocation stands for: all of the pixel's, or one.
  FragmentInputs(const Linkage& linkage, const Pixel& pixel, std::span<const Sample> samples)
      : b(pixel.builder()), linkage_(linkage), pixel_(pixel), samples_(samples) {}

  const Pixel& pixel() const { return pixel_; }
  /// At a corner of the same quad. The coverage is still this pixel's.
  FragmentInputs neighbour(ir::UInt corner) const { return {linkage_, pixel_.neighbour(corner), samples_}; }

  /// The position of the invocation's sample if it has only one, and otherwise the pixel's centre.
  PixelOffset shadingPosition() const;
  /// The centre of a pixel that is covered wholly or not at all, and otherwise its first covered sample.
  PixelOffset centroid() const;

  /// The word of a mesh's primitive or else of the provoking vertex, as an f32.
  ir::Value flat(uint32_t varying) const;
  ir::Float interpolate(uint32_t varying, ir::Interpolation interpolation, PixelOffset at) const;
  ir::Value builtIn(ir::BuiltInSlot slot) const;

 private:
  bool isOfPrimitive(uint32_t varying) const { return linkage_.mesh && linkage_.mesh->primitive.carries(varying); }
  ir::Value primitiveId() const;
  ir::Float fragCoord(unsigned component) const;
  ir::Float pointCoord(unsigned component) const;
  ir::UInt coverageMask() const;

  ir::Builder& b;
  const Linkage& linkage_;
  Pixel pixel_;
  std::span<const Sample> samples_;
};

}  // namespace lanewise::stages
