#include "jit/stages/image/footprint.h"

#include "jit/stages/image/cube.h"

namespace lanewise::stages {

using namespace ir;
using abi::AddressMode;

namespace {

constexpr uint32_t kSubTexels = 1U << abi::kSubTexelBits;
/// In texels: outside every image whatever the offset, and small enough for fixed point.
constexpr float kFarOutside = 0x1p22F;

/// One axis of a footprint. Whatever the coordinate is, NaN included, the texels that it names are inside the level.
class Axis {
 public:
  Axis(Float coordinate, std::optional<Int> offset, UInt size, AddressMode mode, bool normalized, Bool linear)
      : size_(size), mode_(mode), hasOffset_(offset.has_value()) {
    Builder& b = size.builder();
    if (mode == AddressMode::Repeat) coordinate = coordinate - floor(coordinate);
    if (mode == AddressMode::MirroredRepeat) coordinate = fma(floor(coordinate * 0.5F), -2.0F, coordinate);
    const Float scale = normalized ? toFloat(Int(size)) : Float(b, b.real(Type::F32, 1));
    Float texels = coordinate * scale;
    if (!isPeriodic()) texels = clamp(texels, -kFarOutside, kFarOutside);

    Int nearest = truncToInt(floor(texels));
    // The fraction of a tiny negative coordinate rounds up to one.
    if (isPeriodic()) nearest = min(nearest, Int(period() - 1));
    const Int fixed = roundToInt(fma(texels, float{kSubTexels}, -0.5F * kSubTexels));
    first_ = select(linear, fixed >> abi::kSubTexelBits, nearest) + offset.value_or(0);
    weight_ = select(linear, UInt(fixed) % kSubTexels, 0);
  }

  Weight weight() const { return weight_; }
  /// The first (0) or second (1) texel, before the address mode is applied.
  Int unwrapped(unsigned step) const { return first_ + step; }
  std::optional<Bool> isBorder(unsigned step) const {
    if (mode_ != AddressMode::ClampToBorder) return std::nullopt;
    return UInt(unwrapped(step)) >= size_;
  }

  UInt wrapped(unsigned step) const {
    const Int index = unwrapped(step);
    switch (mode_) {
      case AddressMode::Repeat: return inPeriod(step);
      case AddressMode::MirroredRepeat: return min(inPeriod(step), period() - 1 - inPeriod(step));
      case AddressMode::MirrorClampToEdge: return min(UInt(index ^ (index >> 31)), size_ - 1);
      default: return UInt(clamp(index, 0, Int(size_ - 1)));
    }
  }

  /// The first texel, unless `touchesEdge`.
  UInt interior() const { return min(UInt(first_), size_ - 1); }
  Bool touchesEdge() const { return interior() == size_ - 1; }

 private:
  bool isPeriodic() const { return mode_ == AddressMode::Repeat || mode_ == AddressMode::MirroredRepeat; }
  UInt period() const { return mode_ == AddressMode::Repeat ? size_ : size_ * 2; }

  UInt inPeriod(unsigned step) const {
    Int index = first_;
    if (hasOffset_) index = index - truncToInt(floor(toFloat(index) / toFloat(Int(period())))) * Int(period());
    const UInt last = period() - 1;
    const UInt first = min(UInt(index), last);  // Which takes -1 to the last texel.
    return step == 0 ? first : select(first == last, 0, first + 1);
  }

  UInt size_;
  AddressMode mode_;
  bool hasOffset_;
  Int first_;
  Weight weight_;
};

class FootprintReader {
 public:
  FootprintReader(const View& view, const abi::SamplerState& sampler, const Level& level, const SamplePoint& point,
                  Bool linear)
      : b(linear.builder()),
        view_(view),
        level_(level),
        point_(point),
        tapCount_(linear.value()->isConst(0) ? 1 : 1U << point.axes),
        seamless_(point.face && !sampler.nonSeamlessCube),
        linear_(linear) {
    for (unsigned i = 0; i < point.axes; ++i) {
      axes_.emplace_back(point.coordinates[i], point.offsets[i], level.size[i],
                         seamless_ ? AddressMode::ClampToEdge : sampler.address[i], !sampler.unnormalized, linear);
    }
  }

