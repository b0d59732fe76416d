#include "runtime/rays/tree.h"

#include "runtime/rays/build/layout.h"

namespace lanewise::rays {
namespace {

/// From an address to the end of its allocation.
std::span<const std::byte> bytesAt(const abi::AddressPages& table, uint64_t address) {
  const std::span pages(table.pages, table.bytes / sizeof(abi::AddressPage));
  const uint64_t first = address >> abi::kAddressPageBits;
  uint64_t last = first;
  while (last < pages.size() && pages[last].continues != 0) ++last;
  if (last >= pages.size()) return {};
  const uint64_t end = (last << abi::kAddressPageBits) + pages[last].size;
  if (address >= end) return {};
  return {reinterpret_cast<const std::byte*>(pages[first].base + (address & UINT32_MAX)), end - address};
}

}  // namespace

Tree openTree(const abi::AddressPages& addresses, uint64_t address) {
  const std::span bytes = bytesAt(addresses, address);
  const std::optional<abi::StructureHeader> found = headerOf(bytes);
  if (!found || reinterpret_cast<uintptr_t>(bytes.data()) % alignof(abi::Instance) != 0) return {};
  const abi::StructureHeader& header = *found;
  return {header.kind,
          header.nodeCount,
          header.primitiveCount,
          header.instanceCount,
          rowsOf(header.kind),
          reinterpret_cast<const abi::Node*>(bytes.data() + header.nodes),
          reinterpret_cast<const uint32_t*>(bytes.data() + header.leaves),
          reinterpret_cast<const abi::Instance*>(bytes.data() + abi::kFirstInstance)};
}

}  // namespace lanewise::rays
