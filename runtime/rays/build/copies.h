// Copies of structures, and their serialized form. A build leaves no gap, so a compact copy is a plain one.
#pragma once

#include "runtime/rays/build/input.h"
#include "runtime/rays/build/loops.h"

namespace lanewise::rays {

/// The two UUIDs that a serialized structure starts with.
using Version = std::array<uint8_t, 32>;

/// They are all 0 if there is no structure.
struct Sizes {
  uint64_t serialized = 0;
  uint64_t bytes = 0;
  uint64_t references = 0;  ///< To bottom levels. There is one for each instance.
};

Sizes sizesOf(ConstBytes structure);

void copyBytes(ConstBytes source, std::byte* target, Loops loops);

// These write nothing unless the source is whole and the target has room.
void copyStructure(ConstBytes source, Bytes target, const Context& context, Loops loops);
void serialize(ConstBytes source, Bytes target, const Version& version, const Context& context, Loops loops);
void deserialize(ConstBytes source, Bytes target, const Version& version, const Context& context, Loops loops);

}  // namespace lanewise::rays
