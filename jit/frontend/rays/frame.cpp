#include "jit/frontend/rays/frame.h"

#include "jit/abi/ray_frame.h"
#include "jit/frontend/memory/globals.h"
#include "jit/frontend/memory/pointers.h"
#include "jit/frontend/module/size_limits.h"
#include "jit/frontend/rays/rows.h"

namespace lanewise::frontend {
namespace {

using ir::Stage;
using ir::Type;
using ir::UInt;
using spv::StorageClass;

/// Declares each variable of one of these storage classes at the row that `firstRow` then holds, and calls `declared`.
template <typename Declared>
void declareAll(Context& context, std::initializer_list<StorageClass> classes, const uint32_t& firstRow,
                const Declared& declared) {
  for (const Id id : context.usage.variables) {
    const Instruction& declaration = context.module.definition(id);
    within(declaration, [&] {
      if (std::ranges::count(classes, declaration.as<StorageClass>(0)) == 0) return;
      const DataType& type = context.pointeeOf(nullPointer(context, declaration));
      auto& variable = context.makeVariable<FrameVariable>(type, firstRow);
      declared(variable);
      context.defineGlobal(id, initializedPointer(context, declaration, variable));
    });
  }
}

}  // namespace

FrameVariable::FrameVariable(const DataType& type, uint32_t firstRow) : firstRow_(firstRow) {
  require(!type.holdsHandles, "shaders cannot share an image, a sampler or a pointer");
  checkLimit(firstRow + 2 * type.scalars, abi::kMaxFrameRows, "the size of a shader's payloads, in words,");
  checkLimit(type.leaves, kMaxValueParts, "the number of members in a variable");
  addLeaves(type, 1);
}

void FrameVariable::addLeaves(const DataType& type, uint32_t count) {
  if (type.leaves == 0) return;
  require(count != 0, "only a buffer can hold a runtime array");
  for (const Type part : type.parts) {
    leaves_.push_back({part, firstRow_ + rows_, count});
    rows_ += count * rowsOf(part);
  }
  if (type.element) addLeaves(*type.element, count * type.length);
  for (const Member& member : type.members) addLeaves(*member.type, count);
}

UInt FrameVariable::rowOf(uint64_t leaf, UInt index) const {
  const auto [type, row, count] = leaves_.at(leaf);
  return min(index, count - 1) * rowsOf(type) + row;
}

ir::Value FrameVariable::read(uint64_t leaf, UInt index) {
  return loadFromRows(leaves_.at(leaf).type, rowOf(leaf, index));
}

void FrameVariable::write(uint64_t leaf, UInt index, ir::Value value) { storeToRows(rowOf(leaf, index), value); }

void layOutFrame(Context& context) {
  ir::Builder& b = context.b;
  const Stage stage = context.shader.stage;
  ir::FrameLayout& frame = context.shader.frame;
  if (stage == Stage::AnyHit) storeRow(b, abi::kFrameVerdict, b.i32(static_cast<uint32_t>(abi::Verdict::Accept)));

  const bool reports = stage == Stage::Intersection;
  const uint32_t attributes = (reports ? abi::kOutgoingHit : abi::kIncomingHit) + uint32_t{abi::kHitAttributes};
  declareAll(context, {StorageClass::HitAttributeKHR}, attributes, [&](const FrameVariable& variable) {
    require(reports || stage == Stage::AnyHit || stage == Stage::ClosestHit, "this stage has no hit attributes");
    checkLimit(variable.rows(), abi::kMaxAttributeRows, "the number of scalars in the hit attributes");
    frame.attributeRows = std::max(frame.attributeRows, variable.rows());
    if (reports) clearRows(b, attributes, variable.rows());
  });

  declareAll(context, {StorageClass::IncomingRayPayloadKHR, StorageClass::IncomingCallableDataKHR},
             abi::kIncomingPayload, [&](const FrameVariable& variable) {
               require(stage != Stage::RayGeneration && !reports, "this stage has no incoming payload");
               frame.incomingPayloadRows = std::max(frame.incomingPayloadRows, variable.rows());
             });

  frame.rows = abi::kIncomingPayload + frame.incomingPayloadRows;
  declareAll(context, {StorageClass::RayPayloadKHR, StorageClass::CallableDataKHR}, frame.rows,
             [&](const FrameVariable& variable) {
               clearRows(b, frame.rows, variable.rows());
               frame.rows += variable.rows();
             });
}

Object shaderRecordPointer(Context& context, const Instruction& declaration) {
  require(isRayStage(context.shader.stage), "this stage has no shader record");
  ir::Builder& b = context.b;
  Object pointer = memoryPointer(context, declaration, shaderRecords(b, b.emit(ir::Op::RayArguments)), 0);
  // A launch has one record for its ray generation shader, so what that reads is uniform.
  const bool isAlone = context.shader.stage == Stage::RayGeneration;
  pointer.scalars[kPointerOffset] = isAlone ? b.i32(abi::kGroupHandleBytes) : loadRow(b, abi::kFrameRecord).value();
  return pointer;
}

ir::Memory shaderRecords(ir::Builder& b, ir::Value arguments) {
  const ir::Memory fields{arguments, nullptr, {ir::Space::Constant, ir::Bounds::Trusted}};
  return {b.load(Type::I64, fields, b.i32(offsetof(abi::RayArguments, records))),
          b.load(Type::I32, fields, b.i32(offsetof(abi::RayArguments, recordBytes))),
          {ir::Space::Constant}};
}

}  // namespace lanewise::frontend
