// Which texels of one level a sample touches and with what weights: texel selection and the address modes.
#pragma once

#include "jit/stages/image/filter.h"

namespace lanewise::stages {

/// Where a sample is taken.
struct SamplePoint {
  unsigned axes = 0;
  std::array<ir::Float, 3> coordinates;
  std::array<std::optional<ir::Int>, 3> offsets;  ///< In texels.
  ir::UInt layer;                                 ///< For a cube, that of its first face.
  std::optional<ir::UInt> face;
  bool gathers = false;  ///< If not, a texel with no weight may be read as anything.
};

struct Footprint {
  /// One texel for a nearest filter, else two along each axis. Bit 0 of an index is x, and so on.
  std::vector<Tap> taps;
  std::vector<Weight> weights;  ///< For each axis of a linear filter.
};

/// `linear` may differ between lanes. Those where it is false then give all the weight to their nearest texel.
Footprint readFootprint(const View& view, const abi::SamplerState& sampler, const Level& level,
                        const SamplePoint& point, ir::Bool linear);

/// Each of these tests whether a linear filter of the whole batch can do with less work. If so, it runs `finish` on a
/// footprint that gives the same colour, and that must leave by an exit.
using FinishShortcut = std::function<void(const Footprint&)>;
/// All lanes are at the centres of texels, as when a picture is drawn at its own size. One tap then serves.
void tryCentres(const View& view, const abi::SamplerState& sampler, const Level& level, const SamplePoint& point,
                const FinishShortcut& finish);
/// No lane's footprint crosses an edge, so the address modes have nothing to do.
void tryInterior(const View& view, const abi::SamplerState& sampler, const Level& level, const SamplePoint& point,
                 const FinishShortcut& finish);

}  // namespace lanewise::stages
