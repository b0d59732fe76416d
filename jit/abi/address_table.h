// How a device address leads to memory. It is no pointer of the host's: its high word chooses a page of 4 GiB from a
// table, and its low word is an offset into that page. So an access through an address is checked against a size, as
// one through a descriptor is, and a wrong address reaches nothing but the device's own allocations.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

namespace lanewise::abi {

inline constexpr unsigned kAddressPageBits = 32;

/// All zeros is a page without memory.
struct AddressPage {
  uint64_t base = 0;  ///< The host's pointer to the page's first byte.
  /// The bytes from there to the end of the allocation, if that is in this page. If it is in the next one, the bytes
  /// there. Otherwise UINT32_MAX.
  uint32_t size = 0;
  uint32_t continues = 0;  ///< All ones if the allocation fills this page.
};

struct AddressPages {
  const AddressPage* pages = nullptr;
  uint32_t bytes = 0;  ///< Of the list of pages.
};

/// From an address to the end of its allocation. Empty if it is in none.
inline std::span<const std::byte> bytesAt(const AddressPages& table, uint64_t address) {
  const std::span pages(table.pages, table.bytes / sizeof(AddressPage));
  const uint64_t first = address >> kAddressPageBits;
  uint64_t last = first;
  while (last < pages.size() && pages[last].continues != 0) ++last;
  if (last >= pages.size()) return {};
  const uint64_t end = (last << kAddressPageBits) + pages[last].size;
  if (address >= end) return {};
  return {reinterpret_cast<const std::byte*>(pages[first].base + (address & UINT32_MAX)), end - address};
}

/// The list is replaced when it has to grow, which may happen while kernels run.
using AddressTable = std::atomic<const AddressPages*>;

inline constexpr AddressPages kNoAddressPages;
inline constexpr AddressTable kEmptyAddressTable{&kNoAddressPages};

}  // namespace lanewise::abi
