#include "jit/stages/image/footprint.h"

#include <algorithm>

#include "jit/stages/image/cube.h"

namespace lanewise::stages {

using namespace ir;
using abi::AddressMode;

namespace {

constexpr uint32_t kSubTexels = 1U << abi::kSubTexelBits;
/// In texels: outside every image whatever the offset, and small enough for fixed point.
constexpr float kFarOutside = 0x1p22F;

/// An `if` that gives the values that its arms return.
template <typename Then, typename Otherwise>
Values branch(Bool condition, std::span<const Type> types, Then&& then, Otherwise&& otherwise) {
  if (condition.value()->isConst()) return condition.value()->imm != 0 ? then() : otherwise();
  Builder& b = condition.builder();
  Inst* construct = b.beginIf(condition, types);
  b.exit(construct, then());
  b.beginElse();
  b.exit(construct, otherwise());
  return b.end();
}

struct AxisRules {
  AddressMode mode;
  bool normalized;
  /// A linear filter that clamps to the edge may as well stop at the outermost texel centres. Its second texel is then
  /// past the edge only when it has no weight.
  bool stopsAtCentres;
};

/// One axis of a footprint. Whatever the coordinate is, NaN included, the texels that it names are inside the level.
class Axis {
 public:
  Axis(Float coordinate, std::optional<Int> offset, UInt size, const AxisRules& rules, Bool linear)
      : size_(size), mode_(rules.mode), stopsAtCentres_(rules.stopsAtCentres), hasOffset_(offset.has_value()) {
    Builder& b = size.builder();
    if (mode_ == AddressMode::Repeat) coordinate = coordinate - floor(coordinate);
    if (mode_ == AddressMode::MirroredRepeat) coordinate = fma(floor(coordinate * 0.5F), -2.0F, coordinate);
    const UInt unit = rules.normalized ? size : UInt(b, b.i32(1));
    const auto limited = [&](Float value, float limit) { return isPeriodic() ? value : clamp(value, -limit, limit); };

    const Float subTexels = fma(coordinate, toFloat(Int(unit * kSubTexels)), -0.5F * kSubTexels);
    Int fixed = roundToInt(limited(subTexels, kFarOutside * kSubTexels));
    if (offset) fixed += *offset * kSubTexels;
    if (stopsAtCentres_) {
      const Float moved = offset ? toFloat(fixed) : subTexels;
      fixed = roundToInt(clamp(moved, 0.0F, toFloat(Int(size * kSubTexels)) - float{kSubTexels}));
    }

    Int nearest = truncToInt(floor(limited(coordinate * toFloat(Int(unit)), kFarOutside)));
    // The fraction of a tiny negative coordinate rounds up to one.
    if (isPeriodic()) nearest = min(nearest, Int(period() - 1));
    first_ = select(linear, fixed >> abi::kSubTexelBits, nearest + offset.value_or(0));
    weight_ = select(linear, UInt(fixed), 0);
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
    if (stopsAtCentres_) return step == 0 ? UInt(index) : min(UInt(index), size_ - 1);
    switch (mode_) {
      case AddressMode::Repeat: return inPeriod(step);
      case AddressMode::MirroredRepeat: return min(inPeriod(step), period() - 1 - inPeriod(step));
      case AddressMode::MirrorClampToEdge: return min(UInt(index ^ (index >> 31)), size_ - 1);
      default: return UInt(clamp(index, 0, Int(size_ - 1)));
    }
  }

  EdgeCrossing crossing(unsigned step) const { return {step != 0, step != 0 ? first_ >= Int(size_ - 1) : first_ < 0}; }
  Bool touchesEdge() const { return UInt(first_) >= size_ - 1; }
  bool stopsAtCentres() const { return stopsAtCentres_; }
  /// Whether the second texel is needed, and does not follow the first.
  Bool isSplit() const {
    if (stopsAtCentres_) return {size_.builder(), size_.builder().boolean(false)};
    return mode_ == AddressMode::Repeat ? wrapped(0) == size_ - 1 : wrapped(1) != wrapped(0) + 1;
  }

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
  bool stopsAtCentres_;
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
        seamless_(point.face && !sampler.nonSeamlessCube) {
    for (unsigned i = 0; i < point.axes; ++i) {
      const AddressMode mode = seamless_ ? AddressMode::ClampToEdge : sampler.address[i];
      const bool stops = mode == AddressMode::ClampToEdge && !seamless_ && !point.gathers && linear.value()->isConst(1);
      axes_.emplace_back(point.coordinates[i], point.offsets[i], level.size[i],
                         AxisRules{mode, !sampler.unnormalized, stops}, linear);
    }
  }

  Footprint read() const {
    Footprint footprint = footprintOf(readWords());
    for (unsigned tap = 0; tap < tapCount_; ++tap) footprint.taps[tap].isBorder = isBorder(tap);
    return footprint;
  }

  void tryCentres(const FinishShortcut& finish) const {
    UInt weights(b, b.i32(0));
    for (const Axis& axis : axes_) weights |= axis.weight();
    b.ifThen(!any(weights % kSubTexels != 0),
             [&] { finish({.taps = {{view_.read(level_, wrappedPlaceOf(0)), isBorder(0)}}}); });
  }

