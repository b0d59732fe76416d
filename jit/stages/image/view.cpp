#include "jit/stages/image/view.h"

#include <algorithm>

#include "jit/abi/decoded_texels.h"
#include "jit/abi/host_calls.h"
#include "jit/abi/image_calls.h"

namespace lanewise::stages {

using namespace ir;
using Record = abi::ImageDescriptor;
using abi::DecodedTexels;

namespace {

/// The C++ functions that kernels call take and give rows with a word for each lane.
constexpr uint32_t kRowBytes = kMaxWidth * 4;

}  // namespace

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
  const UInt slices = field(offsetof(Record, slices));
  const auto side = [&](size_t member, unsigned axis) {
    return (field(member) + planeShift_[axis]) >> planeShift_[axis];
  };
  const std::array size{shrink(side(offsetof(Record, texels.width), 0)), shrink(side(offsetof(Record, height), 1)),
                        state_.is3D ? shrink(slices) : slices};
  return {size, {record_, storedFormat(), index, plane_, size[1]}};
}

View View::plane(unsigned index) const {
  const abi::Format& format = abi::formatOf(index == 0 ? format_.lumaFormat : format_.chromaFormat);
  View plane(b, record_, {.format = format.index, .singleLevel = true});
  plane.plane_ = index;
  if (index != 0) plane.planeShift_ = format_.chromaShift;
  return plane;
}

TexelWords View::read(const Level& level, const TexelPlace& place) const {
  const Values loaded =
      readAll(level, 1, [&](unsigned) { return place; }, [&] { return readRuns(level, {&place, 1}, 1); });
  TexelWords words{};
  std::ranges::copy(loaded, words.begin());
  return words;
}

Values View::readAll(const Level& level, unsigned count, const std::function<TexelPlace(unsigned)>& placeOf,
                     const std::function<Values()>& fromRows) const {
  if (!storedFormat().isCompressed()) return fromRows();
  const Memory validBits{decodedRecord(), b.i32(sizeof(DecodedTexels::valid)), {Space::Global}};
  Values chunks;
  UInt valid(b, b.i32(1));
  for (unsigned i = 0; i < count; ++i) {
    const UInt chunk = level.layout.runInImage(placeOf(i)) >> field(offsetof(Record, chunkShift));
    if (std::ranges::count(chunks, chunk.value()) != 0) continue;
    chunks.push_back(chunk);
    valid = valid & UInt(b, b.load(Type::I32, validBits, chunk >> 3 & (sizeof(DecodedTexels::valid) - 4))) >> chunk;
  }
  // Inactive lanes load too, which is harmless only if there are addresses for the texels.
  const Bool misses = any(valid == 0) | (decodedField(Type::I64, offsetof(DecodedTexels, texels)) == 0);
  Inst* scope = b.beginScope(std::vector(count * wordsIn(format_), Type::I32));
  b.ifThen(misses,
           [&] { b.ifThen(!requestChunks(chunks), [&] { b.exit(scope, decodeSingly(level, count, placeOf)); }); });
  // Another thread may have just decoded the texels, and a CPU may load them before it has loaded their bits.
  b.emit(Op::Fence, Type::Void, {}, Access{.order = Order::Acquire, .scope = SyncScope::Device}.encode());
  b.exit(scope, fromRows());
  return b.end();
}

Values View::readRuns(const Level& level, std::span<const TexelPlace> places, unsigned count) const {
  const unsigned bytes = format_.bytes;
  const bool isDecoded = storedFormat().isCompressed();
  // All offsets come before the first load, where a strip ends (jit/passes/strips.h).
  std::vector<UInt> offsets;
  for (const TexelPlace& place : places) {
    offsets.push_back(isDecoded ? level.layout.decodedOffsetOf(place) : level.layout.offsetOf(place));
  }
  Memory texels = memory(Bounds::Trusted);
  if (isDecoded) texels.base = decodedField(Type::I64, offsetof(DecodedTexels, texels));
  texels.access.locality = level.layout.localityOf(bytes);
  Values runs;
  for (const UInt& offset : offsets) {
    for (unsigned i = 0; i < count * wordsIn(format_); ++i) {
      const unsigned word = i % wordsIn(format_);
      const unsigned start = i / wordsIn(format_) * bytes + word * 4;
      const unsigned kept = std::min(bytes - word * 4, 4U);
      const unsigned skipped = start % 4 + kept <= 4 ? start % 4 : 0;  // Short texels share a load.
      const UInt loaded(b, b.load(Type::I32, texels, offset + (start - skipped)));
      runs.push_back((loaded >> skipped * 8) & onesOf(Type::I32) >> (32 - kept * 8));
    }
  }
  return runs;
}

Value View::decodedRecord() const { return loadField(b, Type::I64, record_, offsetof(Record, decoded)); }

// It is Global for the reason that `memory` gives.
UInt View::decodedField(Type type, size_t offset) const {
  return {b, b.load(type, {decodedRecord(), nullptr, {Space::Global, Bounds::Trusted}}, b.i32(offset))};
}

Bool View::requestChunks(const Values& chunks) const {
  const Memory rows{b.scratch(chunks.size() * kRowBytes), nullptr, kOwnedMemory};
  for (size_t i = 0; i < chunks.size(); ++i) b.store(rows, laneIndex(b) * 4 + i * kRowBytes, chunks[i]);
  Value granted = b.emit(Op::Call, Type::I64,
                         {decodedField(Type::I64, offsetof(DecodedTexels, request)), decodedRecord(), rows.base,
                          b.i64(chunks.size()), ballot(active(b))},
                         abi::kRareCall);
  return UInt(b, granted) != 0;
}

/// The rows of the exchange are those of `decodeLanes`.
Values View::decodeSingly(const Level& level, unsigned count,
                          const std::function<TexelPlace(unsigned)>& placeOf) const {
  const Memory exchange{b.scratch(count * 2 * kRowBytes), nullptr, kOwnedMemory};
  const auto slot = [&](unsigned texel, unsigned word) { return laneIndex(b) * 4 + (texel * 2 + word) * kRowBytes; };
  for (unsigned i = 0; i < count; ++i) {
    const TexelPlace place = placeOf(i);
    b.store(exchange, slot(i, 0), level.layout.offsetOf(place));
    b.store(exchange, slot(i, 1), place[1] % 4 * 4 + place[0] % 4);
  }
  b.emit(Op::Call, Type::I64,
         {loadField(b, Type::I64, calls_, offsetof(abi::ImageCalls, decodeBlocks)), b.i64(state_.format),
          memory(Bounds::Raw).base, exchange.base, b.i64(count), ballot(active(b))});
  Values words;
  for (unsigned i = 0; i < count; ++i) {
    for (unsigned word = 0; word < wordsIn(format_); ++word)
      words.push_back(b.load(Type::I32, exchange, slot(i, word)));
  }
  return words;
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
