#include "jit/stages/image/sample.h"

#include "jit/ir/rewriter.h"
#include "jit/stages/image/cube.h"
#include "jit/stages/image/footprint.h"

namespace lanewise::stages {

using namespace ir;
using abi::Filter;
using abi::SamplerDescriptor;

namespace {

constexpr uint32_t kLevelSteps = 1U << abi::kSubTexelBits;

/// Half the base-2 logarithm, within 2^-11, and exact for powers of two.
Float logOfRoot(Float square) {
  const Int bits(asBits(square));
  const Float fraction = asFloat((bits & 0x7FFFFF) | 0x3F800000) - 1.0F;
  const Float bulge = fma(-fraction, fraction, fraction) * fma(fraction, -0.07928F, 0.21133F);
  return fma(toFloat(bits - 0x3F800000), 0x1p-24F, bulge);
}

class Sampling {
 public:
  Sampling(const ImageInstruction& instruction, const View& view, const abi::SamplerState& sampler)
      : b(instruction.b),
        instruction_(instruction),
        view_(view),
        sampler_(sampler),
        filter_(instruction, view, sampler) {
    locate();
  }

  Values sample() {
    const auto resultsOf = [&](const Texel& texel) { return instruction_.resultsOf(view_.swizzle(texel)); };
    if (!mayTakeShortcuts()) return resultsOf(sampleAnywhere());
    Inst* scope = b.beginScope(instruction_.resultTypes());
    const auto finish = [&](const Footprint& footprint) {
      Texel texel = filter_.finish(blend(footprint));
      // The average of one probe is still a sum, which turns -0 into 0.
      for (Value& channel : std::span(texel).first(hasProbes() && view_.format().isFloat() ? 4 : 0))
        channel = 0.0F + Float(b, channel);
      b.exit(scope, resultsOf(texel));
    };
    b.ifThen(hasLevels() || hasProbes() ? isMagnified().value() : b.boolean(true), [&] {
      if (!hasLevels()) tryCentres(view_, sampler_, view_.firstLevel(), point_, finish);
      tryInterior(view_, sampler_, view_.firstLevel(), point_, finish);
    });
    b.exit(scope, resultsOf(sampleAnywhere()));
    return b.end();
  }

  Values gather() {
    constexpr std::array<unsigned, 4> kTapOfResult{2, 3, 1, 0};
    const bool fourOffsets = instruction_.op.countOf(ImageOperand::Offset) == 8;
    const auto read = [&] { return readFootprint(view_, sampler_, view_.firstLevel(), point_, {b, b.boolean(true)}); };
    point_.gathers = true;
    Footprint footprint;
    Texel results;
    for (unsigned i = 0; i < 4; ++i) {
      if (fourOffsets) takeOffsets(2 * i);
      if (fourOffsets || i == 0) footprint = read();
      const Tap& tap = footprint.taps[fourOffsets ? 0 : kTapOfResult[i] % footprint.taps.size()];
      results[i] = view_.swizzle(filter_.finish(filter_.unpack(tap)))[instruction_.op.component % 4];
      if (view_.state().hasMinLod) {
        results[i] = b.select(view_.minLod() < 1.0F, results[i], b.constant(results[i]->type, 0));
      }
    }
    return instruction_.resultsOf(results);
  }

  Values queryLod() {
    const Float lod = biasedLod();
    const Float level = levelOf(lod);
    return {sampler_.mipFilter == Filter::Linear ? level : nearestLevel(level), lod};
  }

 private:
  /// The samples that an anisotropic filter spreads along the footprint's longer axis.
  struct Probes {
    Float count;
    std::array<Float, 2> span;
  };

  Float samplerField(size_t offset) const {
    return {b, loadField(b, Type::F32, instruction_.operand(ImageOperand::Sampler), offset)};
  }

  bool hasLevels() const {
    return !view_.state().singleLevel && !(sampler_.firstLevelOnly && !view_.state().hasMinLod);
  }
  bool hasProbes() const {
    return sampler_.anisotropic && instruction_.op.dim == ImageDim::D2 && !instruction_.has(ImageOperand::Lod);
  }

  /// A signed border colour may be -0, which a weight of zero does not leave as it is.
  bool mayTakeShortcuts() const {
    const bool isLinear = sampler_.magFilter == Filter::Linear && sampler_.minFilter == Filter::Linear;
    return instruction_.takesShortcuts && isLinear && !cube_ && !view_.state().hasMinLod &&
           !instruction_.has(ImageOperand::MinLod) && view_.format().numeric != abi::Numeric::Snorm;
  }

  /// Whether the level of detail is at most 0 in all lanes. Each then takes one probe of the first level.
  Bool isMagnified() const {
    Bool holds = (lowestLod() <= 0.0F) & (bias() <= 0.0F);
    if (instruction_.has(ImageOperand::Lod)) {
      holds &= instruction_.real(ImageOperand::Lod) <= 0.0F;
    } else {
      holds &= max(squaredLength(ImageOperand::GradientX), squaredLength(ImageOperand::GradientY)) <= 1.0F;
    }
    return !any(!holds);
  }

