#include "jit/frontend/memory/pointers.h"

#include <algorithm>
#include <bit>

#include "jit/frontend/checks/checks.h"
#include "jit/frontend/memory/heaps.h"
#include "jit/frontend/values/cooperative_matrix.h"
#include "jit/frontend/values/handles.h"

namespace lanewise::frontend {
namespace {

using ir::Op;
using ir::Type;
using ir::UInt;
using ir::Value;

/// Returns the bytes from one element to the next, and makes `place` describe an element.
uint32_t enterElement(Place& place, const DataType& type) {
  if (type.kind == DataType::Vector && place.componentStride != 0) return std::exchange(place.componentStride, 0);
  if (type.kind != DataType::Matrix || place.matrix.stride == 0) return type.stride;
  if (!place.matrix.isRowMajor) return place.matrix.stride;
  place.componentStride = place.matrix.stride;
  return type.element->stride;
}

void enterMember(Place& place, const Member& member) {
  place.leaf += member.firstLeaf;
  place.matrix = member.matrix;
  place.componentStride = 0;
  if (member.isCoherent) makeVolatile(place);
}

/// One load or store of a value in memory.
struct Field {
  const DataType* type;
  uint32_t offset;
  size_t firstScalar;
  ir::Access access;
};

void appendFields(const DataType& type, Place place, uint32_t offset, size_t scalar, std::vector<Field>& fields) {
  if (!type.parts.empty()) {
    const bool isDescriptor = place.isInHeap && (type.kind == DataType::Image || type.kind == DataType::Sampler ||
                                                 type.kind == DataType::AccelerationStructure);
    require(type.kind == DataType::Scalar || type.isPhysicalPointer() || isDescriptor,
            "memory cannot hold a value of this type");
    fields.push_back({&type, offset, scalar, place.access});
  }
  const uint32_t stride = enterElement(place, type);
  for (uint32_t i = 0; i < type.length; ++i) {
    appendFields(*type.element, place, offset + i * stride, scalar + i * type.element->scalars, fields);
  }
  for (const Member& member : type.members) {
    Place inner = place;
    enterMember(inner, member);
    appendFields(*member.type, inner, offset + member.offset, scalar + member.firstScalar, fields);
  }
}

/// In ascending order, which lets the compiler do neighbouring ones as one wide access.
std::vector<Field> fieldsOf(const DataType& type, const Place& place) {
  std::vector<Field> fields;
  appendFields(type, place, 0, 0, fields);
  std::ranges::sort(fields, {}, &Field::offset);
  return fields;
}

/// The lanes that may touch the fields, or null for all that are active.
Value checkFields(Context& context, const Object& pointer, const std::vector<Field>& fields, Use use) {
  if (!context.source.checks) return nullptr;
  std::vector<Extent> extents;
  extents.reserve(fields.size());
  for (const Field& field : fields) extents.push_back({field.offset, static_cast<uint32_t>(field.type->bytes)});
  return checkMemory(context, pointer, extents, use);
}

ir::Values loadFromMemory(Context& context, const Object& pointer, const DataType& type) {
  ir::Builder& b = context.b;
  auto [memory, start] = locate(context, pointer);
  ir::Values scalars(type.scalars);
  const std::vector<Field> fields = fieldsOf(type, pointer.place);
  Value allowed = checkFields(context, pointer, fields, Use::Load);
  for (const Field& field : fields) {
    memory.access = field.access;
    const UInt offset = start + field.offset;
    if (field.type->isPhysicalPointer()) {
      std::ranges::copy(pointerAt(b, b.load(Type::I64, memory, offset, allowed)), &scalars[field.firstScalar]);
    } else if (field.type->holdsHandles) {
      scalars[field.firstScalar] = loadFromHeap(b, *field.type, offset);
    } else {
      const Type component = field.type->component;
      scalars[field.firstScalar] = fromStored(b, component, b.load(storedType(component), memory, offset, allowed));
    }
  }
  return scalars;
}

void storeToMemory(Context& context, Object pointer, const DataType& type, std::span<const Value> scalars) {
  ir::Builder& b = context.b;
  // Other drivers let a shader write to a storage buffer that it has declared NonWritable.
  if (pointer.type->storage == spv::StorageClass::StorageBuffer) pointer.place.access.space = ir::Space::Global;
  auto [memory, start] = locateWritable(context, pointer);
  const std::vector<Field> fields = fieldsOf(type, pointer.place);
  Value allowed = checkFields(context, pointer, fields, Use::Store);
  for (const Field& field : fields) {
    memory.access = field.access;
    const std::span<const Value> parts = scalars.subspan(field.firstScalar);
    b.store(memory, start + field.offset, field.type->isPhysicalPointer() ? addressOf(b, parts) : toStored(b, parts[0]),
            allowed);
  }
}

/// An output carries only the base of a physical pointer, so the offset is added in.
ir::Values withWholeAddresses(ir::Builder& b, const DataType& type, ir::Values scalars) {
  for (const Field& field : fieldsOf(type, {})) {
    if (!field.type->isPhysicalPointer()) continue;
    const std::span<Value> parts = std::span(scalars).subspan(field.firstScalar);
    std::ranges::copy(pointerAt(b, addressOf(b, parts)), parts.begin());
  }
  return scalars;
}

/// Calls `visit(leaf, index)` for each scalar that the pointer covers.
template <typename Visit>
void forEachElementAt(ir::Builder& b, const Object& pointer, const DataType& type, Visit&& visit) {
  if (Variable* variable = pointer.place.variable) {
    variable->chooseVertex(pointer.place.isInVertex ? pointer.scalars[kPointerSize] : nullptr);
  }
  forEachElement(type, pointer.place.leaf, UInt(b, pointer.scalars[kPointerOffset]), visit);
}

Object loadDescriptors(ir::Builder& b, const Object& pointer, const DataType& type) {
  const bool isStructure = type.innermost().kind == DataType::AccelerationStructure;
  require(isStructure || type.innermost().kind >= DataType::Image,
          "only an image, a sampler or an acceleration structure can be loaded from a descriptor");
  Object loaded{&type, {}, {.attachment = pointer.place.attachment, .access = pointer.place.access}};
  forEachElementAt(b, pointer, type, [&](uint64_t leaf, UInt index) {
    const ir::Binding binding = leaf == 0 ? *pointer.place.binding : samplerOf(*pointer.place.binding);
    loaded.scalars.push_back(
        b.emit(isStructure ? Op::BufferBase : Op::Descriptor, Type::I64, {index}, ir::toImm(binding)));
  });
  Value index = pointer.scalars[kPointerOffset];
  if (index->isConst()) loaded.place.attachment += index->imm;
  return loaded;
}

void requireMemory(const Object& pointer) {
  require(pointer.place.isMemory, "its pointer is into no buffer or shared memory, nor into one known variable");
}

const DataType& wholeValueAt(Context& context, const Object& pointer) {
  const DataType& type = context.pointeeOf(pointer);
  checkValueSize(type);
  context.spend(type.nodes);
  return type;
}

const DataType& stepIntoMatrix(Context& context, Object& pointer, const DataType& type, Value index) {
  require(pointer.place.variable != nullptr, "only a variable can hold a cooperative matrix");
  if (context.source.checks) noteIndex(context, pointer, {.length = CooperativeMatrix(context, type).length()}, index);
  pointer.place.cooperative = &type;
  pointer.scalars[kPointerSize] = context.b.resize(Type::I32, index);
  return *type.entry;
}

/// The matrix to one of whose elements the pointer points.
CooperativeMatrix matrixAround(Context& context, const Object& pointer) {
  const Place& place = pointer.place;
  return {context, *place.cooperative, place.variable->read(place.leaf, {context.b, pointer.scalars[kPointerOffset]})};
}

/// Copies the bytes from `first` to `end`, in units of `type`.
void copyUnits(Context& context, Object target, Object source, Type type, UInt first, UInt end) {
  ir::Builder& b = context.b;
  const ir::Var<UInt> next(first);
  ir::Inst* loop = b.beginLoop();
  b.exitIf(next.get() >= end, loop);
  const auto reach = [&](Object& pointer, Use use) -> Value {
    pointer.scalars.at(kPointerOffset) = UInt(b, pointer.scalars.at(kPointerOffset)) + next.get();
    return context.source.checks ? checkMemory(context, pointer, std::array{Extent{0, bytesOf(type)}}, use) : nullptr;
  };
  Value mayLoad = reach(source, Use::Load);
  Value mayStore = reach(target, Use::Store);
  const Location from = locate(context, source);
  const Location to = locateWritable(context, target);
  b.store(to.memory, to.offset, b.load(type, from.memory, from.offset, mayLoad), mayStore);
  next.set(next.get() + bytesOf(type));
  b.end();
}

}  // namespace

Object nullPointer(Context& context, const Instruction& declaration) {
  const DataType& type = context.types[declaration.type];
  require(type.kind == DataType::Pointer, "its type is not a pointer");
  require(type.storage == declaration.as<spv::StorageClass>(0), "its storage class is not that of its type");
  Object pointer{&type, context.zero(type).scalars};
  const bool namesType = declaration.opcode == spv::Op::OpUntypedVariableKHR && declaration.operands.size() > 1;
  return namesType ? viewAs(std::move(pointer), context.types[declaration.word(1)]) : pointer;
}

Object memoryPointer(Context& context, const Instruction& declaration, const ir::Memory& memory, uint32_t offset) {
  const Object null = nullPointer(context, declaration);
  return {null.type,
          {memory.base, memory.size, context.b.i32(offset)},
          {.pointee = null.place.pointee, .isMemory = true, .access = memory.access}};
}

Object viewAs(Object pointer, const DataType& pointee) {
  if (pointer.type->isUntypedPointer()) pointer.place.pointee = &pointee;
  return pointer;
}

const DataType& stepInto(Context& context, Object& pointer, const DataType& type, const Object& index) {
  ir::Builder& b = context.b;
  Place& place = pointer.place;
  Value& offset = pointer.scalars.at(kPointerOffset);
  require(index.type->kind == DataType::Scalar && isInteger(index.type->component), "an index is not an integer");
  Value position = index.scalars[0];

  if (type.kind == DataType::Struct) {
    require(position->isConst() && position->imm < type.members.size(), "an index names no member of its struct");
    const Member& member = type.members[position->imm];
    enterMember(place, member);
    if (place.isMemory) offset = UInt(b, offset) + member.offset;
    return *member.type;
  }
  if (type.kind == DataType::CooperativeMatrix) return stepIntoMatrix(context, pointer, type, position);
  require(type.element != nullptr, "it has more indices than its type has levels");
  if (position->type != Type::I64) position = b.resize(Type::I32, position, index.type->isSigned);
  if (context.source.checks) noteIndex(context, pointer, type, position);
  if (place.variable && place.variable->isPerVertex() && !place.isInVertex) {
    place.isInVertex = true;
    pointer.scalars[kPointerSize] = b.resize(Type::I32, position);
  } else if (!place.isMemory) {
    // In a variable or an array of descriptors, the offset counts elements and not bytes.
    offset = UInt(b, offset) * type.length + UInt(b, position).resize(Type::I32);
    openBuffer(b, pointer, *type.element);
  } else if (position->type == Type::I64) {
    advance(b, pointer, position, enterElement(place, type));
  } else {
    offset = UInt(b, offset) + UInt(b, position) * enterElement(place, type);
  }
  return *type.element;
}

void advance(ir::Builder& b, Object& pointer, Value index, uint32_t stride) {
  requireMemory(pointer);
  // A device address may move by more than a 32-bit offset holds.
  Value& part = pointer.scalars[pointer.type->isPhysicalPointer() ? kPointerBase : kPointerOffset];
  part = ir::Int(b, part) + ir::Int(b, index).resize(part->type) * stride;
}

void openBuffer(ir::Builder& b, Object& pointer, const DataType& pointee) {
  if (pointer.place.binding && pointee.kind == DataType::Struct)
    enterBuffer(b, pointer, *pointer.place.binding, pointer.scalars[kPointerOffset]);
}

void enterBuffer(ir::Builder& b, Object& pointer, ir::Binding binding, Value element) {
  pointer.scalars = {b.emit(Op::BufferBase, Type::I64, {element}, ir::toImm(binding)),
                     b.emit(Op::BufferSize, Type::I32, {element}, ir::toImm(binding)), b.i32(0)};
  pointer.place.binding.reset();
  pointer.place.isMemory = true;
}

void makeVolatile(Place& place) {
  place.access.isVolatile = true;
  if (place.access.space == ir::Space::Constant) place.access.space = ir::Space::Global;
}

Object load(Context& context, const Object& pointer) {
  const DataType& type = wholeValueAt(context, pointer);
  checkIndices(context, pointer, Use::Load);
  if (pointer.place.binding) return loadDescriptors(context.b, pointer, type);
  if (pointer.place.cooperative) {
    const CooperativeMatrix matrix = matrixAround(context, pointer);
    return matrix.at(matrix.positionOf({context.b, pointer.scalars[kPointerSize]}));
  }
  if (!pointer.place.variable) return plainObject(type, loadFromMemory(context, pointer, type));
  const spv::StorageClass storage = pointer.type->storage;
  require(!type.holdsHandles || storage == spv::StorageClass::Function || storage == spv::StorageClass::Private,
          "an input or an output cannot hold an image, a sampler or a pointer");
  ir::Values scalars;
  forEachElementAt(context.b, pointer, type,
                   [&](uint64_t leaf, UInt index) { scalars.push_back(pointer.place.variable->read(leaf, index)); });
  return plainObject(type, std::move(scalars));
}

void store(Context& context, const Object& pointer, const Object& value) {
  const DataType& type = wholeValueAt(context, pointer);
  require(std::ranges::equal(value.scalars, scalarTypesOf(type), {}, &ir::Inst::type),
          "the value is not of the type that the pointer points to");
  requireSameHandles(*value.type, type);
  checkIndices(context, pointer, Use::Store);
  if (pointer.place.cooperative) {
    Value updated =
        matrixAround(context, pointer).with({context.b, pointer.scalars[kPointerSize]}, value.scalars.at(0));
    return pointer.place.variable->write(pointer.place.leaf, {context.b, pointer.scalars[kPointerOffset]}, updated);
  }
  if (!pointer.place.variable) return storeToMemory(context, pointer, type, value.scalars);
  const bool isOutput = pointer.type->storage == spv::StorageClass::Output;
  const ir::Values scalars = isOutput ? withWholeAddresses(context.b, type, value.scalars) : value.scalars;
  size_t next = 0;
  forEachElementAt(context.b, pointer, type,
                   [&](uint64_t leaf, UInt index) { pointer.place.variable->write(leaf, index, scalars[next++]); });
}

void copyBytes(Context& context, const Object& target, const Object& source, UInt size) {
  ir::Builder& b = context.b;
  requireMemory(target);
  requireMemory(source);
  checkIndices(context, source, Use::Load);
  checkIndices(context, target, Use::Store);
  const UInt both = (UInt(b, addressOf(b, target.scalars)) | UInt(b, addressOf(b, source.scalars))).resize(Type::I32);
  const UInt inWords = select((both & 3) == 0, size & ~3U, 0);
  copyUnits(context, target, source, Type::I32, {b, b.i32(0)}, inWords);
  copyUnits(context, target, source, Type::I8, inWords, size);
}

Location locate(Context& context, const Object& pointer) {
  requireMemory(pointer);
  const UInt offset(context.b, pointer.scalars.at(kPointerOffset));
  // A wrong address or layout may be misaligned, and a CPU may fault on such an atomic, even on a load or a store.
  const uint32_t bytes = pointer.place.isAtomic ? std::max(bytesOf(context.pointeeOf(pointer).component), 1U) : 1;
  const auto aligned = [&](UInt at) {
    return at.value()->alignment >= std::countr_zero(bytes) ? at : at & (0 - bytes);
  };
  if (!pointer.type->isPhysicalPointer()) {
    return {{pointer.scalars[kPointerBase], pointer.scalars[kPointerSize], pointer.place.access}, aligned(offset)};
  }
  ir::Access access = pointer.place.access;
  if (context.source.addressesArePointers) {
    access.bounds = ir::Bounds::Raw;
    return {{pointer.scalars[kPointerBase], nullptr, access}, aligned(offset)};
  }
  // In a large allocation the address becomes the base, so what is misaligned of it moves to the offset.
  const UInt address(context.b, pointer.scalars[kPointerBase]);
  const UInt excess = address & (bytes - 1);
  const auto [memory, start] = locateAddress(context.b.emit(Op::AddressPages), address - excess);
  return {{memory.base, memory.size, access}, aligned(start + excess.resize(Type::I32) + offset)};
}

Location locateWritable(Context& context, const Object& pointer) {
  require(pointer.place.access.space != ir::Space::Constant && !pointer.place.isInHeap &&
              pointer.type->storage != spv::StorageClass::PushConstant,
          "it writes to memory that is read-only");
  return locate(context, pointer);
}

Value addressOf(ir::Builder& b, std::span<const Value> pointer) {
  return UInt(b, pointer[kPointerBase]) + UInt(b, pointer[kPointerOffset]).resize(Type::I64);
}

ir::Values pointerAt(ir::Builder& b, Value address) { return {address, b.i32(0), b.i32(0)}; }

}  // namespace lanewise::frontend
