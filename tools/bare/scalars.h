// Between SPIR-V's scalar types and the numbers of a workload.
#pragma once

#include "tools/spirv/module.h"
#include "tools/workload/element_type.h"

namespace lanewise::bare {

inline workload::Field fieldOf(const spirv::Instruction& type) {
  using workload::Numeric;
  if (type.op == spv::OpTypeFloat) return {.bits = type[0], .numeric = Numeric::Float};
  if (type.op == spv::OpTypeInt) return {.bits = type[0], .numeric = type[1] != 0 ? Numeric::Sint : Numeric::Uint};
  return {};
}

// The operands of an OpConstant of that type. SPIR-V extends the sign of a narrow signed integer.
inline std::vector<uint32_t> literalWords(const spirv::Instruction& type, const workload::Number& number) {
  const workload::Field field = fieldOf(type);
  const uint64_t raw = field.encode(number);
  if (field.bits == 64) return {static_cast<uint32_t>(raw), static_cast<uint32_t>(raw >> 32)};
  return {field.isSigned() ? static_cast<uint32_t>(static_cast<int32_t>(field.decode(raw)))
                           : static_cast<uint32_t>(raw)};
}

}  // namespace lanewise::bare
