#include "frontend/interface.h"

#include "frontend/built_ins.h"
#include "frontend/globals.h"
#include "frontend/size_limits.h"

namespace lanewise::frontend {
namespace {

using ir::Op;
using ir::Type;
using ir::UInt;
using ir::Value;
using spv::Decoration;

constexpr uint32_t kSlotsPerLocation = 4;

/// Assigns slots by the rules of Vulkan's "Location and Component Assignment".
class SlotAssigner {
 public:
  SlotAssigner(Context& context, Id variable, const DataType& type) : context_(context) {
    checkLimit(std::max(type.nodes, type.leaves), 16 * kMaxLocations, "the number of parts in an input or output");
    slots_.resize(type.leaves);
    assign(type, 0, qualify({}, variable));
  }
  Slots take() { return std::move(slots_); }

 private:
  /// What decorations say about all that lies within their target.
  struct Qualifiers {
    Slot slot;
    uint32_t component = 0;
  };

  Qualifiers qualify(Qualifiers qualifiers, Decorated target) {
    const auto decoration = [&](Decoration which) { return context_.module.decoration(target, which); };
    ir::InputSlot& place = qualifiers.slot.place;
    if (const auto location = decoration(Decoration::Location)) location_ = *location;
    if (decoration(Decoration::Index).value_or(0) != 0) location_ += ir::kSecondSourceSlot / kSlotsPerLocation;
    if (const auto component = decoration(Decoration::Component)) qualifiers.component = *component % kSlotsPerLocation;
    if (const auto builtIn = decoration(Decoration::BuiltIn)) {
      qualifiers.slot.builtIn = static_cast<spv::BuiltIn>(*builtIn & INT32_MAX);
    }
    if (context_.shader.stage != ir::Stage::Fragment) return qualifiers;
    if (decoration(Decoration::NoPerspective)) place.interpolation = ir::Interpolation::NoPerspective;
    if (decoration(Decoration::Flat)) place.interpolation = ir::Interpolation::Flat;
    if (decoration(Decoration::Centroid)) place.position = ir::Position::Centroid;
    if (decoration(Decoration::Sample)) place.position = ir::Position::Sample;
    return qualifiers;
  }

  void assign(const DataType& type, uint64_t leaf, const Qualifiers& qualifiers) {
    if (type.kind == DataType::Scalar || type.kind == DataType::Vector) return assignVector(type, leaf, qualifiers);
    require(type.parts.empty(), "an input or output cannot have this type");
    for (uint32_t i = 0; i < type.length; ++i) assign(*type.element, leaf, qualifiers);
    for (uint32_t i = 0; i < type.members.size(); ++i) {
      assign(*type.members[i].type, leaf + type.members[i].firstLeaf, qualify(qualifiers, {type.id, i}));
    }
  }

  void assignVector(const DataType& type, uint64_t leaf, const Qualifiers& qualifiers) {
    Slot slot = qualifiers.slot;
    slot.type = type.component;
    slot.isSigned = type.isSigned;
    const bool isInterpolated = slot.type == Type::F16 || slot.type == Type::F32;
    if (!isInterpolated && context_.shader.stage == ir::Stage::Fragment)
      slot.place.interpolation = ir::Interpolation::Flat;

    uint64_t next = location_ * kSlotsPerLocation + qualifiers.component;
    for (uint64_t i = 0; i < type.scalars; ++i) {
      slot.place.slot = slot.builtIn ? slots_[leaf].size() : next;
      slots_[leaf].push_back(slot);
      next += bitsOf(slot.type) == 64 ? 2 : 1;
    }
    if (slot.builtIn) return;
    require(slot.type != Type::Bool, "only a built-in input or output can be a bool");
    location_ = (next + kSlotsPerLocation - 1) / kSlotsPerLocation;
    checkLimit(location_, kMaxLocations, "the number of locations");
  }

  Context& context_;
  Slots slots_;
  uint64_t location_ = 0;
};

class InputVariable : public Variable {
 public:
  InputVariable(Context& context, Slots slots) : context_(context), slots_(std::move(slots)) {}

  Value read(uint64_t leaf, UInt index) override { return readAt(leaf, index, std::nullopt, {}); }
  void write(uint64_t, UInt, Value) override { malformed("it writes to an input"); }

  Value readAt(uint64_t leaf, UInt index, std::optional<ir::Position> position, const ir::Values& operands) {
    const std::vector<Slot>& slots = slots_.at(leaf);
    if (index.value()->isConst()) {
      return readSlot(slots.at(std::min<uint64_t>(index.value()->imm, slots.size() - 1)), position, operands);
    }
    Value value = readSlot(slots.at(slots.size() - 1), position, operands);
    for (size_t i = 0; i + 1 < slots.size(); ++i) {
      value = context_.b.select(index == i, readSlot(slots[i], position, operands), value);
    }
    return value;
  }

