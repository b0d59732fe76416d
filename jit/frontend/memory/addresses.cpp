#include "jit/frontend/memory/addresses.h"

#include "jit/abi/address_table.h"

namespace lanewise::frontend {

using ir::Type;
using ir::UInt;

Location locateAddress(ir::Value table, UInt address) {
  ir::Builder& b = address.builder();
  const ir::Memory header{table, nullptr, {ir::Space::Constant, ir::Bounds::Trusted}};
  const ir::Memory pages{b.load(Type::I64, header, b.i32(offsetof(abi::AddressPages, pages))),
                         b.load(Type::I32, header, b.i32(offsetof(abi::AddressPages, bytes))),
                         {.space = ir::Space::Constant, .locality = ir::Locality::Same}};
  // The bound keeps the entry's offset from wrapping. No table is that long.
  const UInt page = min((address >> abi::kAddressPageBits).resize(Type::I32), INT32_MAX / sizeof(abi::AddressPage));
  // Read as four words, an entry is one access.
  const auto word = [&](size_t at) { return UInt(b, b.load(Type::I32, pages, page * sizeof(abi::AddressPage) + at)); };
  const UInt base = joinWords(word(offsetof(abi::AddressPage, base)), word(offsetof(abi::AddressPage, base) + 4));
  const UInt size = word(offsetof(abi::AddressPage, size));
  const UInt continues = word(offsetof(abi::AddressPage, continues));

  // Where the allocation goes on in the next page, the range starts at the address, so that no offset wraps.
  const UInt offset = address.resize(Type::I32);
  const UInt skipped = offset & continues;
  return {{base + skipped.resize(Type::I64), select(size < skipped, size - skipped, size | continues)},
          offset - skipped};
}

}  // namespace lanewise::frontend
