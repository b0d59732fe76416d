// Most modes are a function of two colours that are not premultiplied. It gives the colour where both cover the pixel,
// and where only one does, that one shows. The alphas and the overlap tell how large those three parts are, and a mode
// may leave some of them empty. The modes from Plus on are plain formulas of the premultiplied colours.
#include "jit/stages/graphics/advanced_blend.h"

namespace lanewise::stages {
namespace {

using namespace ir;
using abi::BlendOp;
using Rgb = std::array<Float, 3>;

template <typename Function>
Rgb eachChannel(const Function& function) {
  return {function(0), function(1), function(2)};
}

Float screen(Float s, Float d) { return s + d - s * d; }
Float hardLight(Float s, Float d) { return select(s <= 0.5F, 2.0F * s * d, 1.0F - 2.0F * (1.0F - s) * (1.0F - d)); }
Float colorDodge(Float s, Float d) {
  return select(d <= 0.0F, 0.0F, select(s < 1.0F, min(d / (1.0F - s), 1.0F), 1.0F));
}
Float colorBurn(Float s, Float d) {
  return select(d >= 1.0F, 1.0F, select(s > 0.0F, 1.0F - min((1.0F - d) / s, 1.0F), 0.0F));
}

Float softLight(Float s, Float d) {
  const Float lighter = select(d <= 0.25F, d * ((16.0F * d - 12.0F) * d + 3.0F), sqrt(d) - d);
  return d + (2.0F * s - 1.0F) * select(s <= 0.5F, d * (1.0F - d), lighter);
}

Float vividLight(Float s, Float d) {
  const Float darker = select(s > 0.0F, 1.0F - min((1.0F - d) / (2.0F * s), 1.0F), 0.0F);
  return select(s < 0.5F, darker, select(s < 1.0F, min(d / (2.0F * (1.0F - s)), 1.0F), 1.0F));
}

Float pinLight(Float s, Float d) { return select(2.0F * s - 1.0F > d, max(2.0F * s - 1.0F, 0.0F), min(2.0F * s, d)); }
Float ofSource(Float s, Float) { return s; }
Float ofDestination(Float, Float d) { return d; }

/// The parts of a pixel, as bits.
constexpr unsigned kBoth = 1, kSource = 2, kDestination = 4, kAllParts = 7;

struct Separable {
  Float (*mix)(Float s, Float d);
  unsigned parts = kAllParts;  ///< Those that show.
};

/// The modes that treat each channel alone, from Zero on.
constexpr Separable kSeparable[] = {
    {ofSource, 0},
    {ofSource, kBoth | kSource},
    {ofDestination, kBoth | kDestination},
    {ofSource},
    {ofDestination},
    {ofSource, kBoth},
    {ofDestination, kBoth},
    {ofSource, kSource},
    {ofDestination, kDestination},
    {ofSource, kBoth | kDestination},
    {ofDestination, kBoth | kSource},
    {ofSource, kSource | kDestination},
    {[](Float s, Float d) { return s * d; }},
    {screen},
    {[](Float s, Float d) { return hardLight(d, s); }},  // NOLINT(readability-suspicious-call-argument): Overlay.
    {[](Float s, Float d) { return min(s, d); }},
    {[](Float s, Float d) { return max(s, d); }},
    {colorDodge},
    {colorBurn},
    {hardLight},
    {softLight},
    {[](Float s, Float d) { return abs(d - s); }},
    {[](Float s, Float d) { return s + d - 2.0F * s * d; }},
    {[](Float, Float d) { return 1.0F - d; }, kBoth | kDestination},
    {[](Float s, Float d) { return s * (1.0F - d); }, kBoth | kDestination},
    {[](Float s, Float d) { return min(s + d, 1.0F); }},
    {[](Float s, Float d) { return max(s + d - 1.0F, 0.0F); }},
    {vividLight},
    {[](Float s, Float d) { return clamp(2.0F * s + d - 1.0F, 0.0F, 1.0F); }},
    {pinLight},
    {[](Float s, Float d) { return select(s + d < 1.0F, Float(0.0F), 1.0F); }}};
static_assert(std::size(kSeparable) == size_t(BlendOp::Hue) - size_t(BlendOp::Zero));

const Separable& separableOf(BlendOp op) { return kSeparable[size_t(op) - size_t(BlendOp::Zero)]; }

/// One channel of the source or the destination, premultiplied.
struct Channel {
  Float value, alpha;
};

Float coverage(Channel s, Channel d) { return min(s.alpha + d.alpha, 1.0F); }

/// From Plus up to InvertOvg. Given the alphas as the values, all but the last two give the result's alpha.
constexpr Float (*kFormulas[])(Channel s, Channel d) = {
    [](Channel s, Channel d) { return s.value + d.value; },
    [](Channel s, Channel d) { return min(s.value + d.value, 1.0F); },
    [](Channel s, Channel d) { return min(coverage(s, d), s.value + d.value); },
    [](Channel s, Channel d) { return max(coverage(s, d) - ((s.alpha - s.value) + (d.alpha - d.value)), 0.0F); },
    [](Channel s, Channel d) { return d.value - s.value; },
    [](Channel s, Channel d) { return max(d.value - s.value, 0.0F); },
    [](Channel s, Channel d) {
      return 0.5F * d.alpha + 2.0F * (d.value - 0.5F * d.alpha) * (s.value - 0.5F * s.alpha);
    },
    [](Channel s, Channel d) { return s.alpha * (1.0F - d.value) + (1.0F - s.alpha) * d.value; }};
static_assert(std::size(kFormulas) == size_t(BlendOp::Red) - size_t(BlendOp::Plus));

Float leastOf(const Rgb& color) { return min(min(color[0], color[1]), color[2]); }
Float greatestOf(const Rgb& color) { return max(max(color[0], color[1]), color[2]); }
Float luminosityOf(const Rgb& color) { return 0.30F * color[0] + 0.59F * color[1] + 0.11F * color[2]; }

/// A colour that would leave the range is moved towards its grey.
Rgb withLuminosity(const Rgb& base, const Rgb& model) {
  const Float change = luminosityOf(model) - luminosityOf(base);
  const Rgb color = eachChannel([&](size_t c) { return base[c] + change; });
  const Float grey = luminosityOf(color);
  const Float least = leastOf(color);
  const Float greatest = greatestOf(color);
  return eachChannel([&](size_t c) {
    const Float raised = select(least < 0.0F, grey + (color[c] - grey) * grey / (grey - least), color[c]);
    return select(greatest > 1.0F, grey + (raised - grey) * (1.0F - grey) / (greatest - grey), raised);
  });
}

Rgb withSaturation(const Rgb& base, const Rgb& model) {
  const Float own = greatestOf(base) - leastOf(base);
  const Float wanted = greatestOf(model) - leastOf(model);
  return eachChannel([&](size_t c) { return select(own > 0.0F, (base[c] - leastOf(base)) * wanted / own, 0.0F); });
}

Rgb mix(BlendOp op, const Rgb& s, const Rgb& d, float rounding) {
  switch (op) {
    // It jumps where the sum is 1, which a colour and its complement should reach however the second was stored.
    case BlendOp::HardMix: return eachChannel([&](size_t c) { return separableOf(op).mix(s[c], d[c] + rounding); });
    case BlendOp::Hue: return withLuminosity(withSaturation(s, d), d);
    case BlendOp::Saturation: return withLuminosity(withSaturation(d, s), d);
    case BlendOp::Color: return withLuminosity(s, d);
    case BlendOp::Luminosity: return withLuminosity(d, s);
    default: return eachChannel([&](size_t c) { return separableOf(op).mix(s[c], d[c]); });
  }
}

Rgb baseColorOf(const Rgba& color, bool isPremultiplied) {
  return eachChannel(
      [&](size_t c) { return isPremultiplied ? select(color[3] == 0.0F, 0.0F, color[c] / color[3]) : color[c]; });
}

/// The part of the pixel that both cover, that only the source does, and that only the destination does.
std::array<Float, 3> partsOf(abi::BlendOverlap overlap, Float s, Float d) {
  if (overlap == abi::BlendOverlap::Conjoint) return {min(s, d), max(s - d, 0.0F), max(d - s, 0.0F)};
  if (overlap == abi::BlendOverlap::Disjoint) return {max(s + d - 1.0F, 0.0F), min(s, 1.0F - d), min(d, 1.0F - s)};
  return {s * d, s * (1.0F - d), d * (1.0F - s)};
}

Rgba blendParts(const abi::Blend& blend, const Rgba& source, const Rgba& destination, float rounding) {
  const BlendOp op = blend.color.op;
  const Rgb s = baseColorOf(source, blend.advanced.sourceIsPremultiplied);
  const Rgb d = baseColorOf(destination, blend.advanced.destinationIsPremultiplied);
  const Rgb mixed = mix(op, s, d, rounding);
  std::array parts = partsOf(blend.advanced.overlap, source[3], destination[3]);
  Builder& b = source[3].builder();
  const unsigned shown = op < BlendOp::Hue ? separableOf(op).parts : kAllParts;
  for (size_t part = 0; part < parts.size(); ++part) {
    if ((shown >> part & 1) == 0) parts[part] = {b, b.real(Type::F32, 0)};
  }
  Rgba result;
  result[3] = parts[0] + parts[1] + parts[2];
  for (size_t c = 0; c < 3; ++c) result[c] = mixed[c] * parts[0] + s[c] * parts[1] + d[c] * parts[2];
  return result;
}

Rgba premultiplied(Rgba color, bool isAlready) {
  for (size_t c = 0; c < 3 && !isAlready; ++c) color[c] = color[c] * color[3];
  return color;
}

Rgba blendByFormula(const abi::Blend& blend, const Rgba& source, const Rgba& destination) {
  const BlendOp op = blend.color.op;
  const Rgba s = premultiplied(source, blend.advanced.sourceIsPremultiplied);
  const Rgba d = premultiplied(destination, blend.advanced.destinationIsPremultiplied);
  Rgba result = d;
  if (op >= BlendOp::Red) {
    const size_t c = size_t(op) - size_t(BlendOp::Red);
    result.at(c) = s[c];
    return result;
  }
  for (size_t c = 0; c < (op < BlendOp::Contrast ? 4 : 3); ++c)
    result[c] = kFormulas[size_t(op) - size_t(BlendOp::Plus)]({s[c], s[3]}, {d[c], d[3]});
  if (op == BlendOp::InvertOvg) result[3] = screen(s[3], d[3]);
  return result;
}

}  // namespace

Rgba blendAdvanced(const abi::Blend& blend, const Rgba& source, const Rgba& destination, float rounding) {
  const Rgba result = blend.color.op < BlendOp::Plus ? blendParts(blend, source, destination, rounding)
                                                     : blendByFormula(blend, source, destination);
  if (blend.advanced.destinationIsPremultiplied) return result;
  const Rgb divided = baseColorOf(result, true);
  return {divided[0], divided[1], divided[2], result[3]};
}

}  // namespace lanewise::stages
