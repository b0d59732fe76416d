#include "jit/stages/image/view.h"

#include "jit/abi/image_calls.h"

namespace lanewise::stages {

using namespace ir;
using Record = abi::ImageDescriptor;

abi::Format View::decodedForm(const abi::Format& stored) {
  if (!stored.isCompressed()) return stored;
  abi::Format decoded = abi::formatOf(stored.decodedFormat);
  decoded.channels = stored.channels;
  return decoded;
}

// Even texels that never change are Global. Constant loads may be moved to where the shader would not have run them,
// and there a partially bound descriptor may point to memory that is gone.
Memory View::memory(Bounds bounds, bool isVolatile) const {
  Value size = bounds == Bounds::Checked ? field(offsetof(Record, texels.bytes)).value() : nullptr;
  return {loadField(b, Type::I64, record_, offsetof(Record, texels.base)), size, {Space::Global, bounds, isVolatile}};
}

UInt View::levelCount() const { return state_.singleLevel ? UInt(b, b.i32(1)) : field(offsetof(Record, levelCount)); }
Float View::minLod() const { return asFloat(field(offsetof(Record, minLod))); }

Level View::level(UInt index) const {
  index = state_.singleLevel ? UInt(b, b.i32(0)) : min(index, abi::kMaxImageLevels);
  const bool isFirst = index.value()->isConst(0);
  const auto shrink = [&](UInt size) { return isFirst ? size : max(size >> index, 1); };
  const auto entry = [&](size_t table) {
    const Memory entries{UInt(b, record_) + table, b.i32(sizeof(Record::LevelTable)), {Space::Constant}};
    return isFirst ? field(table + plane_ * sizeof(uint32_t))
                   : UInt(b, b.load(Type::I32, entries, index * sizeof(uint32_t)));
  };
  const UInt slices = field(offsetof(Record, slices));
  const auto side = [&](size_t member, unsigned axis) {
    return (field(member) + planeShift_[axis]) >> planeShift_[axis];
  };
  return {.size = {shrink(side(offsetof(Record, texels.width), 0)), shrink(side(offsetof(Record, height), 1)),
                   state_.is3D ? shrink(slices) : slices},
          .offset = isFirst && plane_ == 0 ? index : entry(offsetof(Record, offsets)),
          .rowPitch = entry(offsetof(Record, rowPitches)),
          .isFirst = isFirst};
}

View View::plane(unsigned index) const {
  const abi::Format& format = abi::formatOf(index == 0 ? format_.lumaFormat : format_.chromaFormat);
  View plane(b, record_, {.format = format.index, .singleLevel = true});
  plane.plane_ = index;
  if (index != 0) plane.planeShift_ = format_.chromaShift;
  return plane;
}

UInt View::offsetOf(const Level& level, const TexelPlace& place) const {
  const uint32_t side = storedFormat().blockSide();
  const UInt row = place[1] / side + place[2] * ((level.size[1] + (side - 1)) / side);
  return row * level.rowPitch + (level.offset + place[0] / side * storedFormat().bytes);
}

TexelWords View::read(const Level& level, const TexelPlace& place) const {
  if (storedFormat().isCompressed()) return readCompressed(offsetOf(level, place), place[1] % 4 * 4 + place[0] % 4);
  return readRun(level, place, 1).front();
}

std::vector<TexelWords> View::readRun(const Level& level, const TexelPlace& place, unsigned count) const {
  const UInt offset = offsetOf(level, place);
  const unsigned bytes = format_.bytes;
  Memory texels = memory(Bounds::Trusted);
  // Mipmaps are for surfaces that are seen at an angle. Without them, a picture is mostly drawn upright.
  if (!level.isFirst) texels.access.locality = Locality::Sweep;
  if (level.isFirst && bytes % 4 == 0) texels.access.locality = Locality::Rows;
  std::vector<TexelWords> run(count);
  for (unsigned i = 0; i < count; ++i) {
    for (unsigned word = 0; word < wordsIn(format_); ++word) {
      const unsigned start = i * bytes + word * 4;
      const unsigned kept = std::min(bytes - word * 4, 4U);
      const unsigned skipped = start % 4 + kept <= 4 ? start % 4 : 0;  // Short texels share a load.
      const UInt loaded(b, b.load(Type::I32, texels, offset + (start - skipped)));
      run[i][word] = (loaded >> skipped * 8) & onesOf(Type::I32) >> (32 - kept * 8);
    }
  }
  return run;
}

/// The two rows of the exchange are those of `decodeLanes`.
TexelWords View::readCompressed(UInt blockOffset, UInt texelInBlock) const {
  constexpr uint32_t kRowBytes = kMaxWidth * 4;
  const Memory exchange{b.scratch(2 * kRowBytes), nullptr, kOwnedMemory};
  const UInt lane = laneIndex(b) * 4;
  b.store(exchange, lane, blockOffset);
  b.store(exchange, lane + kRowBytes, texelInBlock);
  b.emit(Op::Call, Type::I64,
         {loadField(b, Type::I64, calls_, offsetof(abi::ImageCalls, decodeBlocks)), b.i64(state_.format),
          memory(Bounds::Raw).base, exchange.base, ballot(active(b))});
  return {b.load(Type::I32, exchange, lane), b.load(Type::I32, exchange, lane + kRowBytes)};
}

Texel View::swizzle(const Texel& texel) const {
  const Type type = texel[0]->type;
  Texel swizzled = texel;
  for (unsigned i = 0; i < 4; ++i) {
    const abi::Swizzle choice = state_.swizzle[i];
    if (choice == abi::Swizzle::Zero) swizzled[i] = b.constant(type, 0);
    if (choice == abi::Swizzle::One) swizzled[i] = isFloat(type) ? b.real(type, 1) : b.constant(type, 1);
    if (choice >= abi::Swizzle::R) swizzled[i] = texel[(unsigned(choice) - unsigned(abi::Swizzle::R)) % 4];
  }
  return swizzled;
}

}  // namespace lanewise::stages
