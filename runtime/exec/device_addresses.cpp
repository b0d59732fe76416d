#include "runtime/exec/device_addresses.h"

#include <algorithm>
#include <bit>

namespace lanewise::exec {
namespace {

using abi::kAddressPageBits;

constexpr uint64_t kPageBytes = uint64_t{1} << kAddressPageBits;
/// So many other allocations are freed before one's pages are used again. Until then a stale address leads nowhere.
constexpr size_t kQuarantine = 1024;
constexpr uint64_t kFewestPages = 256;

/// With the one before the allocation.
uint64_t pagesFor(std::span<const std::byte> bytes) { return 2 + bytes.size() / kPageBytes; }
uint64_t firstPageOf(uint64_t address) { return (address >> kAddressPageBits) - 1; }

/// `rest` is the number of bytes from `base` to the end of the allocation.
abi::AddressPage pageAt(uint64_t base, uint64_t rest) {
  if (rest < kPageBytes) return {base, static_cast<uint32_t>(rest), 0};
  return {base, static_cast<uint32_t>(std::min(rest - kPageBytes, kPageBytes - 1)), UINT32_MAX};
}

}  // namespace

uint64_t DeviceAddresses::findPages(uint64_t count) {
  if (std::deque<uint64_t>& freed = freed_[count]; freed.size() > kQuarantine) {
    const uint64_t first = freed.front();
    freed.pop_front();
    return first;
  }
  if (generations_.empty() || pagesUsed_ + count > generations_.back().pages.size()) {
    std::vector<abi::AddressPage> pages(std::bit_ceil(std::max(pagesUsed_ + count, kFewestPages)));
    if (!generations_.empty()) std::ranges::copy(generations_.back().pages, pages.begin());
    const abi::AddressPages view{pages.data(), static_cast<uint32_t>(std::span(pages).size_bytes())};
    table_ = &generations_.emplace_back(Generation{std::move(pages), view}).view;
  }
  pagesUsed_ += count;
  return pagesUsed_ - count;
}

uint64_t DeviceAddresses::addressOf(const void* owner, std::span<std::byte> bytes) {
  const std::lock_guard lock(mutex_);
  if (const auto known = addresses_.find(owner); known != addresses_.end()) return known->second;
  const uint64_t first = findPages(pagesFor(bytes));
  const uint64_t address = (first + 1) << kAddressPageBits;
  allocations_[address] = bytes;
  addresses_[owner] = address;

  abi::AddressPage* page = &generations_.back().pages[first];
  const auto base = reinterpret_cast<uint64_t>(bytes.data());
  // An offset from the page before wraps, and so lands where it would in the first one.
  *page++ = pageAt(base, std::min(bytes.size(), kPageBytes - 1));
  for (uint64_t start = 0; start <= bytes.size(); start += kPageBytes)
    *page++ = pageAt(base + start, bytes.size() - start);
  return address;
}

uint64_t DeviceAddresses::remove(const void* owner) noexcept {
  const std::lock_guard lock(mutex_);
  const auto known = addresses_.extract(owner);
  if (!known) return 0;
  const uint64_t first = firstPageOf(known.mapped());
  const uint64_t count = pagesFor(allocations_.extract(known.mapped()).mapped());
  std::fill_n(&generations_.back().pages[first], count, abi::AddressPage{});
  try {
    freed_[count].push_back(first);
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the pages only stay unused.
  }
  return known.mapped();
}

std::span<std::byte> DeviceAddresses::bytesAt(uint64_t address, uint64_t size) const {
  const std::lock_guard lock(mutex_);
  const auto after = allocations_.upper_bound(address);
  if (after == allocations_.begin()) return {};
  const auto& [start, bytes] = *std::prev(after);
  const uint64_t offset = address - start;
  return offset < bytes.size() ? bytes.subspan(offset, std::min(size, bytes.size() - offset)) : std::span<std::byte>();
}

}  // namespace lanewise::exec
