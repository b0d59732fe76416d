#include "jit/stages/image/layout.h"

#include "jit/abi/decoded_texels.h"
#include "jit/abi/image_descriptor.h"
#include "jit/stages/image/instruction.h"

namespace lanewise::stages {

using namespace ir;
using Record = abi::ImageDescriptor;

LevelLayout::LevelLayout(Value record, const abi::Format& stored, UInt level, unsigned plane, UInt height)
    : record_(record), stored_(&stored), isFirst_(level.value()->isConst(0)), height_(height) {
  Builder& b = level.builder();
  const auto entry = [&](size_t table) {
    const Memory entries{UInt(b, record) + table, b.i32(sizeof(abi::ViewLayout::LevelTable)), {Space::Constant}};
    return isFirst_ ? field(table + plane * sizeof(uint32_t))
                    : UInt(b, b.load(Type::I32, entries, level * sizeof(uint32_t)));
  };
  offset_ = isFirst_ && plane == 0 ? level : entry(offsetof(Record, layout.offsets));
  rowPitch_ = entry(offsetof(Record, layout.rowPitches));
}

UInt LevelLayout::field(size_t offset) const {
  Builder& b = height_.builder();
  return {b, loadField(b, Type::I32, record_, offset)};
}

UInt LevelLayout::rowOffsetOf(const TexelPlace& place) const {
  const uint32_t side = stored_->blockSide();
  return (place[1] / side + place[2] * ((height_ + (side - 1)) / side)) * rowPitch_;
}

UInt LevelLayout::offsetOf(const TexelPlace& place) const {
  return rowOffsetOf(place) + (offset_ + place[0] / stored_->blockSide() * stored_->bytes);
}

UInt LevelLayout::offsetOfSample(UInt sample) const { return sample * field(offsetof(Record, layout.samplePitch)); }

UInt LevelLayout::columnsInMemory() const { return rowPitch_ / stored_->bytes; }

Bool LevelLayout::endsRun(UInt /*column*/) const {
  Builder& b = height_.builder();
  return {b, b.boolean(false)};
}

// Mipmaps are for surfaces that are seen at an angle. Without them, a picture is mostly drawn upright.
Locality LevelLayout::localityOf(unsigned texelBytes) const {
  if (!isFirst_) return Locality::Sweep;
  return texelBytes % 4 == 0 ? Locality::Rows : Locality::Unknown;
}

UInt LevelLayout::runInImage(const TexelPlace& place) const {
  return rowOffsetOf(place) + (offset_ + field(offsetof(Record, start)));
}

// The texels of earlier slices and of earlier rows come first, and the copies of all earlier rows of blocks.
UInt LevelLayout::decodedOffsetOf(const TexelPlace& place) const {
  Builder& b = height_.builder();
  const UInt slice = runInImage({place[0], {b, b.i32(0)}, place[2]}) * (abi::bandScale(*stored_) - 1);
  const UInt rows = place[1] * (rowPitch_ * abi::decodedRowScale(*stored_));
  return rows + runInImage(place) + (slice + place[0] * abi::formatOf(stored_->decodedFormat).bytes);
}

}  // namespace lanewise::stages
