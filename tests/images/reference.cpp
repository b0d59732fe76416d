#include "tests/images/reference.h"

#include <cmath>
#include <vector>

namespace lanewise::test {
namespace {

using abi::AddressMode;
using abi::Numeric;
using Vector = std::array<double, 3>;

uint64_t bitsOf(const std::byte* texel, unsigned first, unsigned count) {
  uint64_t value = 0;
  for (unsigned i = 0; i < count; ++i)
    value |= (static_cast<uint64_t>(texel[(first + i) / 8]) >> (first + i) % 8 & 1) << i;
  return value;
}

double floatOf(uint64_t bits, int width) {
  const int exponentBits = width == 32 ? 8 : 5;
  const int mantissaBits = width - exponentBits - (width >= 16 ? 1 : 0);
  const int highest = (1 << exponentBits) - 1;
  const auto exponent = static_cast<int>(bits >> mantissaBits & highest);
  const double mantissa = std::ldexp(bits & ((1 << mantissaBits) - 1), -mantissaBits);
  const double sign = bits >> (mantissaBits + exponentBits) != 0 ? -1 : 1;
  if (exponent == highest) return mantissa == 0 ? sign * INFINITY : NAN;
  return sign *
         (exponent == 0 ? std::ldexp(mantissa, 1 - highest / 2) : std::ldexp(1 + mantissa, exponent - highest / 2));
}

double channelOf(uint64_t bits, int width, Numeric numeric) {
  const double range = std::ldexp(1, width);
  const auto whole = static_cast<double>(bits);
  const double signedWhole = whole >= range / 2 ? whole - range : whole;
  const double unorm = whole / (range - 1);
  switch (numeric) {
    case Numeric::Unorm: return unorm;
    case Numeric::Srgb: return unorm <= 0.04045 ? unorm / 12.92 : std::pow((unorm + 0.055) / 1.055, 2.4);
    case Numeric::Snorm: return std::max(signedWhole / (range / 2 - 1), -1.0);
    case Numeric::Uscaled:
    case Numeric::Uint: return whole;
    case Numeric::Sscaled:
    case Numeric::Sint: return signedWhole;
    default: return floatOf(bits, width);
  }
}

int wrap(int i, int size, AddressMode mode) {
  const auto modulo = [](int a, int b) { return (a % b + b) % b; };
  const auto mirror = [](int n) { return n >= 0 ? n : -(1 + n); };
  switch (mode) {
    case AddressMode::Repeat: return modulo(i, size);
    case AddressMode::MirroredRepeat: return size - 1 - mirror(modulo(i, 2 * size) - size);
    case AddressMode::ClampToEdge: return std::clamp(i, 0, size - 1);
    case AddressMode::ClampToBorder: return std::clamp(i, -1, size);
    default: return std::clamp(mirror(i), 0, size - 1);
  }
}

/// For each face, the directions of its s, its t and its outward normal.
constexpr Vector kFaces[6][3] = {{{0, 0, -1}, {0, -1, 0}, {1, 0, 0}}, {{0, 0, 1}, {0, -1, 0}, {-1, 0, 0}},
                                 {{1, 0, 0}, {0, 0, 1}, {0, 1, 0}},   {{1, 0, 0}, {0, 0, -1}, {0, -1, 0}},
                                 {{1, 0, 0}, {0, -1, 0}, {0, 0, 1}},  {{-1, 0, 0}, {0, -1, 0}, {0, 0, -1}}};

/// s, t and the face.
Vector ontoCube(const Vector& direction) {
  const auto along = [&](const Vector& axis) {
    return direction[0] * axis[0] + direction[1] * axis[1] + direction[2] * axis[2];
  };
  const auto* face = std::ranges::max_element(kFaces, {}, [&](const auto& axes) { return along(axes[2]); });
  const double major = along((*face)[2]);
  return {along((*face)[0]) / major / 2 + 0.5, along((*face)[1]) / major / 2 + 0.5, static_cast<double>(face - kFaces)};
}

struct WeightedTexel {
  std::optional<Color> color;
  double weight;
};

class LevelReader {
 public:
  LevelReader(const ReferenceSampler& from, const Lookup& lookup, uint32_t level)
      : from_(from), lookup_(lookup), level_(from.view.firstLevel + level) {
    const abi::Extent extent = from.image.shape.extentOf(level_);
    size_ = {static_cast<int>(extent.width), static_cast<int>(extent.height), static_cast<int>(extent.depth)};
    position_ = from.isCube ? ontoCube(lookup.coordinates) : lookup.coordinates;
  }

  /// Bit 0 of an index is x, and so on.
  std::vector<WeightedTexel> footprint(bool linear) const {
    std::vector<WeightedTexel> texels;
    for (unsigned corner = 0; corner < (linear ? 1U << from_.axes : 1); ++corner) {
      std::array<int, 3> index{};
      double weight = 1;
      for (unsigned axis = 0; axis < from_.axes; ++axis) {
        const double scale = from_.sampler.state.unnormalized ? 1 : size_[axis];
        const double u = position_[axis] * scale + lookup_.offset[axis] - (linear ? 0.5 : 0);
        const bool second = (corner >> axis & 1) != 0;
        index[axis] = static_cast<int>(std::floor(u)) + (second ? 1 : 0);
        if (linear) weight *= second ? u - std::floor(u) : 1 - (u - std::floor(u));
      }
      texels.push_back({from_.isCube ? cubeTexel(index) : plainTexel(index), weight});
    }
    return texels;
  }

 private:
  const abi::Format& format() const { return abi::formatOf(from_.view.format); }

  int layer() const {
    const uint32_t faces = from_.isCube ? 6 : 1;
    const uint32_t last = from_.view.layers / faces - 1;
    return static_cast<int>(from_.view.firstLayer + std::clamp<double>(std::nearbyint(lookup_.layer), 0, last) * faces);
  }

