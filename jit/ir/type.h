// The IR's types. Integers have no sign, and an address is an I64. All are scalars but Matrix, which matrix.h
// describes.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace lanewise::ir {

enum class Type : uint8_t { Void, Bool, I8, I16, I32, I64, F16, F32, F64, Matrix };

inline constexpr std::array<std::string_view, 10> kTypeNames{"void", "bool", "i8",  "i16", "i32",
                                                             "i64",  "f16",  "f32", "f64", "matrix"};

constexpr std::string_view nameOf(Type type) { return kTypeNames[static_cast<size_t>(type)]; }
constexpr unsigned bitsOf(Type type) {
  return std::array{0U, 1U, 8U, 16U, 32U, 64U, 16U, 32U, 64U, 32U}[static_cast<size_t>(type)];
}
constexpr unsigned bytesOf(Type type) { return bitsOf(type) / 8; }
constexpr bool isFloat(Type type) { return type >= Type::F16 && type <= Type::F64; }
constexpr bool isInteger(Type type) { return type >= Type::I8 && type <= Type::I64; }
constexpr Type integerType(unsigned bits) {
  return bits == 8 ? Type::I8 : bits == 16 ? Type::I16 : bits == 32 ? Type::I32 : Type::I64;
}
constexpr Type floatType(unsigned bits) { return bits == 16 ? Type::F16 : bits == 32 ? Type::F32 : Type::F64; }

/// The value of the type whose every bit is set.
constexpr uint64_t onesOf(Type type) { return bitsOf(type) == 64 ? ~uint64_t{0} : (uint64_t{1} << bitsOf(type)) - 1; }
constexpr uint64_t signBitOf(Type type) { return onesOf(type) - (onesOf(type) >> 1); }
constexpr int64_t signExtend(uint64_t bits, Type type) {
  return static_cast<int64_t>(((bits & onesOf(type)) ^ signBitOf(type)) - signBitOf(type));
}

}  // namespace lanewise::ir
