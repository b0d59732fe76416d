#include "jit/frontend/interface/slots.h"

#include "jit/abi/align.h"
#include "jit/frontend/interface/built_ins.h"
#include "jit/frontend/interface/mesh.h"
#include "jit/frontend/module/size_limits.h"
#include "jit/ir/varyings.h"

namespace lanewise::frontend {
namespace {

using ir::Op;
using ir::Type;
using ir::UInt;
using ir::Value;
using spv::Decoration;

constexpr uint32_t kSlotsPerLocation = 4;
static_assert(kMaxLocations * kSlotsPerLocation == ir::kSlotCount);

uint32_t wordsOf(const Slot& slot) { return bitsOf(slot.type) == 64 ? 2 : 1; }

class SlotAssigner {
 public:
  SlotAssigner(Context& context, const Instruction& declaration, const DataType& type)
      : context_(context),
        firstSlot_(isPerPatch(context.module, declaration.result, type) ||
                           isPerPrimitive(context, declaration.result, type)
                       ? ir::kFirstPatchSlot
                       : 0),
        mayCapture_(context.shader.usesFeedback && declaration.as<spv::StorageClass>(0) == spv::StorageClass::Output) {
    checkLimit(std::max(type.nodes, type.leaves), 16 * kMaxLocations, "the number of parts in an input or output");
    slots_.resize(type.leaves);
    assign(type, 0, qualify({}, declaration.result, 0));
  }
  Slots take() { return std::move(slots_); }

 private:
  /// What decorations say about all that lies within their target.
  struct Qualifiers {
    Slot slot;
    uint32_t component = 0;
    bool isCaptured = false;
    uint32_t buffer = 0;
    uint32_t stride = 0;
    uint32_t stream = 0;
  };

  /// A captured target's Offset counts from `start`.
  Qualifiers qualify(Qualifiers qualifiers, Decorated target, uint32_t start) {
    const auto decoration = [&](Decoration which) { return context_.module.decoration(target, which); };
    ir::InputSlot& place = qualifiers.slot.place;
    if (const auto location = decoration(Decoration::Location)) location_ = *location;
    if (decoration(Decoration::Index).value_or(0) != 0) location_ += ir::kSecondSourceSlot / kSlotsPerLocation;
    if (const auto component = decoration(Decoration::Component)) qualifiers.component = *component % kSlotsPerLocation;
    if (const auto builtIn = decoration(Decoration::BuiltIn)) {
      qualifiers.slot.builtIn = static_cast<spv::BuiltIn>(*builtIn & INT32_MAX);
    }
    if (mayCapture_) {
      qualifiers.buffer = decoration(Decoration::XfbBuffer).value_or(qualifiers.buffer);
      qualifiers.stride = decoration(Decoration::XfbStride).value_or(qualifiers.stride);
      qualifiers.stream = decoration(Decoration::Stream).value_or(qualifiers.stream);
      if (const auto offset = decoration(Decoration::Offset)) {
        qualifiers.isCaptured = true;
        offset_ = start + *offset;
      }
    }
    if (context_.shader.stage != ir::Stage::Fragment) return qualifiers;
    if (decoration(Decoration::NoPerspective)) place.interpolation = ir::Interpolation::NoPerspective;
    if (decoration(Decoration::Flat)) place.interpolation = ir::Interpolation::Flat;
    if (decoration(Decoration::Centroid)) place.position = ir::Position::Centroid;
    if (decoration(Decoration::Sample)) place.position = ir::Position::Sample;
    return qualifiers;
  }

  void alignOffset(uint32_t alignment) { offset_ = abi::roundUp(offset_, alignment); }

  void assign(const DataType& type, uint64_t leaf, const Qualifiers& qualifiers) {
    if (type.kind == DataType::Scalar || type.kind == DataType::Vector) return assignVector(type, leaf, qualifiers);
    if (type.isPhysicalPointer()) return assignAddress(leaf, qualifiers);
    require(type.parts.empty(), "an input or output cannot have this type");
    for (uint32_t i = 0; i < type.length; ++i) assign(*type.element, leaf, qualifiers);
    if (type.kind != DataType::Struct) return;

    // Each block of an array is captured in a buffer of its own.
    const bool isBlock = context_.module.has(type.id, Decoration::Block);
    if (isBlock && blocks_ == 0) blockOffset_ = offset_;
    if (isBlock) offset_ = blockOffset_;
    alignOffset(type.alignment);
    const uint32_t start = offset_;
    for (uint32_t i = 0; i < type.members.size(); ++i) {
      assign(*type.members[i].type, leaf + type.members[i].firstLeaf,
             qualify(qualifiers, {type.id, i}, isBlock ? 0 : start));
    }
    alignOffset(type.alignment);
    if (isBlock) ++blocks_;
  }

  /// A pointer travels as one 64-bit address. Its other parts have no type, take no words, and read as zero.
  void assignAddress(uint64_t leaf, const Qualifiers& qualifiers) {
    assignVector({.kind = DataType::Scalar, .component = Type::I64, .scalars = 1}, leaf + kPointerBase, qualifiers);
    for (const uint64_t part : {kPointerSize, kPointerOffset}) slots_[leaf + part].emplace_back();
  }

