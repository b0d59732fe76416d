// Sampler Y'CbCr conversion: samples the planes of a video image, and turns luma and chroma into colour.
#pragma once

#include "jit/stages/image/view.h"

namespace lanewise::stages {

/// Chroma is reconstructed implicitly: each plane is filtered at its own resolution.
ir::Values samplePlanes(const ImageInstruction& instruction, const View& view, const abi::SamplerState& sampler);

}  // namespace lanewise::stages
