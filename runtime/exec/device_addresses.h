// Gives allocations their device addresses, and keeps the table through which kernels find them.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "jit/abi/address_table.h"

namespace lanewise::exec {

/// Several threads may use it at once. An allocation starts a page, and also owns the page before, since programs
/// subtract a first index from an address and leave it to the shader to add that again.
class DeviceAddresses {
 public:
  /// The address of the first of these bytes. The first call for an owner chooses it.
  uint64_t addressOf(const void* owner, std::span<std::byte> bytes);
  /// Makes the owner's addresses lead nowhere. Gives the first of them, or 0 if it had none.
  uint64_t remove(const void* owner) noexcept;
  /// From an address on, cut at the end of its allocation. It is empty if there is none.
  std::span<std::byte> bytesAt(uint64_t address, uint64_t size = UINT64_MAX) const;

  const abi::AddressTable& table() const { return table_; }

 private:
  struct Generation {
    std::vector<abi::AddressPage> pages;
    abi::AddressPages view;
  };

  /// The first of `count` unused pages in a row, which the newest generation holds.
  uint64_t findPages(uint64_t count);

  mutable std::mutex mutex_;
  std::map<const void*, uint64_t> addresses_;             ///< By owner.
  std::map<uint64_t, std::span<std::byte>> allocations_;  ///< By address.
  std::map<uint64_t, std::deque<uint64_t>> freed_;        ///< Runs of pages by their length, the oldest first.
  uint64_t pagesUsed_ = 1;                                ///< The first page holds the null address.
  std::deque<Generation> generations_;                    ///< A running kernel may still read an old one.
  abi::AddressTable table_{&abi::kNoAddressPages};
};

}  // namespace lanewise::exec
