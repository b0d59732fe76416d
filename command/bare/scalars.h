// The numbers of a workload as SPIR-V's literals.
#pragma once

#include "command/workload/blocks.h"

namespace lanewise::bare {

// The operands of an OpConstant of that type. SPIR-V extends the sign of a narrow signed integer.
inline std::vector<uint32_t> literalWords(const spirv::Instruction& type, const workload::Number& number) {
  const workload::Field field = workload::fieldOf(type);
  const uint64_t raw = field.encode(number);
  if (field.bits == 64) return {static_cast<uint32_t>(raw), static_cast<uint32_t>(raw >> 32)};
  return {field.isSigned() ? static_cast<uint32_t>(static_cast<int32_t>(field.decode(raw)))
                           : static_cast<uint32_t>(raw)};
}

}  // namespace lanewise::bare
