// Plans and journals as CBOR. docs/programs.md lists the keys of a journal, since recordings hold it.
#pragma once

#include "command/capture/journal.h"

namespace lanewise::capture {

using Encoded = std::vector<uint8_t>;

Encoded encode(const Plan& plan);
Encoded encode(const Journal& journal);
// Both throw for bytes of another form.
Plan decodePlan(std::span<const uint8_t> bytes);
Journal decodeJournal(std::span<const uint8_t> bytes);

}  // namespace lanewise::capture
