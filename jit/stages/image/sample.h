// Sampling, gathering and LOD queries, as the specification's chapter "Image Operations" defines them.
#pragma once

#include "jit/stages/image/view.h"

namespace lanewise::stages {

/// Gives an instruction with an implicit LOD the gradients of its coordinates across each quad of lanes.
void makeGradientsExplicit(ImageInstruction& instruction);

/// Sample, Gather or QueryLod with explicit gradients or an explicit LOD, on a view that is not null.
ir::Values sampleImage(const ImageInstruction& instruction, const View& view, const abi::SamplerState& sampler);

}  // namespace lanewise::stages
