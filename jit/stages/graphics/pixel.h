// Where a fragment invocation stands: its pixel, its primitive and its place in the tile. The kernel's form decides
// which of these values are uniform, and the code that uses them is the same for every form.
#pragma once

#include "jit/abi/graphics.h"
#include "jit/ir/typed.h"
#include "jit/stages/arguments.h"

namespace lanewise::stages {

/// A place within a pixel, in sub-pixels from its top left corner.
struct PixelOffset {
  ir::Float x;
  ir::Float y;
};

struct Sample {
  ir::UInt index;
  ir::Bool covered;
};

class Pixel {
 public:
  /// `x` and `y` are within the tile, and `word` is within a plane.
  Pixel(ir::UInt primitive, ir::Int x, ir::Int y, ir::UInt word, uint32_t samples, abi::SamplePattern pattern);

  ir::Builder& builder() const { return primitive_.builder(); }
  uint32_t samples() const { return samples_; }
  /// In the framebuffer.
  ir::Int x() const { return x_; }
  ir::Int y() const { return y_; }

  /// 0 to 3, in reading order.
  ir::UInt corner() const { return word_ % 4; }
  /// The pixel at a corner of the same quad.
  Pixel neighbour(ir::UInt corner) const;

  PixelOffset center() const;
  PixelOffset positionOf(ir::UInt sample) const;

  /// A field of the abi::Primitive, a word of one of its vertices' records, and a field of the abi::FragmentConstants.
  ir::Value primitiveField(ir::Type type, size_t offset) const;
  ir::Value vertexField(ir::Type type, unsigned vertex, uint32_t offset) const;
  /// A word of the record that a mesh shader has made for the primitive.
  ir::Value meshField(ir::Type type, uint32_t offset) const;
  ir::Value constant(ir::Type type, size_t offset) const;
  ir::UInt flags() const { return {builder(), primitiveField(ir::Type::I32, offsetof(abi::Primitive, flags))}; }
  ir::Bool isBackFacing() const { return (flags() & abi::Primitive::kBackFacing) != 0; }

  /// From the primitive's first corner. It is exact.
  PixelOffset fromOrigin(PixelOffset at) const;
  /// The primitive's depth, to the same bits as the rasterizer computes it.
  ir::Float depthAt(PixelOffset at) const;
  ir::Float inverseWAt(PixelOffset at) const { return weightAt(0, at); }
  ir::Float weightAt(unsigned vertex, PixelOffset at) const;
  /// The value of the abi::Plane at an offset from the primitive.
  ir::Float evaluate(size_t plane, PixelOffset at) const;

  /// A word of the tile.
  ir::UInt load(uint32_t word, const Sample& sample) const;
  void store(uint32_t word, const Sample& sample, ir::Value value) const;

 private:
  abi::PlaneOf<ir::Float> planeAt(size_t offset) const;
  ir::Memory tile() const;
  ir::UInt offsetOf(uint32_t word, const Sample& sample) const;

  ir::UInt primitive_;
  ir::Int x_;
  ir::Int y_;
  ir::UInt word_;
  uint32_t samples_;
  abi::SamplePattern pattern_;
};

}  // namespace lanewise::stages