  void tryInterior(const FinishShortcut& finish) const {
    Bool needsModes = level_.layout.endsRun(UInt(axes_[0].unwrapped(0)));
    for (const Axis& axis : axes_) {
      if (!axis.stopsAtCentres()) needsModes |= axis.touchesEdge();
    }
    const auto placeOf = [&](unsigned tap) {
      TexelPlace place = wrappedPlaceOf(tap);
      for (unsigned i = 0; i < point_.axes; ++i) {
        if (!axes_[i].stopsAtCentres()) place[i] = UInt(axes_[i].unwrapped(stepOf(tap, i)));
      }
      return place;
    };
    // Inactive lanes load too, so they count.
    b.ifThen(!Bool(b, b.emit(Op::Any, {needsModes})), [&] {
      finish(footprintOf(view_.readAll(level_, tapCount_, placeOf, [&] { return readPairs(placeOf); })));
    });
  }

 private:
  Footprint footprintOf(const Values& words) const {
    const unsigned wordCount = wordsIn(view_.format());
    Footprint footprint{.taps = std::vector<Tap>(tapCount_)};
    for (unsigned tap = 0; tap < tapCount_; ++tap) {
      std::copy_n(&words[tap * wordCount], wordCount, footprint.taps[tap].words.begin());
    }
    if (tapCount_ == 1) return footprint;
    for (const Axis& axis : axes_) footprint.weights.push_back(axis.weight());
    return footprint;
  }

  static unsigned stepOf(unsigned tap, unsigned axis) { return tap >> axis & 1; }

  std::vector<Type> wordTypes() const { return std::vector(tapCount_ * wordsIn(view_.format()), Type::I32); }

  Values readWords() const {
    if (tapCount_ == 1) return readEachTap();
    const auto readRows = [&] {
      return view_.readAll(
          level_, tapCount_, [&](unsigned tap) { return wrappedPlaceOf(tap); }, [&] { return readWrappedPairs(); });
    };
    if (!seamless_) return readRows();
    const Bool touchesEdge = axes_[0].touchesEdge() | axes_[1].touchesEdge();
    return branch(any(touchesEdge), wordTypes(), [&] { return readEachTap(); }, readRows);
  }

  Values readEachTap() const {
    const auto fromRows = [&] {
      std::vector<TexelPlace> places;
      for (unsigned tap = 0; tap < tapCount_; ++tap) places.push_back(placeOf(tap));
      return view_.readRuns(level_, places, 1);
    };
    return view_.readAll(level_, tapCount_, [&](unsigned tap) { return placeOf(tap); }, fromRows);
  }

  /// Nearly always, the two texels of a row are neighbours in memory, and one load reads both.
  Values readPairs(const std::function<TexelPlace(unsigned)>& placeOfTap) const {
    std::vector<TexelPlace> places;
    for (unsigned tap = 0; tap < tapCount_; tap += 2) places.push_back(placeOfTap(tap));
    return view_.readRuns(level_, places, 2);
  }

  Values readWrappedPairs() const {
    Bool isSplit = level_.layout.endsRun(axes_[0].wrapped(0));
    if (!seamless_) isSplit = isSplit | axes_[0].isSplit();
    Values pairs = readPairs([&](unsigned tap) { return wrappedPlaceOf(tap); });
    return branch(any(isSplit), wordTypes(), [&] { return withSecondsReread(pairs); }, [&] { return pairs; });
  }

  Values withSecondsReread(Values words) const {
    std::vector<TexelPlace> places;
    for (unsigned tap = 1; tap < tapCount_; tap += 2) places.push_back(placeOf(tap));
    const Values seconds = view_.readRuns(level_, places, 1);
    const size_t count = wordsIn(view_.format());
    for (size_t i = 0; i < places.size(); ++i) std::copy_n(&seconds[i * count], count, &words[(2 * i + 1) * count]);
    return words;
  }

  TexelPlace wrappedPlaceOf(unsigned tap) const {
    const UInt y = point_.axes > 1 ? axes_[1].wrapped(stepOf(tap, 1)) : UInt(b, b.i32(0));
    return {axes_[0].wrapped(stepOf(tap, 0)), y, sliceOf(tap, point_.face)};
  }

  TexelPlace placeOf(unsigned tap) const {
    const TexelPlace wrapped = wrappedPlaceOf(tap);
    if (!seamless_ || tapCount_ == 1) return wrapped;
    const TexelPlace across =
        acrossCubeEdge({wrapped[0], wrapped[1], *point_.face},
                       {axes_[0].crossing(stepOf(tap, 0)), axes_[1].crossing(stepOf(tap, 1))}, level_.size[0]);
    // Faces are square, unless the view is not the cube that the shader takes it for.
    return {min(across[0], level_.size[0] - 1), min(across[1], level_.size[1] - 1), sliceOf(tap, across[2])};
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

  Builder& b;
  const View& view_;
  const Level& level_;
  const SamplePoint& point_;
  unsigned tapCount_;
  bool seamless_;
  std::vector<Axis> axes_;
};

}  // namespace

Footprint readFootprint(const View& view, const abi::SamplerState& sampler, const Level& level,
                        const SamplePoint& point, Bool linear) {
  return FootprintReader(view, sampler, level, point, linear).read();
}

void tryCentres(const View& view, const abi::SamplerState& sampler, const Level& level, const SamplePoint& point,
                const FinishShortcut& finish) {
  Builder& b = point.layer.builder();
  FootprintReader(view, sampler, level, point, {b, b.boolean(true)}).tryCentres(finish);
}

void tryInterior(const View& view, const abi::SamplerState& sampler, const Level& level, const SamplePoint& point,
                 const FinishShortcut& finish) {
  Builder& b = point.layer.builder();
  FootprintReader(view, sampler, level, point, {b, b.boolean(true)}).tryInterior(finish);
}

}  // namespace lanewise::stages
