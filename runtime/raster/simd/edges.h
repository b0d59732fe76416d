// The edge functions and depth planes of a primitive in each lane, restated from the corner of one tile.
#pragma once

#include "runtime/raster/simd/routines.h"
#include "runtime/raster/simd/vector.h"

namespace lanewise::raster::LANEWISE_SIMD {

/// A vector in memory, from which any one lane can be broadcast.
template <typename Number>
struct Column {
  using Vector = xsimd::batch<Number, xsimd::LANEWISE_SIMD>;

  void set(Vector value) { value.store_aligned(lanes.data()); }
  Vector operator[](size_t lane) const { return Vector(lanes[lane]); }

  alignas(Vector) std::array<Number, kLanes> lanes;
};

/// Negative outside. It is raster::Edge divided by a pixel, downwards, which loses nothing of its sign at places that
/// are whole pixels apart.
template <uint32_t kSamples>
struct TileEdge {
  /// An edge that is this far from 0 at the tile's corner keeps its sign all over the tile.
  static constexpr int32_t kFar = 1 << 30;

  /// The points are in sub-pixels from the tile's corner, and `samples` from a pixel's.
  [[gnu::always_inline]] void set(const Points& from, const Points& to, const std::array<Points, kSamples>& samples,
                                  uint32_t sampleMask) {
    constexpr int kBits = abi::kSubPixelBits;
    const Int stepX = from.y - to.y;
    const Int stepY = to.x - from.x;
    const Int bias = maskOf(stepX + stepX - maskOf(stepY > 0) < 1);  // Unless it is a left or a top edge.
    const Int x = -from.x;
    const Int y = -from.y;
    // The products may wrap. Floats tell where they did, and only the sign matters there.
    const Int whole = stepX * (x >> kBits) + stepY * (y >> kBits);
    const Float rough =
        to_float(stepX) * to_float(x + abi::kSubPixels / 2) + to_float(stepY) * to_float(y + abi::kSubPixels / 2);
    const Int isFar = maskOf(abs(rough) > float{kFar} * abi::kSubPixels);
    const Int far = bySign(asInt(rough), Int(-kFar), Int(kFar));

    Int lowest(INT32_MAX);
    Int highest(INT32_MIN);
#pragma GCC unroll 4
    for (uint32_t sample = 0; sample < kSamples; ++sample) {
      constexpr int32_t kFraction = abi::kSubPixels - 1;
      const Int restX = (x & kFraction) + samples[sample].x;
      const Int restY = (y & kFraction) + samples[sample].y;
      const Int fine = (stepX & kFraction) * restX + (stepY & kFraction) * restY + bias;
      const Int exact = whole + (stepX >> kBits) * restX + (stepY >> kBits) * restY + (fine >> kBits);
      const Int value = (sampleMask >> sample & 1) != 0 ? bySign(isFar, far, exact) : Int(-kFar);
      atCorner[sample].set(value);
      lowest = min(lowest, value);
      highest = max(highest, value);
    }
    perX.set(stepX);
    perY.set(stepY);
    least.set(lowest);
    greatest.set(highest);
    greatestInCell.set(highest + max(stepX, Int(0)) * (kCellWidth - 1) + max(stepY, Int(0)));
  }

  [[gnu::always_inline]] Int change(size_t lane, Int x, Int y) const { return x * perX[lane] + y * perY[lane]; }

  Column<int32_t> perX;
  Column<int32_t> perY;
  /// In the tile's first pixel: at each sample, and the extremes of those.
  std::array<Column<int32_t>, kSamples> atCorner;
  Column<int32_t> least;
  Column<int32_t> greatest;
  Column<int32_t> greatestInCell;  ///< Over the tile's first cell.
};

/// Gives the same bits as stages::Pixel::depthAt, so the rasterizer and a kernel agree on what is equal.
template <uint32_t kSamples>
struct TileDepth {
  /// `first` is the primitive's first corner, in sub-pixels from the tile's.
  [[gnu::always_inline]] void set(const Points& first, const abi::PlaneOf<Float>& plane, abi::SamplePattern pattern) {
    constexpr float kScale = abi::kSubPixels;
    constexpr int32_t kHalf = abi::kSubPixels / 2;
    fromOriginX.set(to_float(kHalf - first.x) * (1 / kScale));
    fromOriginY.set(to_float(kHalf - first.y) * (1 / kScale));
    origin.set(plane.origin);
    perX.set(plane.perX * kScale);
    perY.set(plane.perY * kScale);
    for (uint32_t sample = 0; kSamples > 1 && sample < kSamples; ++sample) {
      const abi::Point at = abi::samplePosition(pattern, sample);
      toSample[sample].set(plane.perX * float(at.x - kHalf) + plane.perY * float(at.y - kHalf));
    }
  }

  [[gnu::always_inline]] Float atCenter(size_t lane, Int x, Int y) const {
    return (origin[lane] + perY[lane] * (to_float(y) + fromOriginY[lane])) +
           perX[lane] * (to_float(x) + fromOriginX[lane]);
  }
  [[gnu::always_inline]] Float atSample(size_t lane, Float center, uint32_t sample) const {
    return kSamples == 1 ? center : center + toSample[sample][lane];
  }

  Column<float> fromOriginX;  ///< In pixels, to the centre of the tile's first one.
  Column<float> fromOriginY;
  Column<float> origin;
  Column<float> perX;
  Column<float> perY;
  std::array<Column<float>, kSamples> toSample;
};

}  // namespace lanewise::raster::LANEWISE_SIMD
