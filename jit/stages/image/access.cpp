#include "jit/stages/image/access.h"

namespace lanewise::stages {

using namespace ir;
using Record = abi::ImageDescriptor;

namespace {

/// An offset past the end of every image and texel buffer.
constexpr uint32_t kNowhere = abi::kMaxImageBytes;

struct Target {
  Level level;
  TexelPlace place;
  UInt offset;
  Bool inside;
};

/// The shader may declare a larger format than the view has, so the size in bytes has the last word.
Target locateInBuffer(const ImageInstruction& instruction, const View& view) {
  const unsigned bytes = view.format().bytes;
  const UInt x = instruction.whole(ImageOperand::Coordinate);
  const UInt width =
      min(view.field(offsetof(Record, texels.width)), view.field(offsetof(Record, texels.bytes)) / bytes);
  return {.offset = x * bytes, .inside = x < width};
}

void chooseLevel(const ImageInstruction& instruction, const View& view, Target& target) {
  Builder& b = instruction.b;
  const UInt lod = instruction.has(ImageOperand::Lod) ? instruction.whole(ImageOperand::Lod) : UInt(b, b.i32(0));
  target.level = view.level(lod);
  target.inside = lod.value()->isConst(0) ? Bool(b, b.boolean(true)) : lod < view.levelCount();
  if (view.state().hasMinLod) target.inside &= lod >= UInt(truncToInt(view.minLod()));
}

Target locateInImage(const ImageInstruction& instruction, const View& view) {
  Builder& b = instruction.b;
  Target target;
  chooseLevel(instruction, view, target);
  if (!view.storedFormat().isCompressed()) {
    target.level.size[0] = min(target.level.size[0], target.level.rowPitch / view.format().bytes);
  }
  target.place.fill({b, b.i32(0)});
  for (unsigned i = 0; i < std::min(instruction.op.countOf(ImageOperand::Coordinate), 3U); ++i) {
    const unsigned axis = i < instruction.axes() ? i : 2;
    const bool moves = i < instruction.op.countOf(ImageOperand::Offset);
    target.place[axis] =
        instruction.whole(ImageOperand::Coordinate, i) + (moves ? instruction.whole(ImageOperand::Offset, i) : 0);
    target.inside &= target.place[axis] < target.level.size[axis];
  }
  target.offset = view.offsetOf(target.level, target.place);
  if (instruction.has(ImageOperand::Sample)) {
    target.inside &= instruction.whole(ImageOperand::Sample) < view.field(offsetof(Record, samples));
    target.offset += instruction.whole(ImageOperand::Sample) * view.field(offsetof(Record, samplePitch));
  }
  return target;
}

/// Zeros where the target is outside.
TexelWords readWords(const ImageInstruction& instruction, const View& view, Target target) {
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

Values readTexel(const ImageInstruction& instruction, const View& view, const Target& target) {
  const TexelWords words = readWords(instruction, view, target);
  return instruction.resultsOf(view.swizzle(decodeTexel(instruction.b, view.format(), words)));
}

void writeTexel(const ImageInstruction& instruction, const View& view, const Target& target) {
  Builder& b = instruction.b;
  const Type type = valueTypeOf(view.format());
  if (bitsOf(type) != bitsOf(instruction.operand(ImageOperand::Texel)->type)) return;
  Texel texel;
  for (unsigned i = 0; i < 4; ++i) texel[i] = b.bitcast(type, instruction.operand(ImageOperand::Texel, i));
  storeTexel(b, view.format(), view.memory(Bounds::Raw, instruction.op.isVolatile), target.offset,
             encodeTexel(b, view.format(), texel), target.inside);
}

Value updateTexel(const ImageInstruction& instruction, const View& view, const Target& target) {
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

}  // namespace

Values accessTexel(const ImageInstruction& instruction, const View& view) {
  const bool isBuffer = instruction.op.dim == ImageDim::Buffer;
  if (view.storedFormat().isCompressed() && (isBuffer || instruction.op.writes())) return instruction.zeros();
  const Target target = isBuffer ? locateInBuffer(instruction, view) : locateInImage(instruction, view);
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
    default: return querySize(instruction, view);
  }
}

}  // namespace lanewise::stages
