#include "jit/stages/image/ycbcr.h"

#include "jit/stages/image/sample.h"

namespace lanewise::stages {

using namespace ir;
using abi::YcbcrModel;

namespace {

/// The shares of red and of blue in luma.
std::pair<float, float> lumaWeightsOf(YcbcrModel model) {
  if (model == YcbcrModel::Bt709) return {0.2126F, 0.0722F};
  return model == YcbcrModel::Bt601 ? std::pair(0.299F, 0.114F) : std::pair(0.2627F, 0.0593F);
}

/// Takes luma, in green, to [0, 1], and the two chromas to [-0.5, 0.5].
Texel expandRange(Builder& b, Texel texel, unsigned bits, bool narrow) {
  const auto largest = static_cast<float>((1U << bits) - 1);
  const auto step = static_cast<float>(1U << (bits - 8));
  const auto expand = [&](Value value, float zero, float span) {
    return fma(Float(b, value), largest / span, -zero / span);
  };
  if (narrow) texel[1] = expand(texel[1], 16 * step, 219 * step);
  for (const unsigned chroma : {0, 2}) texel[chroma] = expand(texel[chroma], 128 * step, narrow ? 224 * step : largest);
  return texel;
}

Texel toColor(Builder& b, const Texel& texel, YcbcrModel model) {
  const auto [redShare, blueShare] = lumaWeightsOf(model);
  const Float luma(b, texel[1]);
  const Float red = fma(Float(b, texel[0]), 2 - 2 * redShare, luma);
  const Float blue = fma(Float(b, texel[2]), 2 - 2 * blueShare, luma);
  return {red, fma(red, -redShare, fma(blue, -blueShare, luma)) * (1 / (1 - redShare - blueShare)), blue, texel[3]};
}

}  // namespace

Values samplePlanes(const ImageInstruction& instruction, const View& view, const abi::SamplerState& sampler) {
  Builder& b = instruction.b;
  const abi::Format& format = view.format();
  const bool isPlainSample = instruction.op.action == ImageAction::Sample && !instruction.has(ImageOperand::Reference);
  if (instruction.op.action == ImageAction::QueryLod) return sampleImage(instruction, view.plane(0), sampler);
  if (!isPlainSample || instruction.op.dim != ImageDim::D2 || instruction.op.texelType != Type::F32)
    return instruction.zeros();

  // A cosited chroma sample lies on the first luma texel that it covers, not between the two.
  ImageInstruction chroma = instruction;
  for (unsigned axis = 0; axis < 2; ++axis) {
    if (format.chromaShift[axis] == 0 || !sampler.ycbcr.cosited[axis]) continue;
    Value& coordinate = chroma.args[chroma.op.firstOf(ImageOperand::Coordinate) + axis];
    coordinate = Float(b, coordinate) + 0.5F / toFloat(Int(view.firstLevel().size[axis]));
  }
  const Values second = sampleImage(chroma, view.plane(1), sampler);
  Value red = format.planes == 3 ? sampleImage(chroma, view.plane(2), sampler)[0] : second[1];
  Texel texel =
      view.swizzle({red, sampleImage(instruction, view.plane(0), sampler)[0], second[0], b.real(Type::F32, 1)});

  const YcbcrModel model = sampler.ycbcr.model;
  if (model != YcbcrModel::Rgb) texel = expandRange(b, texel, format.channels[0].bits, sampler.ycbcr.narrowRange);
  return instruction.resultsOf(model > YcbcrModel::Ycbcr ? toColor(b, texel, model) : texel);
}

}  // namespace lanewise::stages
