#include "jit/stages/image/access.h"

namespace lanewise::stages {

using namespace ir;
using Record = abi::ImageDescriptor;

namespace {

/// An offset past the end of every image and texel buffer.
constexpr uint32_t kNowhere = abi::kMaxImageBytes;

constexpr uint32_t kR64Uint = 110;  ///< A VkFormat.

struct AccessedTexel {
  Level level;
  TexelPlace place;
  UInt offset;
  Bool inside;
};

/// A record may be rewritten after the code for its format was chosen, so the size in bytes has the last word.
AccessedTexel locateInBuffer(const ImageInstruction& instruction, const View& view) {
  const unsigned bytes = view.format().bytes;
  const UInt x = instruction.whole(ImageOperand::Coordinate);
  const UInt width =
      min(view.field(offsetof(Record, texels.width)), view.field(offsetof(Record, texels.bytes)) / bytes);
  return {.offset = x * bytes, .inside = x < width};
}

void chooseLevel(const ImageInstruction& instruction, const View& view, AccessedTexel& target) {
  Builder& b = instruction.b;
  const UInt lod = instruction.has(ImageOperand::Lod) ? instruction.whole(ImageOperand::Lod) : UInt(b, b.i32(0));
  target.level = view.level(lod);
  target.inside = lod.value()->isConst(0) ? Bool(b, b.boolean(true)) : lod < view.levelCount();
  if (view.state().hasMinLod) target.inside &= lod >= UInt(truncToInt(view.minLod()));
}

AccessedTexel locateInImage(const ImageInstruction& instruction, const View& view) {
  Builder& b = instruction.b;
  AccessedTexel target;
  chooseLevel(instruction, view, target);
  if (!view.storedFormat().isCompressed()) {
    target.level.size[0] = min(target.level.size[0], target.level.layout.columnsInMemory());
  }
  target.place.fill({b, b.i32(0)});
  for (unsigned i = 0; i < std::min(instruction.op.countOf(ImageOperand::Coordinate), 3U); ++i) {
    const unsigned axis = i < instruction.axes() ? i : 2;
    const bool moves = i < instruction.op.countOf(ImageOperand::Offset);
    target.place[axis] =
        instruction.whole(ImageOperand::Coordinate, i) + (moves ? instruction.whole(ImageOperand::Offset, i) : 0);
    target.inside &= target.place[axis] < target.level.size[axis];
  }
  target.offset = target.level.layout.offsetOf(target.place);
  if (instruction.has(ImageOperand::Sample)) {
    target.inside &= instruction.whole(ImageOperand::Sample) < view.field(offsetof(Record, samples));
    target.offset += target.level.layout.offsetOfSample(instruction.whole(ImageOperand::Sample));
  }
  return target;
}

/// Zeros where the target is outside.
TexelWords readWords(const ImageInstruction& instruction, const View& view, AccessedTexel target) {
  Builder& b = instruction.b;
  if (!view.storedFormat().isCompressed()) {
    const Memory memory = view.memory(Bounds::Checked, instruction.op.isVolatile);
    return loadTexel(b, view.format(), memory, select(target.inside, target.offset, kNowhere));
  }
  for (UInt& coordinate : target.place) coordinate = select(target.inside, coordinate, 0);
  TexelWords words = view.read(target.level, target.place);
  for (unsigned i = 0; i < wordsIn(view.format()); ++i) words[i] = select(target.inside, UInt(b, words[i]), 0);
  return words;
}

Values readTexel(const ImageInstruction& instruction, const View& view, const AccessedTexel& target) {
  const TexelWords words = readWords(instruction, view, target);
  return instruction.resultsOf(view.swizzle(decodeTexel(instruction.b, view.format(), words)));
}

void writeTexel(const ImageInstruction& instruction, const View& view, const AccessedTexel& target) {
  Builder& b = instruction.b;
  // No conversion leads from a 64-bit integer to other texels of its size. They get its bits, as from an atomic.
  const unsigned bits = bitsOf(instruction.operand(ImageOperand::Texel)->type);
  const abi::Format& format = bits == 64 && view.format().bytes == 8 ? abi::formatOf(kR64Uint) : view.format();
  const Type type = valueTypeOf(format);
  if (bitsOf(type) != bits) return;
  Texel texel;
  for (unsigned i = 0; i < 4; ++i) texel[i] = b.bitcast(type, instruction.operand(ImageOperand::Texel, i));
  storeTexel(b, format, view.memory(Bounds::Raw, instruction.op.isVolatile), target.offset,
             encodeTexel(b, format, texel), target.inside);
}

Value updateTexel(const ImageInstruction& instruction, const View& view, const AccessedTexel& target) {
  Builder& b = instruction.b;
  Value value = instruction.operand(ImageOperand::Texel);
  Value zero = b.constant(value->type, 0);
  if (bytesOf(value->type) != view.format().bytes) return zero;
  const bool compares = instruction.op.countOf(ImageOperand::Texel) > 1;
  Value old = b.atomic(instruction.op.atomic, view.memory(Bounds::Raw, true), target.offset, value,
                       compares ? instruction.operand(ImageOperand::Texel, 1) : nullptr, target.inside);
  return b.select(target.inside, old, zero);
}

Values querySize(const ImageInstruction& instruction, const View& view) {
  const auto shrink = [&](UInt size) {
    // The null descriptor has a size of zero at every level.
    return instruction.has(ImageOperand::Lod) ? max(size >> instruction.whole(ImageOperand::Lod), min(size, 1)) : size;
  };
  constexpr size_t kSizes[] = {offsetof(Record, texels.width), offsetof(Record, height), offsetof(Record, slices)};
  Values size;
  for (unsigned axis = 0; axis < instruction.axes(); ++axis) size.push_back(shrink(view.field(kSizes[axis])));
  if (instruction.op.arrayed) {
    size.push_back(view.field(offsetof(Record, slices)) / (instruction.op.dim == ImageDim::Cube ? kCubeFaces : 1));
  }
  return size;
}

Value queryFormat(Builder& b, Value record) {
  std::vector<uint32_t> numbers;
  for (const abi::Format& format : abi::allFormats()) numbers.push_back(format.number);
  const Memory table = b.data({reinterpret_cast<const uint8_t*>(numbers.data()), numbers.size() * sizeof(uint32_t)});
  return b.load(Type::I32, table, formatIndexAt(b, record) * sizeof(uint32_t));
}

/// Every view that is written has a base, and every sampler an anisotropy of at least 1.
Value queryWritten(const ImageInstruction& instruction) {
  Builder& b = instruction.b;
  const UInt field(
      b, instruction.has(ImageOperand::Sampler)
             ? loadField(b, Type::I32, instruction.operand(ImageOperand::Sampler),
                         offsetof(abi::SamplerDescriptor, maxAnisotropy))
             : loadField(b, Type::I64, instruction.operand(ImageOperand::Image), offsetof(Record, texels.base)));
  return b.select(field == 0, b.i32(0), b.i32(1));
}

}  // namespace

UInt formatIndexAt(Builder& b, Value record) {
  return UInt(b, loadField(b, Type::I32, record, offsetof(Record, texels.state.format))) & 0xFF;
}

Values accessTexel(const ImageInstruction& instruction, const View& view) {
  const bool isBuffer = instruction.op.dim == ImageDim::Buffer;
  if (view.storedFormat().isCompressed() && (isBuffer || instruction.op.writes())) return instruction.zeros();
  const AccessedTexel target = isBuffer ? locateInBuffer(instruction, view) : locateInImage(instruction, view);
  switch (instruction.op.action) {
    case ImageAction::Write: writeTexel(instruction, view, target); return {};
    case ImageAction::Atomic: return {updateTexel(instruction, view, target)};
    default: return readTexel(instruction, view, target);
  }
}

Values queryImage(const ImageInstruction& instruction) {
  const View view(instruction.b, instruction.operand(ImageOperand::Image), {});
  switch (instruction.op.action) {
    case ImageAction::QueryLevels: return {view.field(offsetof(Record, levelCount))};
    case ImageAction::QuerySamples: return {view.field(offsetof(Record, samples))};
    case ImageAction::QueryFormat: return {queryFormat(instruction.b, instruction.operand(ImageOperand::Image))};
    case ImageAction::QueryWritten: return {queryWritten(instruction)};
    default: return querySize(instruction, view);
  }
}

}  // namespace lanewise::stages
