// The outer form of a recording: a header, and a compressed CBOR value. docs/comparing.md describes it.
#pragma once

#include "command/workload/element_type.h"

namespace lanewise::compare {

constexpr uint64_t kWorkloadsVersion = 1, kProgramVersion = 2;

struct Unpacked {
  uint64_t version;
  workload::Bytes cbor;
};

// `data` follows the CBOR value in the same frame.
std::string pack(uint64_t version, std::span<const uint8_t> cbor, std::span<const uint8_t> data = {});
// Throws shader::InputError if the bytes are no recording, of a later version, or damaged.
Unpacked unpack(std::string_view bytes, const std::string& path);

}  // namespace lanewise::compare