  std::optional<Color> cubeTexel(std::array<int, 3> index) const {
    const int size = size_[0];
    const auto outside = [&](int i) { return i < 0 || i >= size; };
    if (outside(index[0]) && outside(index[1])) return std::nullopt;
    // A texel past the edge is found by looking just past it.
    const auto side = [&](int i) { return std::clamp((2 * i + 1.0) / size - 1, -1.001, 1.001); };
    const auto& axes = kFaces[static_cast<int>(position_[2])];
    Vector direction;
    for (unsigned i = 0; i < 3; ++i)
      direction[i] = side(index[0]) * axes[0][i] + side(index[1]) * axes[1][i] + axes[2][i];
    const Vector place = ontoCube(direction);
    return finish(read(place[0] * size, place[1] * size, layer() + place[2]));
  }

  Color plainTexel(std::array<int, 3> index) const {
    bool border = false;
    for (unsigned axis = 0; axis < from_.axes; ++axis) {
      index[axis] = wrap(index[axis], size_[axis], from_.sampler.state.address[axis]);
      border |= index[axis] < 0 || index[axis] == size_[axis];
    }
    if (!border) return finish(read(index[0], index[1], index[2] + layer()));
    Color color{0, 0, 0, 1};
    for (unsigned i = 0; i < 4; ++i) {
      const uint32_t bits = from_.sampler.border[i];
      if (format().channels[i].bits != 0) color[i] = format().isInteger() ? bits : floatOf(bits, 32);
    }
    return finish(color);
  }

  Color read(uint32_t x, uint32_t y, uint32_t slice) const {
    const abi::LevelLayout layout = abi::layoutOf(from_.image.shape, from_.view.aspect, level_);
    return decodeByTheBook(format(), from_.image.memory + layout.offsetOf(x, y, slice));
  }

  Color finish(Color color) const {
    if (lookup_.reference) {
      const double reference = format().isFloat() ? *lookup_.reference : std::clamp(*lookup_.reference, 0.0, 1.0);
      const unsigned outcome = reference < color[0] ? 1 : reference == color[0] ? 2 : 4;
      color[0] = (static_cast<unsigned>(from_.sampler.state.compare) & outcome) != 0 ? 1 : 0;
    }
    Color swizzled;
    for (unsigned i = 0; i < 4; ++i) {
      const double choices[] = {color[i], 0, 1, color[0], color[1], color[2], color[3]};
      swizzled[i] = choices[static_cast<size_t>(from_.view.swizzle[i])];
    }
    return swizzled;
  }

  const ReferenceSampler& from_;
  const Lookup& lookup_;
  uint32_t level_;
  std::array<int, 3> size_;
  Vector position_;
};

std::optional<Color> reduce(const std::vector<WeightedTexel>& texels, abi::Reduction reduction) {
  std::optional<Color> result;
  for (const auto& [color, weight] : texels) {
    if (weight == 0) continue;
    if (!color) return std::nullopt;
    if (!result) result = reduction == abi::Reduction::WeightedAverage ? Color{} : *color;
    for (unsigned i = 0; i < 4; ++i) {
      double& value = (*result)[i];
      value = reduction == abi::Reduction::Min   ? std::min(value, (*color)[i])
              : reduction == abi::Reduction::Max ? std::max(value, (*color)[i])
                                                 : value + weight * (*color)[i];
    }
  }
  return result;
}

}  // namespace

Color decodeByTheBook(const abi::Format& format, const std::byte* texel) {
  Color color{0, 0, 0, 1};
  for (unsigned i = 0; i < 4; ++i) {
    const auto [offset, width] = format.channels[i];
    if (width == 0) continue;
    const uint64_t bits = bitsOf(texel, offset, width);
    color[i] =
        format.sharedExponent
            ? std::ldexp(bits, static_cast<int>(bitsOf(texel, 27, 5)) - 15 - 9)
            : channelOf(bits, width, i == 3 && format.numeric == Numeric::Srgb ? Numeric::Unorm : format.numeric);
  }
  return color;
}

std::optional<Color> ReferenceSampler::sample(const Lookup& lookup) const {
  const double lod = std::clamp<double>(lookup.lod + sampler.lodBias, sampler.minLod, sampler.maxLod);
  const bool linear = (lod <= 0 ? sampler.state.magFilter : sampler.state.minFilter) == abi::Filter::Linear;
  const double lowest = std::max<double>(view.minLod - static_cast<float>(view.firstLevel), 0);
  double level = std::clamp<double>(lod, lowest, view.levels - 1);
  if (sampler.state.mipFilter == abi::Filter::Nearest) level = std::ceil(level + 0.5) - 1;

  const auto finer = static_cast<uint32_t>(level);
  const auto filtered = [&](uint32_t index) {
    return reduce(LevelReader(*this, lookup, std::min(index, view.levels - 1)).footprint(linear),
                  sampler.state.reduction);
  };
  return reduce({{filtered(finer), 1 - (level - finer)}, {filtered(finer + 1), level - finer}},
                sampler.state.reduction);
}

std::optional<Color> ReferenceSampler::gather(const Lookup& lookup, unsigned component) const {
  const std::vector<WeightedTexel> texels = LevelReader(*this, lookup, 0).footprint(true);
  if (std::ranges::any_of(texels, [](const WeightedTexel& texel) { return !texel.color; })) return std::nullopt;
  const auto at = [&](unsigned i, unsigned j) { return (*texels[i + 2 * j].color)[component]; };
  return Color{at(0, 1), at(1, 1), at(1, 0), at(0, 0)};
}

}  // namespace lanewise::test
