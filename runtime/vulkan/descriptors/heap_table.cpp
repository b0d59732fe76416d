#include "runtime/vulkan/descriptors/heap_table.h"

namespace lanewise::vulkan {

// Records are told apart by their bytes, so they must have no padding.
static_assert(sizeof(abi::ImageDescriptor) == sizeof(abi::TexelBufferDescriptor) + sizeof(abi::ViewLayout) + 36);

HeapTable::Owner::~Owner() {
  if (slots_.empty()) return;
  const std::lock_guard lock(table_.mutex_);
  for (const auto& [bytes, slot] : slots_) {
    table_.slots()[slot] = {};
    table_.freed_.push_back(slot);
  }
}

abi::HeapSlot* HeapTable::slots() {
  if (memory_.size() == 0) {
    freed_.reserve(abi::kHeapSlots);  // So that freeing cannot fail.
    memory_ = exec::HostMemory(abi::kHeapSlots * sizeof(abi::HeapSlot));
  }
  return reinterpret_cast<abi::HeapSlot*>(memory_.data());
}

abi::BoundSet HeapTable::bound() {
  const std::lock_guard lock(mutex_);
  return {.records = reinterpret_cast<const std::byte*>(slots()),
          .recordBytes = abi::kHeapSlots * sizeof(abi::HeapSlot)};
}

uint32_t HeapTable::slotOf(Owner& owner, const abi::HeapSlot& contents) {
  std::string bytes(reinterpret_cast<const char*>(&contents), sizeof contents);
  const std::lock_guard lock(mutex_);
  if (const auto known = owner.slots_.find(bytes); known != owner.slots_.end()) return known->second;
  const uint32_t slot = freed_.empty() ? used_ : freed_.back();
  if (slot == abi::kHeapSlots) throw std::bad_alloc();
  slots()[slot] = contents;
  owner.slots_.emplace(std::move(bytes), slot);
  freed_.empty() ? void(++used_) : freed_.pop_back();
  return slot;
}

}  // namespace lanewise::vulkan
