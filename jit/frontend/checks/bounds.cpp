// Indices, buffers and device addresses.
#include <fmt/core.h>

#include "jit/abi/host_calls.h"
#include "jit/frontend/checks/checks.h"
#include "jit/frontend/checks/descriptors.h"
#include "jit/frontend/checks/reporter.h"
#include "jit/frontend/checks/shadow_memory.h"
#include "jit/ir/subgroup.h"

namespace lanewise::frontend {
namespace {

using ir::Bool;
using ir::Op;
using ir::Type;
using ir::UInt;
using ir::Value;

/// Null for a runtime array at a device address, which has no length.
Value lengthOf(ir::Builder& b, const Object& pointer, const DataType& type) {
  const Place& place = pointer.place;
  if (type.length != 0) return b.i32(type.length);
  if (place.binding) return b.emit(Op::DescriptorCount, Type::I32, {}, ir::toImm(*place.binding));
  if (!place.isMemory || pointer.type->isPhysicalPointer()) return nullptr;
  // An element that is partly inside counts, since some of its members may be used.
  const UInt start(b, pointer.scalars[kPointerOffset]);
  const UInt size(b, pointer.scalars[kPointerSize]);
  return select(start < size, (size - start - 1) / type.stride + 1, 0);
}

/// The host finds the buffer of one lane at a time, and that settles every lane which points into the same one.
Bool isInSomeBuffer(UInt address, uint32_t bytes) {
  ir::Builder& b = address.builder();
  const ir::Var<Bool> found(b, Type::Bool);
  const ir::Var<UInt> waiting(ballot(active(b)));
  ir::Inst* loop = b.beginLoop();
  b.exitIf(waiting.get() == 0, loop);
  Value first = readLane(address, lowestLane(waiting.get()));
  Value range =
      b.emit(Op::Call, Type::I64, {b.i64(static_cast<uint64_t>(abi::HostCall::FindBuffer)), first, b.i64(bytes)});
  const auto field = [&](size_t offset) {
    return UInt(b, b.load(Type::I64, {range, nullptr, {.bounds = ir::Bounds::Raw}}, b.i32(offset)));
  };
  const Bool isInside = address - field(offsetof(abi::AddressRange, first)) < field(offsetof(abi::AddressRange, count));
  found.set(found.get() | isInside);
  waiting.set(waiting.get() & (waiting.get() - 1) & ~ballot(isInside));
  b.end();
  return found.get();
}

/// Whether the pointer is into a buffer that the application has asked to be robust, or that has a report of its own.
Bool isExcused(Context& context, const Object& pointer) {
  const Robustness& robustness = context.source.robustness;
  const spv::StorageClass storage = pointer.type->storage;
  const bool isInBuffer =
      pointer.place.isMemory && (storage == spv::StorageClass::Uniform || storage == spv::StorageClass::StorageBuffer);
  if (isInBuffer && !robustness.buffers && robustness.nullDescriptors) {
    return UInt(context.b, pointer.scalars[kPointerSize]) == 0;
  }
  return isInBuffer && robustness.buffers ? Bool(context.b, context.b.boolean(true))
                                          : isIntoUnwrittenBuffer(context, pointer);
}

bool isInPayload(const Object& pointer) { return pointer.type->storage == spv::StorageClass::TaskPayloadWorkgroupEXT; }

std::string_view memoryNameOf(const Object& pointer) {
  if (isInPayload(pointer)) return "the task payload";
  if (pointer.place.access.space == ir::Space::Local) return "shared memory";
  return pointer.type->storage == spv::StorageClass::PushConstant ? "the push constants" : "the buffer";
}

}  // namespace

void noteIndex(Context& context, Object& pointer, const DataType& type, Value index) {
  ir::Builder& b = context.b;
  Value length = lengthOf(b, pointer, type);
  if (!length) return;
  const Bool isStray = (UInt(b, index) >= UInt(b, length).resize(index->type)) & !isExcused(context, pointer);
  const StrayIndex own{isStray, b.resize(Type::I32, index), length};
  std::optional<StrayIndex>& noted = pointer.place.strayIndex;
  if (isStray.value()->isConst(0)) return;
  noted = !noted ? own
                 : StrayIndex{isStray | Bool(b, noted->happens), b.select(noted->happens, noted->index, own.index),
                              b.select(noted->happens, noted->length, own.length)};
}

void checkIndices(Context& context, const Object& pointer, Use use) {
  const std::optional<StrayIndex>& stray = pointer.place.strayIndex;
  if (!stray) return;
  const bool isOfWorkgroup = pointer.place.access.space == ir::Space::Local || isInPayload(pointer);
  reportIf(context, {context.b, stray->happens},
           fmt::format("out of bounds: {} uses index %d of an array of %u{}", nameOf(use, pointer.place),
                       isOfWorkgroup ? fmt::format(" in {}", memoryNameOf(pointer)) : inBinding(pointer)),
           {stray->index, stray->length});
}

void checkComponent(Context& context, Value index, size_t components) {
  reportIf(context, UInt(context.b, index) >= components,
           fmt::format("out of bounds: it uses component %d of a vector of {}", components),
           {context.b.resize(Type::I32, index)});
}

Value checkMemory(Context& context, const Object& pointer, std::span<const Extent> extents, Use use) {
  ir::Builder& b = context.b;
  const Place& place = pointer.place;
  if (extents.empty()) return b.boolean(true);
  const uint32_t bytes = extents.back().offset + extents.back().bytes - extents.front().offset;
  const UInt offset = UInt(b, pointer.scalars[kPointerOffset]) + extents.front().offset;
  const Bool isReported(b, place.strayIndex ? place.strayIndex->happens : b.boolean(false));
  const std::string access = fmt::format("out of bounds: {} of {} bytes", nameOf(use, place), bytes);

  if (pointer.type->isPhysicalPointer()) {
    const UInt address = UInt(b, pointer.scalars[kPointerBase]) + offset.resize(Type::I64);
    const Bool isValid = isInSomeBuffer(address, bytes);
    reportIf(context, !(isValid | isReported), access + " at device address 0x%08x%08x is not inside any buffer",
             {(address >> 32).resize(Type::I32), address.resize(Type::I32)});
    return isValid;
  }
  checkBufferDescriptor(context, pointer);
  const UInt size(b, pointer.scalars[kPointerSize]);
  const Bool fits = (size >= bytes) & (offset <= size - bytes);
  reportIf(
      context, !(fits | isReported | isExcused(context, pointer)),
      fmt::format("{} at offset %u passes the %u bytes of {}{}", access, memoryNameOf(pointer), inBinding(pointer)),
      {offset, size});
  if (place.access.space == ir::Space::Local && !isInPayload(pointer) && context.shadow) {
    context.shadow->access(pointer, extents, use, fits & !isReported);
  }
  return b.boolean(true);
}

}  // namespace lanewise::frontend
