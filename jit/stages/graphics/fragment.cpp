#include "jit/stages/graphics/fragment.h"

#include "jit/stages/graphics/blend.h"
#include "jit/stages/graphics/depth_stencil.h"
#include "jit/stages/graphics/fragment_shader.h"
#include "jit/stages/graphics/line_coverage.h"

namespace lanewise::stages {

using namespace ir;

namespace {

class FragmentKernel {
 public:
  FragmentKernel(const StageSource& source, const FragmentKey& key, Builder& builder)
      : source_(source), usage_(source.linkage.fragment), key_(key), b(builder), samplesPassed_(builder, Type::I32) {}

  void loopOverQuads() {
    const Memory quads{parameter(b, 0, Type::I64), nullptr, kGivenMemory};
    const UInt count = parameter(b, 1);
    b.forRange(b.i32(0), count * sizeof(abi::Quad), b.i32(source_.width / 4 * sizeof(abi::Quad)), [&](Value first) {
      const UInt quad = UInt(b, first) + laneIndex(b) / 4 * sizeof(abi::Quad);
      const UInt primitive(b, b.load(Type::I32, quads, quad + offsetof(abi::Quad, primitive)));
      const UInt place(b, b.load(Type::I32, quads, quad + offsetof(abi::Quad, index)));
      // An integer that is the same over a quad is worked on as a scalar, which suits only the tile's address.
      const auto inVector = [&](size_t field) { return asBits(Float(b, b.load(Type::F32, quads, quad + field))); };
      const UInt index = inVector(offsetof(abi::Quad, index));
      static_assert(sizeof(abi::Coverage) == sizeof(float));
      const UInt coverage = inVector(offsetof(abi::Quad, coverage));
      const UInt corner = laneIndex(b) % 4;
      const Pixel pixel(primitive, Int(index % abi::kQuadsPerRow * 2 + corner % 2),
                        Int(index / abi::kQuadsPerRow * 2 + corner / 2), place % abi::kQuadsPerTile * 4 + corner,
                        key_.samples, key_.pattern);
      shadePixel(pixel, [&](UInt sample) { return (coverage & (1 << corner) << sample * 4) != 0; });
    });
  }

  /// A batch is as square as it can be, which keeps its lanes on the same branches and the same texels.
  void loopOverBlocks() {
    shadesBlocks_ = true;
    const uint32_t columns = source_.width <= 16 ? 4 : abi::kBlockSide;
    const uint32_t rows = source_.width / columns;
    const uint32_t batchesAcross = abi::kBlockSide / columns;
    const UInt laneX = laneIndex(b) / 4 % (columns / 2) * 2 + laneIndex(b) % 2;
    const UInt laneY = laneIndex(b) / (columns * 2) * 2 + laneIndex(b) / 2 % 2;
    // This is abi::wordInPlane in IR.
    const auto wordAt = [](UInt x, UInt y) { return (y / 2 * abi::kQuadsPerRow + x / 2) * 4 + y % 2 * 2 + x % 2; };
    const UInt primitive = parameter(b, 0);

    // One loop takes both the blocks and their batches, so that nothing unrolls the shader.
    Inst* loop = b.beginLoop(Values{parameter(b, 1, Type::I64), b.i32(0)});
    const UInt blocks(b, loop->nest->parameters[0]);
    const UInt batch(b, loop->nest->parameters[1]);
    b.exitIf(blocks == 0, loop);
    const UInt block = UInt(b, b.emit(Op::Ctz, {blocks})).resize(Type::I32);
    const UInt x = block % 8 * abi::kBlockSide + batch % batchesAcross * columns;
    const UInt y = block / 8 * abi::kBlockSide + batch / batchesAcross * rows;
    const UInt word = y * abi::kTileSide + x * 2 + wordAt(laneX, laneY);
    shadePixel(Pixel(primitive, Int(x + laneX), Int(y + laneY), word, key_.samples, key_.pattern),
               [&](UInt) { return Bool(b, b.boolean(true)); });
    const UInt next = (batch + 1) % (abi::kBlockSide * abi::kBlockSide / source_.width);
    b.repeat(Values{select(next == 0, blocks & (blocks - 1), blocks), next});
    b.end();
  }

  void loopOverPixels() {
    neighbours_.emplace(source_.shader);
    const Memory list{parameter(b, 0, Type::I64), nullptr, kGivenMemory};
    const UInt count = parameter(b, 1);
    b.forRange(b.i32(0), count, b.i32(source_.width), [&](Value first) {
      const auto listed = [&](size_t row) {
        return UInt(b, b.load(Type::I32, list, (UInt(b, first) + laneIndex(b)) * 4 + row));
      };
      const UInt word = listed(offsetof(abi::LonePixels, words));
      const Pixel pixel(listed(offsetof(abi::LonePixels, primitives)), Int(word / 4 % abi::kQuadsPerRow * 2 + word % 2),
                        Int(word / 4 / abi::kQuadsPerRow * 2 + word / 2 % 2), word, 1, key_.pattern);
      shadePixel(pixel, [&](UInt) { return Bool(b, b.boolean(true)); });
    });
  }

  void reportSamples() {
    if (!key_.countsSamples) return;
    b.atomic(AtomicOp::Add, {argumentsAddress(b), nullptr, kOwnedMemory},
             b.i32(offsetof(abi::FragmentArguments, samplesPassed)), samplesPassed_.get());
  }

