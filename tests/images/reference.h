// Texel conversion and sampling as the Vulkan specification words them, one value at a time and in double precision.
#pragma once

#include <optional>

#include "jit/abi/image_descriptor.h"
#include "jit/abi/sampler_descriptor.h"

namespace lanewise::test {

using Color = std::array<double, 4>;

Color decodeByTheBook(const abi::Format& format, const std::byte* texel);

struct Lookup {
  std::array<double, 3> coordinates{};  ///< A direction, for a cube.
  double layer = 0;
  double lod = 0;
  std::array<int, 3> offset{};
  std::optional<double> reference;
};

struct ReferenceSampler {
  abi::Image image;
  abi::ViewInfo view;
  abi::SamplerDescriptor sampler;
  unsigned axes = 2;
  bool isCube = false;

  /// Nothing where the specification leaves the result open, which is at the corners of a cube.
  std::optional<Color> sample(const Lookup& lookup) const;
  std::optional<Color> gather(const Lookup& lookup, unsigned component) const;
};

}  // namespace lanewise::test