  Texel sampleAnywhere() {
    const Float lod = biasedLod();
    const Bool minLinear(b, b.boolean(sampler_.minFilter == Filter::Linear));
    const Bool magLinear(b, b.boolean(sampler_.magFilter == Filter::Linear));
    const Bool linear = select(clamp(lod, lowestLod(), highestLod()) > 0.0F, minLinear, magLinear);
    return probes_ ? averageProbes(levelOf(lod), linear) : filterLevels(point_, levelOf(lod), linear);
  }

  Vector3 vectorOf(ImageOperand role) const {
    Vector3 vector;
    for (unsigned i = 0; i < instruction_.directions(); ++i) vector[i] = instruction_.real(role, i);
    return vector;
  }

  void locate() {
    point_ = {.axes = instruction_.axes(), .coordinates = vectorOf(ImageOperand::Coordinate), .layer = {b, b.i32(0)}};
    if (instruction_.op.dim == ImageDim::Cube) {
      cube_.emplace(point_.coordinates);
      point_.coordinates = {cube_->coordinates()[0], cube_->coordinates()[1]};
      point_.face = cube_->index();
    }
    if (instruction_.op.countOf(ImageOperand::Coordinate) > instruction_.directions()) {
      const unsigned faces = cube_ ? kCubeFaces : 1;
      const Float last = toFloat(Int(view_.firstLevel().size[2] / faces - 1));
      const Float layer = instruction_.real(ImageOperand::Coordinate, instruction_.directions());
      point_.layer = UInt(roundToInt(clamp(layer, 0.0F, last))) * faces;
    }
    if (instruction_.has(ImageOperand::Offset)) takeOffsets(0);
  }

  void takeOffsets(unsigned first) {
    for (unsigned i = 0; i < point_.axes; ++i)
      point_.offsets[i] = Int(instruction_.whole(ImageOperand::Offset, first + i));
  }

  /// The square of a gradient's length, in texels of the first level.
  Float squaredLength(ImageOperand role) const {
    Vector3 gradient = vectorOf(role);
    if (cube_) gradient = {cube_->derivatives(gradient)[0], cube_->derivatives(gradient)[1]};
    Float sum;
    for (unsigned i = 0; i < point_.axes; ++i) {
      const Float texels = gradient[i] * toFloat(Int(view_.firstLevel().size[i]));
      sum = i == 0 ? texels * texels : fma(texels, texels, sum);
    }
    return sum;
  }

  Float lodOfGradients() {
    const Float alongX = squaredLength(ImageOperand::GradientX);
    const Float alongY = squaredLength(ImageOperand::GradientY);
    const Float longer = max(alongX, alongY);
    if (!hasProbes()) return logOfRoot(longer);

    // Probes closer together than a texel would add nothing.
    const Float shorter = max(min(alongX, alongY), 1.0F);
    const Float ratio = clamp(sqrt(longer / shorter), 1.0F, samplerField(offsetof(SamplerDescriptor, maxAnisotropy)));
    const auto span = [&](unsigned i) {
      return select(alongX > alongY, instruction_.real(ImageOperand::GradientX, i),
                    instruction_.real(ImageOperand::GradientY, i));
    };
    probes_ = {ceil(ratio - 0x1p-6F), {span(0), span(1)}};
    return logOfRoot(longer / (ratio * ratio));
  }

  Float bias() const {
    Float sum = samplerField(offsetof(SamplerDescriptor, lodBias));
    if (instruction_.has(ImageOperand::Bias)) sum += instruction_.real(ImageOperand::Bias);
    return clamp(sum, -abi::kMaxSamplerLodBias, abi::kMaxSamplerLodBias);
  }

  Float biasedLod() {
    return (instruction_.has(ImageOperand::Lod) ? instruction_.real(ImageOperand::Lod) : lodOfGradients()) + bias();
  }

  Float lowestLod() const {
    const Float lowest = samplerField(offsetof(SamplerDescriptor, minLod));
    return instruction_.has(ImageOperand::MinLod) ? max(instruction_.real(ImageOperand::MinLod), lowest) : lowest;
  }
  Float highestLod() const { return samplerField(offsetof(SamplerDescriptor, maxLod)); }

  /// The level with its fraction, which the specification calls d'. The sampler's limits and the view's are merged
  /// first, since they are the same in every lane.
  Float levelOf(Float lod) const {
    const abi::ViewState& state = view_.state();
    if (!hasLevels()) return {b, b.real(Type::F32, 0)};
    const auto inView = [&](Float limit) {
      return clamp(limit, state.hasMinLod ? view_.minLod() : 0.0F, toFloat(Int(view_.levelCount() - 1)));
    };
    return clamp(lod, inView(lowestLod()), inView(highestLod()));
  }
  static Float nearestLevel(Float level) { return ceil(level + 0.5F) - 1.0F; }

