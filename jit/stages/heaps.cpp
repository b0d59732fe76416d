#include "jit/stages/heaps.h"

#include "jit/abi/heaps.h"
#include "jit/frontend/memory/addresses.h"
#include "jit/stages/arguments.h"

namespace lanewise::stages {

using namespace ir;
using abi::BindingPlace;

namespace {

Memory restOf(const Memory& memory, UInt offset) {
  Builder& b = offset.builder();
  return {
      UInt(b, memory.base) + offset.resize(Type::I64), max(UInt(b, memory.size), offset) - offset, {Space::Constant}};
}

}  // namespace

Value addressPages(Builder& b, Value bindings) {
  return loadField(b, Type::I64, loadField(b, Type::I64, bindings, offsetof(abi::Bindings, addresses)), 0);
}

Memory MappedElement::bound(uint32_t set) const {
  const size_t at = offsetof(abi::Bindings, sets) + set * sizeof(abi::BoundSet);
  return {loadField(b_, Type::I64, bindings_, at + offsetof(abi::BoundSet, records)),
          loadField(b_, Type::I32, bindings_, at + offsetof(abi::BoundSet, recordBytes)),
          {Space::Constant}};
}

Memory MappedElement::pushData() const {
  return {UInt(b_, bindings_) + offsetof(abi::Bindings, pushConstants),
          b_.i32(abi::kMaxPushConstantBytes),
          {Space::Constant}};
}

Memory MappedElement::recordData() const {
  return record_.table.base ? restOf(record_.table, record_.offset) : Memory{b_.i64(0), b_.i32(0), {Space::Constant}};
}

Memory MappedElement::memoryAt(UInt address) const {
  const auto [memory, start] = frontend::locateAddress(addressPages(b_, bindings_), address);
  return restOf(memory, start);
}

UInt MappedElement::pushed(Type type) const {
  const abi::PushedNumber& pushed = binding_.pushed;
  if (pushed.path == abi::PushedNumber::None) return {b_, b_.constant(type, 0)};
  if (pushed.path == abi::PushedNumber::Direct) return {b_, b_.load(type, pushData(), b_.i32(pushed.pushOffset))};
  if (pushed.path == abi::PushedNumber::Record) return {b_, b_.load(type, recordData(), b_.i32(pushed.pushOffset))};
  const UInt address(b_, b_.load(Type::I64, pushData(), b_.i32(pushed.pushOffset)));
  return {b_, b_.load(type, memoryAt(address), element_ * pushed.addressStride + pushed.addressOffset)};
}

UInt MappedElement::offset() const {
  const abi::PushedNumber& number = binding_.pushed;
  return (pushed(Type::I32) >> number.shift & number.mask) * number.scale + element_ * binding_.stride +
         binding_.offset;
}

Memory MappedElement::buffer() const {
  if (binding_.place == BindingPlace::Address) {
    const bool isStructure = abi::HeapKey::decode(binding_.set).resource == abi::HeapResource::AccelerationStructure;
    return isStructure ? Memory{pushed(Type::I64), b_.i32(0)} : memoryAt(pushed(Type::I64));
  }
  if (binding_.place == BindingPlace::RecordData) return restOf(recordData(), offset());
  if (binding_.place == BindingPlace::PushData) return restOf(pushData(), offset());
  const Memory heap = bound(binding_.heap);
  const UInt start = offset();
  if (binding_.place == BindingPlace::HeapData) return restOf(heap, start);
  return {b_.load(Type::I64, heap, start + offsetof(abi::BufferDescriptor, base)),
          b_.load(Type::I32, heap, start + offsetof(abi::BufferDescriptor, size))};
}

Value MappedElement::record(Value otherwise) const {
  Memory records = bound(binding_.heap);
  UInt start = offset();
  if (binding_.place == BindingPlace::HeapSlots) {
    const UInt slot = UInt(b_, b_.load(Type::I32, records, start)) & (abi::kHeapSlots - 1);
    start = slot * sizeof(abi::HeapSlot) + abi::offsetInSlot(binding_);
    records = bound(abi::kHeapTable);
  }
  const Memory rest = restOf(records, start);
  return b_.select(UInt(b_, rest.size) >= sizeof(abi::TexelBufferDescriptor), rest.base, otherwise);
}

}  // namespace lanewise::stages
