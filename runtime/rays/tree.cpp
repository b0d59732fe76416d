#include "runtime/rays/tree.h"

#include "runtime/rays/build/layout.h"

namespace lanewise::rays {

Tree openTree(const abi::AddressPages& addresses, uint64_t address) {
  const std::span bytes = abi::bytesAt(addresses, address);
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
