#include "frontend/pointers.h"

#include <algorithm>

#include "frontend/checks/checks.h"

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
    require(type.kind == DataType::Scalar || type.isPhysicalPointer(), "memory cannot hold a value of this type");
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
  ir::Memory memory = memoryOf(pointer);
  ir::Values scalars(type.scalars);
  const std::vector<Field> fields = fieldsOf(type, pointer.place);
  Value allowed = checkFields(context, pointer, fields, Use::Load);
  for (const Field& field : fields) {
    memory.access = field.access;
    const UInt offset = UInt(b, pointer.scalars[kPointerOffset]) + field.offset;
    if (field.type->isPhysicalPointer()) {
      std::ranges::copy(pointerAt(b, b.load(Type::I64, memory, offset, allowed)), &scalars[field.firstScalar]);
    } else {
      const Type component = field.type->component;
      scalars[field.firstScalar] = fromStored(b, component, b.load(storedType(component), memory, offset, allowed));
    }
  }
  return scalars;
}

void storeToMemory(Context& context, const Object& pointer, const DataType& type, std::span<const Value> scalars) {
  ir::Builder& b = context.b;
  ir::Memory memory = writableMemoryOf(pointer);
  const std::vector<Field> fields = fieldsOf(type, pointer.place);
  Value allowed = checkFields(context, pointer, fields, Use::Store);
  for (const Field& field : fields) {
    memory.access = field.access;
    const std::span<const Value> parts = scalars.subspan(field.firstScalar);
    b.store(memory, UInt(b, pointer.scalars[kPointerOffset]) + field.offset,
            field.type->isPhysicalPointer() ? addressOf(b, parts) : toStored(b, parts[0]), allowed);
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
  require(type.innermost().kind >= DataType::Image, "only an image or a sampler can be loaded from a descriptor");
  Object loaded{&type, {}, {.attachment = pointer.place.attachment, .access = pointer.place.access}};
  forEachElementAt(b, pointer, type, [&](uint64_t, UInt index) {
    loaded.scalars.push_back(b.emit(Op::Descriptor, Type::I64, {index}, ir::toImm(*pointer.place.binding)));
  });
  Value index = pointer.scalars[kPointerOffset];
  if (index->isConst()) loaded.place.attachment += index->imm;
  return loaded;
}

const DataType& wholeValueAt(Context& context, const Object& pointer) {
  const DataType& type = context.pointeeOf(pointer);
  checkValueSize(type);
  context.spend(type.nodes);
  return type;
}

}  // namespace

Object nullPointer(Context& context, const Instruction& declaration) {
  const DataType& type = context.types[declaration.type];
  require(type.kind == DataType::Pointer, "its type is not a pointer");
  return {&type, context.zero(type).scalars};
}

Object memoryPointer(Context& context, const Instruction& declaration, const ir::Memory& memory, uint32_t offset) {
  return {nullPointer(context, declaration).type,
          {memory.base, memory.size, context.b.i32(offset)},
          {.isMemory = true, .access = memory.access}};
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
  // A raw pointer has no range for a 32-bit offset to stay in.
  const bool isRaw = memoryOf(pointer).access.bounds == ir::Bounds::Raw;
  Value& part = pointer.scalars[isRaw ? kPointerBase : kPointerOffset];
  part = ir::Int(b, part) + ir::Int(b, index).resize(part->type) * stride;
}

void openBuffer(ir::Builder& b, Object& pointer, const DataType& pointee) {
  Place& place = pointer.place;
  if (!place.binding || pointee.kind != DataType::Struct) return;
  Value index = pointer.scalars[kPointerOffset];
  const uint64_t binding = ir::toImm(*place.binding);
  pointer.scalars = {b.emit(Op::BufferBase, Type::I64, {index}, binding),
                     b.emit(Op::BufferSize, Type::I32, {index}, binding), b.i32(0)};
  place.binding.reset();
  place.isMemory = true;
}

void makeVolatile(Place& place) {
  place.access.isVolatile = true;
  if (place.access.space == ir::Space::Constant) place.access.space = ir::Space::Global;
}

Object load(Context& context, const Object& pointer) {
  const DataType& type = wholeValueAt(context, pointer);
  checkIndices(context, pointer, Use::Load);
  if (pointer.place.binding) return loadDescriptors(context.b, pointer, type);
  if (!pointer.place.variable) return plainObject(type, loadFromMemory(context, pointer, type));
  ir::Values scalars;
  forEachElementAt(context.b, pointer, type,
                   [&](uint64_t leaf, UInt index) { scalars.push_back(pointer.place.variable->read(leaf, index)); });
  return plainObject(type, std::move(scalars));
}

void store(Context& context, const Object& pointer, const Object& value) {
  const DataType& type = wholeValueAt(context, pointer);
  require(std::ranges::equal(value.scalars, scalarTypesOf(type), {}, &ir::Inst::type),
          "the value is not of the type that the pointer points to");
  checkIndices(context, pointer, Use::Store);
  if (!pointer.place.variable) return storeToMemory(context, pointer, type, value.scalars);
  const bool isOutput = pointer.type->storage == spv::StorageClass::Output;
  const ir::Values scalars = isOutput ? withWholeAddresses(context.b, type, value.scalars) : value.scalars;
  size_t next = 0;
  forEachElementAt(context.b, pointer, type,
                   [&](uint64_t leaf, UInt index) { pointer.place.variable->write(leaf, index, scalars[next++]); });
}

ir::Memory memoryOf(const Object& pointer) {
  require(pointer.place.isMemory, "its pointer is into no buffer or shared memory, nor into one known variable");
  const bool isRaw = pointer.place.access.bounds == ir::Bounds::Raw;
  return {pointer.scalars.at(kPointerBase), isRaw ? nullptr : pointer.scalars.at(kPointerSize), pointer.place.access};
}

ir::Memory writableMemoryOf(const Object& pointer) {
  require(pointer.place.access.space != ir::Space::Constant && pointer.type->storage != spv::StorageClass::PushConstant,
          "it writes to memory that is read-only");
  return memoryOf(pointer);
}

Value addressOf(ir::Builder& b, std::span<const Value> pointer) {
  return UInt(b, pointer[kPointerBase]) + UInt(b, pointer[kPointerOffset]).resize(Type::I64);
}

ir::Values pointerAt(ir::Builder& b, Value address) { return {address, b.i32(0), b.i32(0)}; }

}  // namespace lanewise::frontend
