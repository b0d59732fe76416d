// Where generated code finds each texel of an image. This is the only IR that knows, and it must agree with
// jit/abi/image_layout.h, which defines the terms.
#pragma once

#include "jit/abi/format.h"
#include "jit/ir/typed.h"

namespace lanewise::stages {

/// A texel's column, row and slice.
using TexelPlace = std::array<ir::UInt, 3>;

/// One level of a view, which may differ between lanes. Offsets count from the view's base.
class LevelLayout {
 public:
  LevelLayout() = default;
  /// `record` is the address of the abi::ImageDescriptor. A plane of a video format has only level 0.
  LevelLayout(ir::Value record, const abi::Format& stored, ir::UInt level, unsigned plane, ir::UInt height);

  /// Of a texel, or of the block that holds it.
  ir::UInt offsetOf(const TexelPlace& place) const;
  /// What to add to that for a sample.
  ir::UInt offsetOfSample(ir::UInt sample) const;
  /// How many columns have memory. It is less than the width only if the view has smaller texels than the code expects.
  ir::UInt columnsInMemory() const;
  /// Whether the next texel of the row lies elsewhere than right after the one in this column. It holds for decoded
  /// texels too.
  ir::Bool endsRun(ir::UInt column) const;
  /// How the loads of neighbouring lanes are likely to lie, when they sample texels of this size.
  ir::Locality localityOf(unsigned texelBytes) const;

  // For compressed formats. See jit/abi/decoded_texels.h.
  /// Of the run of blocks that holds a place, from the start of the image.
  ir::UInt runInImage(const TexelPlace& place) const;
  /// Among the decoded texels.
  ir::UInt decodedOffsetOf(const TexelPlace& place) const;

 private:
  ir::UInt field(size_t offset) const;
  /// From the start of the level.
  ir::UInt rowOffsetOf(const TexelPlace& place) const;

  ir::Value record_ = nullptr;
  const abi::Format* stored_ = nullptr;
  bool isFirst_ = false;
  ir::UInt height_;
  ir::UInt offset_;
  ir::UInt rowPitch_;
};

}  // namespace lanewise::stages
