#include "jit/frontend/interface/interface.h"

#include "jit/frontend/checks/checks.h"
#include "jit/frontend/interface/built_ins.h"
#include "jit/frontend/memory/globals.h"
#include "jit/ir/varyings.h"

namespace lanewise::frontend {
namespace {

using ir::Op;
using ir::Stage;
using ir::Type;
using ir::UInt;
using ir::Value;

class InputVariable : public Variable {
 public:
  InputVariable(Context& context, Slots slots) : context_(context), slots_(std::move(slots)) {}

  Value read(uint64_t leaf, UInt index) override { return readAt(leaf, index, std::nullopt, {}); }
  void write(uint64_t, UInt, Value) override { malformed("it writes to an input"); }

  Value readAt(uint64_t leaf, UInt index, std::optional<ir::Position> position, const ir::Values& operands) {
    return readIndexed(slots_.at(leaf), index, [&](const Slot& slot) { return readSlot(slot, position, operands); });
  }

 private:
  Value readSlot(const Slot& slot, std::optional<ir::Position> position, const ir::Values& operands) {
    if (slot.builtIn) return readBuiltIn(context_, *slot.builtIn, slot.place.slot);
    require(context_.shader.stage == Stage::Vertex || context_.shader.stage == Stage::Fragment,
            context_.shader.stage < Stage::Fragment ? "an input of this stage must be an array, by vertex"
                                                    : "this stage has no inputs but built-ins");
    require(slot.place.slot < ir::kSlotCount, "only a tessellation shader has inputs for a patch");
    const bool isMoved = position && slot.place.interpolation != ir::Interpolation::Flat;
    return fromWords(context_.b, slot, [&](uint32_t step, Type type) {
      ir::InputSlot place = slot.place;
      place.slot += step;
      if (isMoved) place.position = *position;
      return context_.b.emit(Op::Input, type, isMoved ? operands : ir::Values{}, toImm(place));
    });
  }

  Context& context_;
  Slots slots_;
};

/// An input or output of a whole primitive: an array with an element for each vertex, or a variable of a patch. To
/// this, the primitives of a mesh are vertices too.
class PrimitiveVariable : public Variable {
 public:
  /// The slots are those of one vertex.
  PrimitiveVariable(Context& context, Slots slots, bool isPerVertex, bool isInput)
      : b(context.b), slots_(std::move(slots)), isPerVertex_(isPerVertex), isInput_(isInput) {}

  bool isPerVertex() const override { return isPerVertex_; }
  void chooseVertex(Value vertex) override { vertex_ = vertex; }

  Value read(uint64_t leaf, UInt index) override {
    const Element element = elementAt(leaf, index);
    return readIndexed(slots_[leaf], element.index, [&](const Slot& slot) {
      return fromWords(b, slot, [&](uint32_t step, Type type) {
        const uint32_t varying = varyingOf(slot) + step;
        return isInput_ ? b.emit(Op::Input, type, {element.vertex}, toImm(ir::InputSlot{varying}))
                        : b.emit(Op::LoadOutput, type, {element.vertex}, varying);
      });
    });
  }

  void write(uint64_t leaf, UInt index, Value value) override {
    require(!isInput_, "it writes to an input");
    const Element element = elementAt(leaf, index);
    for (uint32_t i = 0; i < slots_[leaf].size(); ++i) {
      Value isChosen = element.index == i;
      if (isChosen->isConst(0)) continue;
      uint32_t varying = varyingOf(slots_[leaf][i]);
      for (Value word : toWords(b, slots_[leaf][i], value)) {
        b.emit(Op::StoreOutput, Type::Void, {element.vertex, word, isChosen}, varying++);
      }
    }
  }

 private:
  struct Element {
    Value vertex;
    UInt index;
  };
  Element elementAt(uint64_t leaf, UInt index) const {
    const size_t count = slots_.at(leaf).size();
    if (!isPerVertex_) return {b.i32(0), index};
    return vertex_ ? Element{vertex_, index} : Element{index / count, index % count};
  }

  ir::Builder& b;
  Slots slots_;
  bool isPerVertex_;
  bool isInput_;
  Value vertex_ = nullptr;
};

/// An output of a mesh shader in checking mode.
class CheckedMeshVariable : public PrimitiveVariable {
 public:
  CheckedMeshVariable(Context& context, const Slots& slots)
      : PrimitiveVariable(context, slots, true, false), context_(context), firstSlot_(varyingOf(slots.at(0).at(0))) {}

