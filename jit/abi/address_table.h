// How a device address leads to memory. It is no pointer of the host's: its high word chooses a page of 4 GiB from a
// table, and its low word is an offset into that page. So an access through an address is checked against a size, as
// one through a descriptor is, and a wrong address reaches nothing but the device's own allocations.
#pragma once

#include <atomic>
#include <cstdint>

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

/// The list is replaced when it has to grow, which may happen while kernels run.
using AddressTable = std::atomic<const AddressPages*>;

inline constexpr AddressPages kNoAddressPages;
inline constexpr AddressTable kEmptyAddressTable{&kNoAddressPages};

}  // namespace lanewise::abi
