// Finds the memory that a device address stands for. jit/abi/address_table.h has the model.
#pragma once

#include "jit/ir/typed.h"

namespace lanewise::frontend {

/// A place in a range of memory.
struct Location {
  ir::Memory memory;
  ir::UInt offset;
};

/// The range holds all of the allocation that a 32-bit offset from the address can reach. It is empty for an address
/// that belongs to no allocation. `table` is the address of the abi::AddressPages.
Location locateAddress(ir::Value table, ir::UInt address);

}  // namespace lanewise::frontend