  void chooseVertex(Value element) override {
    if (element) checkMeshElement(context_, {context_.b, element}, ir::isPrimitiveSlot(firstSlot_));
    PrimitiveVariable::chooseVertex(element);
  }

  void write(uint64_t leaf, UInt index, Value value) override {
    if (firstSlot_ == ir::kCornerSlot && value->type == Type::I32) checkCorner(context_, {context_.b, value});
    PrimitiveVariable::write(leaf, index, value);
  }

 private:
  Context& context_;
  uint32_t firstSlot_;
};

void writeSlot(Context& context, const Slot& slot, Value value) {
  if (slot.builtIn) return writeBuiltIn(context, *slot.builtIn, slot.place.slot, value);
  require(context.shader.stage <= Stage::Fragment, "this stage has no outputs");
  require(slot.place.slot < ir::kSlotCount, "only a tessellation control shader has outputs for a patch");
  uint32_t next = slot.place.slot;
  for (Value word : toWords(context.b, slot, value)) context.b.emit(Op::Output, Type::Void, {word}, next++);
}

/// A geometry shader may emit a vertex anywhere, so each write goes straight on to its slot.
class EmittedVariable : public PrivateVariable {
 public:
  EmittedVariable(Context& context, const DataType& type, Slots slots)
      : PrivateVariable(context.b, type), context_(context), slots_(std::move(slots)) {}

  void write(uint64_t leaf, UInt index, Value value) override {
    PrivateVariable::write(leaf, index, value);
    ir::Builder& b = context_.b;
    for (uint32_t i = 0; i < slots_[leaf].size(); ++i) {
      if (!(index == i).value()->isConst(0)) writeSlot(context_, slots_[leaf][i], read(leaf, {b, b.i32(i)}));
    }
  }

 private:
  Context& context_;
  Slots slots_;
};

/// Whether the variable has one more level of arrays, with an element for each vertex of a primitive.
bool isPerVertex(const Context& context, Id variable, const DataType& type, bool isInput) {
  const Stage stage = context.shader.stage;
  const bool seesPrimitive = stage == Stage::TessellationEvaluation || stage == Stage::Geometry;
  const bool hasArrays = stage == Stage::TessellationControl || (isInput ? seesPrimitive : stage == Stage::Mesh);
  return hasArrays && type.kind == DataType::Array && !isPerPatch(context.module, variable, type);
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
    if (!declaration.isVariable()) malformed(id, "is in the interface, but is not a variable");
    within(declaration, [&] { declare(declaration); });
  }
}

void Interface::declare(const Instruction& declaration) {
  const auto storage = declaration.as<spv::StorageClass>(0);
  if (storage != spv::StorageClass::Input && storage != spv::StorageClass::Output) return;
  const DataType& type = context_.pointeeOf({&context_.types[declaration.type]});
  Variable& variable = makeVariable(declaration, type, storage == spv::StorageClass::Input);
  context_.defineGlobal(declaration.result, initializedPointer(context_, declaration, variable));
}

Variable& Interface::makeVariable(const Instruction& declaration, const DataType& type, bool isInput) {
  const Stage stage = context_.shader.stage;
  const bool perVertex = isPerVertex(context_, declaration.result, type, isInput);
  Slots slots = assignSlots(context_, declaration, perVertex ? *type.element : type);
  if (stage == Stage::Mesh && !isInput) {
    require(perVertex && !slots.empty() && !slots[0].empty(),
            "an output of this stage must be an array, by vertex or by primitive");
    if (context_.source.checks) return context_.makeVariable<CheckedMeshVariable>(context_, slots);
  }
  const bool hasPatches = stage == (isInput ? Stage::TessellationEvaluation : Stage::TessellationControl);
  if (perVertex || (hasPatches && isPerPatch(context_.module, declaration.result, type))) {
    return context_.makeVariable<PrimitiveVariable>(context_, std::move(slots), perVertex, isInput);
  }
  if (isInput) {
    context_.shader.runsPerSample |= needsSampleShading(slots);
    return context_.makeVariable<InputVariable>(context_, std::move(slots));
  }
  require(stage != Stage::TessellationControl, "an output of this stage must be an array by vertex, or a patch's");
  if (stage == Stage::Geometry) return context_.makeVariable<EmittedVariable>(context_, type, std::move(slots));
  outputs_.push_back({&declaration, &context_.makeVariable<PrivateVariable>(context_.b, type), std::move(slots)});
  return *outputs_.back().variable;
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
