#include "jit/stages/graphics/depth_stencil.h"

#include "jit/stages/comparison.h"

namespace lanewise::stages {

using namespace ir;
using abi::FragmentConstants;
using abi::StencilOp;

namespace {

Int apply(StencilOp op, Int stored, Int reference) {
  switch (op) {
    case StencilOp::Zero: return stored & 0;
    case StencilOp::Replace: return reference;
    case StencilOp::IncrementAndClamp: return min(stored + 1, 0xFF);
    case StencilOp::DecrementAndClamp: return max(stored - 1, 0);
    case StencilOp::Invert: return ~stored;
    case StencilOp::IncrementAndWrap: return stored + 1;
    case StencilOp::DecrementAndWrap: return stored - 1;
    default: return stored;
  }
}

std::array<Float, 2> constantPair(const Pixel& pixel, size_t offset) {
  Builder& b = pixel.builder();
  return {Float(b, pixel.constant(Type::F32, offset)), Float(b, pixel.constant(Type::F32, offset + sizeof(float)))};
}

Int quantize(const DepthStencilKey& key, Float depth) {
  return key.depthSteps == 0 ? Int(asBits(depth)) : roundToInt(depth * static_cast<float>(key.depthSteps));
}

Bool compareDepths(const DepthStencilKey& key, abi::Comparison comparison, Int incoming, Int stored) {
  return key.depthSteps == 0 ? compare(comparison, asFloat(incoming), asFloat(stored))
                             : compare(comparison, incoming, stored);
}

Bool testStencil(const DepthStencilKey& key, const Pixel& pixel, const Sample& sample, Bool passesDepth,
                 Value exported) {
  Builder& b = pixel.builder();
  const auto byFace = [&](const auto& ofFace) { return select(pixel.isBackFacing(), ofFace(1), ofFace(0)); };
  const auto constant = [&](size_t field) {
    return byFace([&](size_t face) {
      const size_t values = offsetof(FragmentConstants, stencil) + face * sizeof(abi::StencilValues);
      return Int(b, pixel.constant(Type::I32, values + field)) & 0xFF;
    });
  };
  const Int reference = exported ? Int(b, exported) : constant(offsetof(abi::StencilValues, reference));
  const Int compareMask = constant(offsetof(abi::StencilValues, compareMask));
  const Int stored(pixel.load(abi::kStencilWord, sample));
  const Bool passes = byFace([&](size_t face) {
    return compare(key.stencilOps[face].compare, reference & compareMask, stored & compareMask);
  });
  const Int next = byFace([&](size_t face) {
    const abi::StencilOps& ops = key.stencilOps[face];
    const Int passed = select(passesDepth, apply(ops.pass, stored, reference), apply(ops.depthFail, stored, reference));
    return select(passes, passed, apply(ops.fail, stored, reference));
  });
  if (next.value() != stored.value()) {
    pixel.store(abi::kStencilWord, sample,
                stored ^ ((stored ^ next) & constant(offsetof(abi::StencilValues, writeMask))));
  }
  return passes;
}

}  // namespace

Bool testDepthAndStencil(const DepthStencilKey& key, const Pixel& pixel, const Sample& sample, Float depth,
                         Value reference) {
  const auto [nearest, farthest] = constantPair(pixel, offsetof(FragmentConstants, depthRange));
  const Int incoming = quantize(key, clamp(depth, nearest, farthest));
  const Int stored(pixel.load(abi::kDepthWord, sample));
  const Bool passesDepth = compareDepths(key, key.depthCompare, incoming, stored);

  Sample tested = sample;
  if (key.boundsTest) {
    const auto [low, high] = constantPair(pixel, offsetof(FragmentConstants, depthBounds));
    const auto bound = [&](Float value) {
      return quantize(key, key.depthSteps == 0 ? value : clamp(value, -1.0F, 2.0F));
    };
    tested.covered &= compareDepths(key, abi::Comparison::LessOrEqual, bound(low), stored) &
                      compareDepths(key, abi::Comparison::GreaterOrEqual, bound(high), stored);
  }
  if (key.stencilTest) tested.covered &= testStencil(key, pixel, tested, passesDepth, reference);
  tested.covered &= passesDepth;
  if (key.depthWrite) pixel.store(abi::kDepthWord, tested, incoming);
  return tested.covered;
}

}  // namespace lanewise::stages
