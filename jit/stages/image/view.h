// An image view or a texel buffer as generated code sees it: the state that is known now, and the record's address.
#pragma once

#include "jit/stages/image/instruction.h"
#include "jit/stages/texel.h"

namespace lanewise::stages {

/// One mip level, which may differ between lanes.
struct Level {
  std::array<ir::UInt, 3> size;  ///< Width, height and slices.
  ir::UInt offset;
  ir::UInt rowPitch;
  bool isFirst = false;
};

/// A texel's column, row and slice.
using TexelPlace = std::array<ir::UInt, 3>;

class View {
 public:
  /// `calls` is the address of the abi::ImageCalls, which only a compressed format needs.
  View(ir::Builder& builder, ir::Value record, const abi::ViewState& state, ir::Value calls = nullptr)
      : b(builder), record_(record), state_(state), calls_(calls) {}

  const abi::ViewState& state() const { return state_; }
  const abi::Format& storedFormat() const { return state_.texelFormat(); }
  /// Of the words that `read` gives.
  const abi::Format& format() const { return format_; }

  ir::UInt field(size_t offset) const { return {b, loadField(b, ir::Type::I32, record_, offset)}; }
  ir::Memory memory(ir::Bounds bounds, bool isVolatile = false) const;
  ir::UInt levelCount() const;
  ir::Float minLod() const;
  /// One past the view's last level has texels that are safe to read. Any beyond that has none.
  Level level(ir::UInt index) const;
  Level firstLevel() const { return level({b, b.i32(0)}); }
  /// One plane of a video format, with no swizzle.
  View plane(unsigned index) const;

  /// Of a texel, or of the block that holds it. This is abi::LevelLayout::offsetOf in IR.
  ir::UInt offsetOf(const Level& level, const TexelPlace& place) const;
  /// The place must be inside the level in every lane, active or not.
  TexelWords read(const Level& level, const TexelPlace& place) const;
  /// `count` texels of an uncompressed row, with as few loads as the padding of images allows.
  std::vector<TexelWords> readRun(const Level& level, const TexelPlace& place, unsigned count) const;

  Texel swizzle(const Texel& texel) const;

 private:
  static abi::Format decodedForm(const abi::Format& stored);
  TexelWords readCompressed(ir::UInt blockOffset, ir::UInt texelInBlock) const;

  ir::Builder& b;
  ir::Value record_;
  abi::ViewState state_;
  ir::Value calls_;
  unsigned plane_ = 0;
  std::array<uint8_t, 2> planeShift_{};
  abi::Format format_ = decodedForm(state_.texelFormat());
};

}  // namespace lanewise::stages