  Blend filterLevel(const Level& level, const SamplePoint& point, Bool linear) const {
    return blend(readFootprint(view_, sampler_, level, point, linear));
  }

  Blend blend(const Footprint& footprint) const {
    std::vector<Blend> colors;
    for (const Tap& tap : footprint.taps) colors.push_back(filter_.unpack(tap));
    for (const Weight& weight : footprint.weights) {
      for (size_t i = 0; i < colors.size(); i += 2) colors[i / 2] = filter_.mix(colors[i], colors[i + 1], weight);
      colors.resize(colors.size() / 2);
    }
    return filter_.withFraction(colors.front());
  }

  Texel filterLevels(const SamplePoint& point, Float level, Bool linear) const {
    if (sampler_.mipFilter == Filter::Nearest || level.value()->isConst()) {
      return filter_.finish(filterLevel(view_.level(UInt(truncToInt(nearestLevel(level)))), point, linear));
    }
    const UInt fixed(roundToInt(level * float{kLevelSteps}));

    // One copy of the code filters the coarser level, unless no lane gives it any weight, and then the finer one.
    const Var<UInt> ahead(select(any(fixed % kLevelSteps != 0), UInt(1), 0));
    Blend coarser = filter_.nothing();
    Inst* loop = b.beginLoop(coarser.parts, typesOf(coarser.parts));
    coarser.parts = loop->nest->parameters;
    Blend color = filterLevel(view_.level(fixed / kLevelSteps + ahead.get()), point, linear);
    b.ifThen(ahead.get() == 0, [&] { b.exit(loop, filter_.mix(color, coarser, fixed).parts); });
    ahead.set(ahead.get() - 1);
    b.repeat(color.parts);
    color.parts = b.end();
    return filter_.finish(color);
  }

  Texel averageProbes(Float level, Bool linear) const {
    const Float count = probes_->count;
    const Float spacing = 1.0F / (count + 1.0F);
    std::vector<Var<Float>> sums;
    for (unsigned i = 0; i < 4; ++i) sums.emplace_back(b, Type::F32);
    const Var<Float> taken(b, Type::F32);
    Inst* loop = b.beginLoop();
    const Float probe = taken.get() + 1.0F;
    SamplePoint point = point_;
    const Float along = fma(probe, spacing, -0.5F);
    for (unsigned i = 0; i < 2; ++i) point.coordinates[i] = fma(probes_->span[i], along, point.coordinates[i]);
    const Texel texel = filterLevels(point, level, linear);
    for (unsigned i = 0; i < 4; ++i) sums[i].set(sums[i].get() + select(probe <= count, Float(b, texel[i]), 0.0F));
    taken.set(probe);
    b.exitIf(!any(probe < count), loop);
    b.end();
    return {sums[0].get() / count, sums[1].get() / count, sums[2].get() / count, sums[3].get() / count};
  }

  Builder& b;
  const ImageInstruction& instruction_;
  const View& view_;
  const abi::SamplerState& sampler_;
  const TexelFilter filter_;
  SamplePoint point_;
  std::optional<CubeFace> cube_;
  std::optional<Probes> probes_;
};

/// Integers cannot be filtered, whatever the sampler says.
abi::SamplerState suitedTo(const abi::Format& format, abi::SamplerState sampler) {
  if (!format.isInteger()) return sampler;
  sampler.magFilter = sampler.minFilter = sampler.mipFilter = Filter::Nearest;
  sampler.anisotropic = false;
  return sampler;
}

}  // namespace

void makeGradientsExplicit(ImageInstruction& instruction) {
  if (!takesDerivatives(instruction.op)) return;
  const UInt corner = laneIndex(instruction.b) & ~3U;
  for (const auto& [role, neighbour] : {std::pair(ImageOperand::GradientX, 1), std::pair(ImageOperand::GradientY, 2)}) {
    Values gradient;
    for (unsigned i = 0; i < instruction.directions(); ++i) {
      const Float coordinate = instruction.real(ImageOperand::Coordinate, i);
      gradient.push_back(shuffle(coordinate, corner + neighbour) - shuffle(coordinate, corner));
    }
    instruction.replace(role, gradient);
  }
}

Values sampleImage(const ImageInstruction& instruction, const View& view, const abi::SamplerState& sampler) {
  const abi::SamplerState suited = suitedTo(view.format(), sampler);
  Sampling sampling(instruction, view, suited);
  switch (instruction.op.action) {
    case ImageAction::Gather: return sampling.gather();
    case ImageAction::QueryLod: return sampling.queryLod();
    default: return sampling.sample();
  }
}

}  // namespace lanewise::stages
