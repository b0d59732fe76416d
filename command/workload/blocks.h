// The members of a shader's buffer blocks, as runs of typed elements.
#pragma once

#include "command/spirv/types.h"
#include "command/workload/element_type.h"

namespace lanewise::workload {

// A run of equal elements within a resource.
struct Part {
  std::string label;
  ElementType type;
  uint64_t byteOffset = 0, count = 1;
};

// The count of a runtime array is 0.
struct BlockMember : Part {
  spirv::Id declaredType;
  // The buffer addresses in an element, which are not among its fields: their offsets, and the types pointed to.
  std::vector<std::pair<uint64_t, spirv::Id>> addresses;
};

// Leaves out members that have no size. Throws Unsupported.
std::vector<BlockMember> membersOf(const spirv::Module& module, const spirv::Types& types, spirv::Id block);

Field fieldOf(const spirv::Instruction& scalarType);

}  // namespace lanewise::workload
