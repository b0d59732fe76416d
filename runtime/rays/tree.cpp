#include "runtime/rays/tree.h"

#include <cstring>
#include <span>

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
  abi::StructureHeader header;
  if (bytes.size() < sizeof header) return {};
  std::memcpy(&header, bytes.data(), sizeof header);

  const uint64_t rows = header.kind == abi::StructureKind::Triangles ? abi::kTriangleRows : abi::kBoxRows;
  const auto holds = [&](uint64_t offset, uint64_t size) {
    return offset <= bytes.size() && size <= bytes.size() - offset;
  };
  const bool isAligned = (reinterpret_cast<uintptr_t>(bytes.data()) | header.nodes) % alignof(abi::Instance) == 0 &&
                         header.leaves % 4 == 0;
  if (!isAligned || header.nodeCount == 0 || !holds(header.nodes, header.nodeCount * sizeof(abi::Node)) ||
      !holds(header.leaves, header.primitiveCount * rows * sizeof(uint32_t) + abi::kLeafSlack) ||
      !holds(abi::kFirstInstance, header.instanceCount * sizeof(abi::Instance))) {
    return {};
  }
  return {header.kind,
          header.nodeCount,
          header.primitiveCount,
          header.instanceCount,
          static_cast<uint32_t>(rows),
          reinterpret_cast<const abi::Node*>(bytes.data() + header.nodes),
          reinterpret_cast<const uint32_t*>(bytes.data() + header.leaves),
          reinterpret_cast<const abi::Instance*>(bytes.data() + abi::kFirstInstance)};
}

}  // namespace lanewise::rays