 private:
  template <typename IsCovered>
  void shadePixel(const Pixel& pixel, const IsCovered& isCovered) {
    const auto sampleAt = [&](Value index) {
      Sample sample{{b, index}, isCovered(UInt(b, index))};
      if (key_.stippledLines) sample.covered &= isInDash(pixel, sample.index);
      return sample;
    };
    if (key_.perSample) {
      b.forRange(b.i32(0), b.i32(key_.samples), b.i32(1), [&](Value index) { invoke(pixel, {sampleAt(index)}); });
      return;
    }
    std::vector<Sample> samples(key_.samples);
    for (uint32_t index = 0; index < key_.samples; ++index) samples[index] = sampleAt(b.i32(index));
    invoke(pixel, samples);
  }

  void invoke(const Pixel& pixel, std::vector<Sample> samples) {
    // The shader sees the coverage from before the tests, even if they come first, unless it asks otherwise.
    std::vector<Sample> rasterized = samples;
    const bool testsEarly = mayTestEarly(usage_, key_.alphaToCoverage);
    if (testsEarly) test(pixel, samples, nullptr, nullptr);
    b.ifThen(isWorthShading(anyCovered(samples)), [&] {
      FragmentShader shader(source_, pixel, usage_.postDepthCoverage ? samples : rasterized,
                            neighbours_ ? &*neighbours_ : nullptr);
      if (shadesBlocks_) shader.allowShortcuts();
      shader.shade();
      reduceCoverage(shader, samples);
      if (!testsEarly) {
        test(pixel, samples, shader.output(BuiltIn::FragDepth, Type::F32),
             shader.output(BuiltIn::FragStencilRef, Type::I32));
      }
      writeColors(shader, pixel, samples);
    });
  }

  /// Uncovered lanes run as helpers if their neighbours may read them, and also where a mask would cost more than it
  /// saves. They stay out of code that might loop for long or follow a pointer with their extrapolated inputs.
  Value isWorthShading(Bool covered) const {
    if (covered.value()->isConst()) return covered;
    if (!usage_.usesOtherLanes && (usage_.hasLoops || usage_.needsExactInvocations())) return covered;
    return key_.perSample || !key_.tests.isEmpty() ? any(covered).value() : b.boolean(true);
  }

  void test(const Pixel& pixel, std::span<Sample> samples, Value depth, Value stencilReference) {
    for (Sample& sample : samples) {
      const Float sampleDepth = depth ? Float(b, depth) : pixel.depthAt(pixel.positionOf(sample.index));
      sample.covered = testDepthAndStencil(key_.tests, pixel, sample, sampleDepth, stencilReference);
      if (key_.countsSamples) samplesPassed_.set(samplesPassed_.get() + select(sample.covered, UInt(1), 0));
    }
  }

  void reduceCoverage(const FragmentShader& shader, std::span<Sample> samples) const {
    const Value mask = shader.output(BuiltIn::SampleMask, Type::I32);
    for (Sample& sample : samples) {
      if (usage_.discards) sample.covered &= !shader.isHelper();
      if (mask) sample.covered &= (UInt(b, mask) >> sample.index & 1) != 0;
      if (key_.alphaToCoverage) {
        const Float alpha(b, shader.color(0, Type::F32)[kAlpha]);
        sample.covered &= alpha * static_cast<float>(key_.samples) > toFloat(Int(sample.index)) + 0.5F;
      }
    }
  }

  void writeColors(const FragmentShader& shader, const Pixel& pixel, std::span<const Sample> samples) const {
    const auto colorAt = [&](uint32_t location, Type type) {
      Texel color = shader.color(location, type);
      if (key_.alphaToOne && isFloat(type)) color[kAlpha] = b.real(type, 1);
      if (key_.smoothLines && isFloat(type)) color[kAlpha] = Float(b, color[kAlpha]) * smoothCoverage(pixel);
      return color;
    };
    for (const ColorKey& attachment : key_.colors) {
      if (attachment.blend.writeMask == 0) continue;
      const Texel color = colorAt(attachment.location, valueTypeOf(abi::formatOf(attachment.format)));
      const Texel second = colorAt(kSecondSourceSlot / 4, Type::F32);
      for (const Sample& sample : samples) writeColor(attachment, pixel, sample, color, second);
    }
  }

  const StageSource& source_;
  const ShaderUsage& usage_;
  const FragmentKey& key_;
  Builder& b;
  Var<UInt> samplesPassed_;
  std::optional<Neighbours> neighbours_;
  bool shadesBlocks_ = false;
};

}  // namespace

uint32_t mostLonePixels(const Shader& shader, const ShaderUsage& usage, uint32_t shaderWork) {
  if (!Neighbours(shader).areDispensable()) return 0;
  // In vector instructions. A quad's lanes share their loads and their store, and its derivatives are shuffles.
  const size_t varyings = usage.inputs.count();
  const size_t inQuad = shaderWork + 100 + 10 * varyings;
  const size_t alone = shaderWork + 210 + 19 * varyings + (usage.usesOtherLanes ? 70 : 0);
  return 4 * inQuad / alone;
}

Function buildFragmentKernel(const StageSource& source, const FragmentKey& key, abi::FragmentForm form) {
  return buildKernel(source, [&](Builder& b) {
    if (form != abi::FragmentForm::Pixels) b.function().laneOrder = LaneOrder::Quads;
    FragmentKernel kernel(source, key, b);
    if (form == abi::FragmentForm::Quads) kernel.loopOverQuads();
    if (form == abi::FragmentForm::Blocks) kernel.loopOverBlocks();
    if (form == abi::FragmentForm::Pixels) kernel.loopOverPixels();
    kernel.reportSamples();
  });
}

}  // namespace lanewise::stages
