// An acceleration structure whose header has been checked, so that any index below its counts can be read.
#pragma once

#include "jit/abi/acceleration_structure.h"
#include "jit/abi/address_table.h"

namespace lanewise::rays {

struct Tree {
  bool holds(abi::Child child) const {
    return child.count() == 0 ? child.first() < nodeCount : child.first() + child.count() <= primitiveCount;
  }
  const uint32_t* wordsOf(abi::Child leaf) const { return leaves + size_t{leaf.first()} * rows; }

  abi::StructureKind kind;  ///< No valid value if there is no structure at the address.
  uint32_t nodeCount;
  uint32_t primitiveCount;
  uint32_t instanceCount;
  uint32_t rows;  ///< Of a leaf.
  const abi::Node* nodes;
  const uint32_t* leaves;
  const abi::Instance* instances;
};

Tree openTree(const abi::AddressPages& addresses, uint64_t address);

}  // namespace lanewise::rays
