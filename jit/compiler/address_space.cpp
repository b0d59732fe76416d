#include "jit/compiler/address_space.h"

#include <algorithm>
#include <set>

namespace lanewise::compiler {
namespace {

using Bounds = std::pair<uint64_t, uint64_t>;

}  // namespace

abi::AddressRange AddressSpace::Snapshot::find(uint64_t address, uint64_t bytes) const {
  const auto after = std::ranges::upper_bound(buffers_, address, {}, &Bounds::first);
  if (after == buffers_.begin()) return {};
  const auto [start, end] = *std::prev(after);
  if (address >= end || bytes > end - address) return {};
  return {start, end - bytes - start + 1};
}

void AddressSpace::add(const void* owner, uint64_t address, uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  if (buffers_.try_emplace(owner, address, address + bytes).second) snapshot_ = nullptr;
}

void AddressSpace::remove(const void* owner) {
  const std::lock_guard lock(mutex_);
  if (buffers_.erase(owner) != 0) snapshot_ = nullptr;
}

void AddressSpace::removeAllIn(uint64_t address, uint64_t bytes) {
  const auto isGone = [&](const auto& entry) { return entry.second.first - address < bytes; };
  const std::lock_guard lock(mutex_);
  if (std::erase_if(buffers_, isGone) != 0) snapshot_ = nullptr;
}

std::shared_ptr<const AddressSpace::Snapshot> AddressSpace::snapshot() {
  const std::lock_guard lock(mutex_);
  if (snapshot_) return snapshot_;
  std::set<Bounds> sorted;
  for (const auto& entry : buffers_) sorted.insert(entry.second);
  auto made = std::make_shared<Snapshot>();
  for (const Bounds& bounds : sorted) {
    if (made->buffers_.empty() || bounds.second > made->buffers_.back().second) made->buffers_.push_back(bounds);
  }
  return snapshot_ = made;
}

}  // namespace lanewise::compiler
