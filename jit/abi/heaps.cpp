#include "jit/abi/heaps.h"

#include <cstring>

namespace lanewise::abi {
namespace {

/// It is 0 outside the memory.
template <typename T>
T read(const void* memory, uint64_t size, uint64_t offset) {
  T value = 0;
  if (offset + sizeof value <= size) std::memcpy(&value, static_cast<const std::byte*>(memory) + offset, sizeof value);
  return value;
}

uint32_t wordAt(const AddressPages& table, uint64_t address) {
  const std::span bytes = bytesAt(table, address);
  return read<uint32_t>(bytes.data(), bytes.size(), 0);
}

uint32_t valueOf(const PushedNumber& pushed, const Bindings& bindings) {
  if (pushed.path == PushedNumber::None) return 0;
  const auto& data = bindings.pushConstants;
  const uint32_t number =
      pushed.path == PushedNumber::Direct
          ? read<uint32_t>(data.data(), data.size(), pushed.pushOffset)
          : wordAt(**bindings.addresses,
                   read<uint64_t>(data.data(), data.size(), pushed.pushOffset) + pushed.addressOffset);
  return (number >> pushed.shift & pushed.mask) * pushed.scale;
}

}  // namespace

BindingLayout skipElements(BindingLayout binding, uint32_t count) {
  binding.offset += count * binding.stride;
  binding.pushed.addressOffset += count * binding.pushed.addressStride;
  return binding;
}

const std::byte* findHeapRecord(const Bindings& bindings, const BindingLayout& binding) {
  const BoundSet* set = &bindings.sets[binding.heap];
  uint32_t offset = binding.offset + valueOf(binding.pushed, bindings);
  if (binding.place == BindingPlace::HeapSlots) {
    offset =
        read<uint32_t>(set->records, set->recordBytes, offset) % kHeapSlots * sizeof(HeapSlot) + offsetInSlot(binding);
    set = &bindings.sets[kHeapTable];
  }
  return uint64_t{offset} + sizeof(TexelBufferDescriptor) <= set->recordBytes ? set->records + offset : nullptr;
}

}  // namespace lanewise::abi
