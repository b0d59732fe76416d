// An acceleration structure whose header has been checked, so that any index below its counts can be read.
#pragma once

#include "jit/abi/acceleration_structure.h"
#include "jit/abi/address_table.h"

namespace lanewise::rays {

struct Tree {
  abi::StructureKind kind = {};  ///< No valid value if there is no structure at the address.
  uint32_t nodeCount = 0;
  uint32_t primitiveCount = 0;
  uint32_t instanceCount = 0;
  const abi::Node* nodes = nullptr;
  const uint32_t* leaves = nullptr;
  const abi::Instance* instances = nullptr;
};

Tree openTree(const abi::AddressPages& addresses, uint64_t address);

}  // namespace lanewise::rays