 private:
  Value readSlot(const Slot& slot, std::optional<ir::Position> position, const ir::Values& operands) {
    if (slot.builtIn) return readBuiltIn(context_, *slot.builtIn, slot.place.slot);
    require(context_.shader.stage != ir::Stage::Compute, "a compute shader has no inputs but built-ins");
    ir::Builder& b = context_.b;
    ir::InputSlot place = slot.place;
    const bool isMoved = position && place.interpolation != ir::Interpolation::Flat;
    if (isMoved) place.position = *position;
    const auto input = [&](Type type) {
      return b.emit(Op::Input, type, isMoved ? operands : ir::Values{}, toImm(place));
    };

    if (bitsOf(slot.type) < 64) {
      return isFloat(slot.type) ? b.emit(Op::FConvert, slot.type, {input(Type::F32)})
                                : b.resize(slot.type, input(Type::I32));
    }
    const UInt low = UInt(b, input(Type::I32)).resize(Type::I64);
    ++place.slot;
    return b.bitcast(slot.type, low | UInt(b, input(Type::I32)).resize(Type::I64) << 32);
  }

  Context& context_;
  Slots slots_;
};

void writeSlot(Context& context, const Slot& slot, Value value) {
  if (slot.builtIn) return writeBuiltIn(context, *slot.builtIn, slot.place.slot, value);
  require(context.shader.stage != ir::Stage::Compute, "a compute shader has no outputs");
  ir::Builder& b = context.b;
  const auto output = [&](uint32_t step, Value word) {
    b.emit(Op::Output, Type::Void, {word}, slot.place.slot + step);
  };
  if (bitsOf(slot.type) < 64) {
    return output(
        0, isFloat(slot.type) ? b.emit(Op::FConvert, Type::F32, {value}) : b.resize(Type::I32, value, slot.isSigned));
  }
  const UInt bits(b, b.bitcast(Type::I64, value));
  output(0, bits.resize(Type::I32));
  output(1, (bits >> 32).resize(Type::I32));
}

bool needsSampleShading(const Slots& slots) {
  for (const std::vector<Slot>& leaf : slots) {
    for (const Slot& slot : leaf) {
      if (slot.builtIn == spv::BuiltIn::SampleId || slot.builtIn == spv::BuiltIn::SamplePosition) return true;
      if (slot.place.position == ir::Position::Sample) return true;
    }
  }
  return false;
}

}  // namespace

Interface::Interface(Context& context, std::span<const Id> listed) : context_(context) {
  for (const Id id : std::set(listed.begin(), listed.end())) {
    const Instruction& declaration = context.module.definition(id);
    if (declaration.opcode != spv::Op::OpVariable) malformed(id, "is in the interface, but is not a variable");
    within(declaration, [&] { declare(declaration); });
  }
}

void Interface::declare(const Instruction& declaration) {
  const auto storage = declaration.as<spv::StorageClass>(0);
  if (storage != spv::StorageClass::Input && storage != spv::StorageClass::Output) return;
  const DataType& type = context_.pointeeOf({&context_.types[declaration.type]});
  Slots slots = SlotAssigner(context_, declaration.result, type).take();
  Variable* variable = nullptr;
  if (storage == spv::StorageClass::Input) {
    context_.shader.runsPerSample |= needsSampleShading(slots);
    variable = &context_.makeVariable<InputVariable>(context_, std::move(slots));
  } else {
    outputs_.push_back({&declaration, &context_.makeVariable<PrivateVariable>(context_.b, type), std::move(slots)});
    variable = outputs_.back().variable;
  }
  context_.defineGlobal(declaration.result, initializedPointer(context_, declaration, *variable));
}

void Interface::writeOutputs() {
  ir::Builder& b = context_.b;
  for (const Output& output : outputs_) {
    within(*output.declaration, [&] {
      for (size_t leaf = 0; leaf < output.slots.size(); ++leaf) {
        if (!output.variable->isWritten(leaf)) continue;
        for (size_t i = 0; i < output.slots[leaf].size(); ++i) {
          writeSlot(context_, output.slots[leaf][i], output.variable->read(leaf, {b, b.i32(i)}));
        }
      }
    });
  }
}

ir::Values interpolate(Context& context, const Object& pointer, ir::Position position, const ir::Values& operands) {
  context.requireStage(ir::Stage::Fragment);
  auto* input = dynamic_cast<InputVariable*>(pointer.place.variable);
  const DataType& type = context.pointeeOf(pointer);
  require(input && type.kind <= DataType::Vector, "its operand is not a scalar or a vector of an input");
  ir::Values scalars;
  forEachElement(type, pointer.place.leaf, UInt(context.b, pointer.scalars[kPointerOffset]),
                 [&](uint64_t leaf, UInt index) { scalars.push_back(input->readAt(leaf, index, position, operands)); });
  return scalars;
}

}  // namespace lanewise::frontend