  void assignVector(const DataType& type, uint64_t leaf, const Qualifiers& qualifiers) {
    Slot slot = qualifiers.slot;
    slot.type = type.component;
    slot.isSigned = type.isSigned;
    const bool isInterpolated = slot.type == Type::F16 || slot.type == Type::F32;
    if (!isInterpolated && context_.shader.stage == ir::Stage::Fragment) {
      slot.place.interpolation = ir::Interpolation::Flat;
    }

    uint64_t next = location_ * kSlotsPerLocation + qualifiers.component;
    for (uint64_t i = 0; i < type.scalars; ++i) {
      slot.place.slot = slot.builtIn ? slots_[leaf].size() : firstSlot_ + next;
      slots_[leaf].push_back(slot);
      if (qualifiers.isCaptured) capture(slot, qualifiers);
      next += wordsOf(slot);
    }
    if (slot.builtIn) return;
    require(slot.type != Type::Bool, "only a built-in input or output can be a bool");
    location_ = (next + kSlotsPerLocation - 1) / kSlotsPerLocation;
    checkLimit(location_, kMaxLocations, "the number of locations");
  }

  void capture(const Slot& slot, const Qualifiers& qualifiers) {
    const uint64_t buffer = uint64_t{qualifiers.buffer} + blocks_;
    checkLimit(buffer + 1, ir::kMaxFeedbackBuffers, "the number of transform feedback buffers");
    checkLimit(uint64_t{qualifiers.stream} + 1, ir::kMaxStreams, "the number of streams");
    ir::Capture& capture = context_.shader.captures[buffer];
    capture.stream = qualifiers.stream;
    capture.stride = std::max(capture.stride, qualifiers.stride);
    alignOffset(4 * wordsOf(slot));
    for (uint32_t step = 0; step < wordsOf(slot); ++step, offset_ += 4) {
      capture.words.push_back({varyingOf(slot) + step, offset_});
    }
  }

  Context& context_;
  uint32_t firstSlot_;
  bool mayCapture_;
  Slots slots_;
  uint64_t location_ = 0;
  uint32_t offset_ = 0;  ///< In a captured vertex.
  uint32_t blockOffset_ = 0;
  uint32_t blocks_ = 0;
};

}  // namespace

Slots assignSlots(Context& context, const Instruction& declaration, const DataType& type) {
  return SlotAssigner(context, declaration, type).take();
}

bool isPerPatch(const Module& module, Id variable, const DataType& type) {
  // Compilers differ in which built-ins they decorate Patch.
  if (const auto builtIn = module.decoration(variable, Decoration::BuiltIn)) {
    return *builtIn == static_cast<uint32_t>(spv::BuiltIn::TessLevelOuter) ||
           *builtIn == static_cast<uint32_t>(spv::BuiltIn::TessLevelInner);
  }
  return module.has(variable, Decoration::Patch) || module.has({type.innermost().id, 0}, Decoration::Patch);
}

uint32_t varyingOf(const Slot& slot) {
  return slot.builtIn ? varyingOfBuiltIn(*slot.builtIn, slot.place.slot) : slot.place.slot;
}

ir::Values toWords(ir::Builder& b, const Slot& slot, Value value) {
  if (slot.type == Type::Void) return {};
  if (slot.type == Type::Bool) return {toStored(b, value)};
  if (wordsOf(slot) == 1) {
    return {isFloat(slot.type) ? b.emit(Op::FConvert, Type::F32, {value}) : b.resize(Type::I32, value, slot.isSigned)};
  }
  const UInt bits(b, b.bitcast(Type::I64, value));
  return {bits.resize(Type::I32), (bits >> 32).resize(Type::I32)};
}

Value fromWords(ir::Builder& b, const Slot& slot, const std::function<Value(uint32_t, Type)>& word) {
  if (slot.type == Type::Void) return b.i32(0);
  if (slot.type == Type::Bool) return fromStored(b, slot.type, word(0, Type::I32));
  if (wordsOf(slot) == 1) {
    return isFloat(slot.type) ? b.emit(Op::FConvert, slot.type, {word(0, Type::F32)})
                              : b.resize(slot.type, word(0, Type::I32));
  }
  const UInt low(b, word(0, Type::I32));
  return b.bitcast(slot.type, joinWords(low, UInt(b, word(1, Type::I32))));
}

Value readIndexed(std::span<const Slot> slots, UInt index, const std::function<Value(const Slot&)>& read) {
  require(!slots.empty(), "only a buffer can hold a runtime array");
  if (index.value()->isConst()) return read(slots[std::min<uint64_t>(index.value()->imm, slots.size() - 1)]);
  Value value = read(slots.back());
  for (size_t i = 0; i + 1 < slots.size(); ++i) value = index.builder().select(index == i, read(slots[i]), value);
  return value;
}

}  // namespace lanewise::frontend