  Footprint read() const {
    const Values words = readWords();
    const unsigned wordCount = wordsIn(view_.format());
    Footprint footprint;
    for (unsigned tap = 0; tap < tapCount_; ++tap) {
      footprint.taps.push_back({.isBorder = isBorder(tap)});
      std::copy_n(&words[tap * wordCount], wordCount, footprint.taps.back().words.begin());
    }
    if (tapCount_ == 1) return footprint;
    for (const Axis& axis : axes_) footprint.weights.push_back(axis.weight());
    return footprint;
  }

 private:
  static unsigned stepOf(unsigned tap, unsigned axis) { return tap >> axis & 1; }

  /// Nearly always, no lane touches an edge. Then no address mode matters, and each row's two texels are one load.
  Values readWords() const {
    if (tapCount_ == 1 || view_.storedFormat().isCompressed()) return readEachTap();
    Bool touchesEdge = axes_[0].touchesEdge();
    if (point_.axes > 1) touchesEdge |= axes_[1].touchesEdge();
    const std::vector types(tapCount_ * wordsIn(view_.format()), Type::I32);
    return branch(any(touchesEdge), types, [&] { return readEachTap(); }, [&] { return readRows(); });
  }

  Values readEachTap() const {
    Values words;
    for (unsigned tap = 0; tap < tapCount_; ++tap) append(words, view_.read(level_, placeOf(tap)));
    return words;
  }

  Values readRows() const {
    Values words;
    const UInt y = point_.axes > 1 ? axes_[1].interior() : zero();
    for (unsigned tap = 0; tap < tapCount_; tap += 2) {
      UInt offset = view_.offsetOf(level_, {axes_[0].interior(), y, sliceOf(tap, point_.face)});
      // An inactive lane may still be on the last row.
      if (stepOf(tap, 1) != 0) offset += select(axes_[1].touchesEdge(), 0, level_.rowPitch);
      for (const TexelWords& texel : view_.readRun(offset, 2)) append(words, texel);
    }
    return words;
  }

  TexelPlace placeOf(unsigned tap) const {
    const UInt x = axes_[0].wrapped(stepOf(tap, 0));
    const UInt y = point_.axes > 1 ? axes_[1].wrapped(stepOf(tap, 1)) : zero();
    if (!seamless_ || tapCount_ == 1) return {x, y, sliceOf(tap, point_.face)};
    const TexelPlace across = acrossCubeEdge(axes_[0].unwrapped(stepOf(tap, 0)), axes_[1].unwrapped(stepOf(tap, 1)),
                                             *point_.face, level_.size[0]);
    return {select(linear_, min(across[0], level_.size[0] - 1), x),
            select(linear_, min(across[1], level_.size[1] - 1), y),
            sliceOf(tap, select(linear_, across[2], *point_.face))};
  }

  UInt sliceOf(unsigned tap, std::optional<UInt> face) const {
    if (point_.axes == 3) return axes_[2].wrapped(stepOf(tap, 2));
    const UInt slice = point_.layer + face.value_or(0);
    return slice.value()->isConst(0) ? slice : min(slice, level_.size[2] - 1);
  }

  std::optional<Bool> isBorder(unsigned tap) const {
    std::optional<Bool> outside;
    for (unsigned i = 0; i < point_.axes; ++i) {
      if (const auto alongAxis = axes_[i].isBorder(stepOf(tap, i))) outside = *alongAxis | outside.value_or(false);
    }
    return outside;
  }

  void append(Values& words, const TexelWords& texel) const {
    words.insert(words.end(), texel.begin(), texel.begin() + wordsIn(view_.format()));
  }
  UInt zero() const { return {b, b.i32(0)}; }

  Builder& b;
  const View& view_;
  const Level& level_;
  const SamplePoint& point_;
  unsigned tapCount_;
  bool seamless_;
  Bool linear_;
  std::vector<Axis> axes_;
};

}  // namespace

Footprint readFootprint(const View& view, const abi::SamplerState& sampler, const Level& level,
                        const SamplePoint& point, Bool linear) {
  return FootprintReader(view, sampler, level, point, linear).read();
}

}  // namespace lanewise::stages
