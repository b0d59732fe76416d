#include "jit/stages/blit.h"

namespace lanewise::stages {

using namespace ir;

namespace {

enum Parameter : uint8_t { kFirstY, kEndY, kSlice };

class BlitBuilder {
 public:
  BlitBuilder(Builder& builder, const BlitState& state) : b(builder), state_(state) {}

  void build() {
    const UInt z = parameter(b, kSlice);
    const UInt endX = field<UInt>(offsetof(BlitArguments, endX));
    b.forRange(parameter(b, kFirstY), parameter(b, kEndY), b.i32(1), [&](Value y) {
      b.forRange(field<UInt>(offsetof(BlitArguments, firstX)), endX, b.i32(b.function().width), [&](Value first) {
        const UInt x = UInt(b, first) + laneIndex(b);
        b.ifThen(x < endX, [&] {
          const Values texel = state_.samples > 1 ? resolve(x, {b, y}, z) : sample(x, {b, y}, z);
          ImageInstruction write = instruction(ImageAction::Write, offsetof(BlitArguments, target), {x, y, z});
          write.replace(ImageOperand::Texel, texel);
          inlineImage(write, {state_.target, {}}, nullptr);
        });
      });
    });
  }

 private:
  UInt addressOf(size_t offset) const { return UInt(b, argumentsAddress(b)) + offset; }
  template <typename T>
  T field(size_t offset, Type type = T::kDefaultType) const {
    return {b, argumentField(b, type, offset)};
  }

  ImageInstruction instruction(ImageAction action, size_t record, const Values& coordinates) const {
    const Type type = state_.target.texelFormat().isInteger() ? Type::I32 : Type::F32;
    const bool is3D = state_.source.view.is3D;
    ImageInstruction made{b, {.action = action, .dim = is3D ? ImageDim::D3 : ImageDim::D2, .texelType = type}, {}};
    made.replace(ImageOperand::Image, Values{addressOf(record)});
    made.replace(ImageOperand::Coordinate, coordinates);
    return made;
  }

  Values readSource(const ImageInstruction& read) const {
    return inlineImage(read, state_.source, field<UInt>(offsetof(BlitArguments, calls), Type::I64));
  }

  Float toSource(UInt position, unsigned axis) const {
    const auto of = [&](size_t array) { return field<Float>(array + axis * sizeof(float)); };
    const Float centre = toFloat(Int(position)) + 0.5F - of(offsetof(BlitArguments, targetOrigin));
    return fma(centre, of(offsetof(BlitArguments, scale)), of(offsetof(BlitArguments, sourceOrigin)));
  }

  Values sample(UInt x, UInt y, UInt z) const {
    const Float slice = state_.source.view.is3D ? toSource(z, 2) : floor(toSource(z, 2));
    ImageInstruction read =
        instruction(ImageAction::Sample, offsetof(BlitArguments, source), {toSource(x, 0), toSource(y, 1), slice});
    read.replace(ImageOperand::Sampler, Values{addressOf(offsetof(BlitArguments, sampler))});
    read.replace(ImageOperand::Lod, Values{b.real(Type::F32, 0)});
    return readSource(read);
  }

  Value combine(Value first, Value second) const {
    const bool wantsLeast = state_.source.sampler.reduction == abi::Reduction::Min;
    if (state_.source.sampler.reduction == abi::Reduction::WeightedAverage) return Float(b, first) + Float(b, second);
    if (isFloat(first->type)) return b.emit(wantsLeast ? Op::FMin : Op::FMax, {first, second});
    return b.emit(wantsLeast ? Op::UMin : Op::UMax, {first, second});
  }

  Values resolve(UInt x, UInt y, UInt z) const {
    const auto shifted = [&](UInt position, unsigned axis) -> Value {
      const auto of = [&](size_t array) { return UInt(truncToInt(field<Float>(array + axis * sizeof(float)))); };
      return position + (of(offsetof(BlitArguments, sourceOrigin)) - of(offsetof(BlitArguments, targetOrigin)));
    };
    ImageInstruction read =
        instruction(ImageAction::Fetch, offsetof(BlitArguments, source), {shifted(x, 0), shifted(y, 1), shifted(z, 2)});
    const bool averages = state_.source.sampler.reduction == abi::Reduction::WeightedAverage;
    Values result;
    for (unsigned i = 0; i < state_.samples; ++i) {
      read.replace(ImageOperand::Sample, Values{b.i32(i)});
      Values texel = readSource(read);
      for (size_t c = 0; c < texel.size(); ++c) {
        if (averages) texel[c] = Float(b, texel[c]) * (1.0F / state_.samples);
        if (i != 0) texel[c] = combine(result[c], texel[c]);
      }
      result = texel;
    }
    return result;
  }

  Builder& b;
  const BlitState& state_;
};

}  // namespace

Function buildBlit(const BlitState& state, unsigned width) {
  Function function({.width = width, .laneOrder = LaneOrder::Rows});
  Builder b(function);
  BlitBuilder(b, state).build();
  b.finish();
  return function;
}

}  // namespace lanewise::stages
