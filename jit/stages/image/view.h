// An image view or a texel buffer as generated code sees it: the state that is known now, and the record's address.
#pragma once

#include <functional>

#include "jit/stages/image/instruction.h"
#include "jit/stages/image/layout.h"
#include "jit/stages/texel.h"

namespace lanewise::stages {

/// One mip level, which may differ between lanes.
struct Level {
  std::array<ir::UInt, 3> size;  ///< Width, height and slices.
  LevelLayout layout;
};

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

  /// The place must be inside the level in every lane, active or not.
  TexelWords read(const Level& level, const TexelPlace& place) const;
  /// The words of `count` texels, one texel after another. `fromRows` gives them by `readRuns`, and for a compressed
  /// format it runs only where their rows are decoded. Elsewhere the blocks at `placeOf(0)` and on are decoded singly.
  ir::Values readAll(const Level& level, unsigned count, const std::function<TexelPlace(unsigned)>& placeOf,
                     const std::function<ir::Values()>& fromRows) const;
  /// The words of `count` texels from each place on, with as few loads as the padding of images allows. Those past the
  /// end of a run (LevelLayout::endsRun) are arbitrary. See `readAll`.
  ir::Values readRuns(const Level& level, std::span<const TexelPlace> places, unsigned count) const;

  Texel swizzle(const Texel& texel) const;

 private:
  static abi::Format decodedForm(const abi::Format& stored);

  // For compressed formats. See jit/abi/decoded_texels.h.
  ir::Value decodedRecord() const;
  ir::UInt decodedField(ir::Type type, size_t offset) const;
  ir::Bool requestChunks(const ir::Values& chunks) const;
  ir::Values decodeSingly(const Level& level, unsigned count, const std::function<TexelPlace(unsigned)>& placeOf) const;

  ir::Builder& b;
  ir::Value record_;
  abi::ViewState state_;
  ir::Value calls_;
  unsigned plane_ = 0;
  std::array<uint8_t, 2> planeShift_{};
  abi::Format format_ = decodedForm(state_.texelFormat());
};

}  // namespace lanewise::stages
