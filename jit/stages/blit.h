// The kernels of blits and resolves, which are the sampler and the texel codecs with a loop around them.
#pragma once

#include "jit/abi/image_calls.h"
#include "jit/stages/image/call.h"

namespace lanewise::stages {

/// What changes the code.
struct BlitState {
  ImageState source;
  abi::ViewState target;
  uint8_t samples = 1;  ///< More than one makes it a resolve, which takes its reduction from the sampler.
  bool operator==(const BlitState&) const = default;
};

/// The kernel is called as `entry(scratch, &arguments, firstY, endY, slice, 0)`, and writes those rows of the target.
struct BlitArguments {
  abi::ImageDescriptor source;
  abi::ImageDescriptor target;
  abi::SamplerDescriptor sampler;
  /// The target's texel at p is the source at `(p + 0.5 - targetOrigin) * scale + sourceOrigin`.
  std::array<float, 3> targetOrigin{};
  std::array<float, 3> scale{};
  std::array<float, 3> sourceOrigin{};
  uint32_t firstX = 0;
  uint32_t endX = 0;
  const abi::ImageCalls* calls = nullptr;
};

ir::Function buildBlit(const BlitState& state, unsigned width);

}  // namespace lanewise::stages
