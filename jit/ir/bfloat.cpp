// A number with more bits than an f32 is first rounded to odd: toward zero, with the last bit set if anything was lost.
// Rounding that again gives what one rounding would have.
#include "jit/ir/bfloat.h"

namespace lanewise::ir {
namespace {

Float roundedToOdd(Float x) {
  if (x.type() != Type::F64) return x.resize(Type::F32);
  const Float cut = narrow(x, Type::F32, Rounding::TowardZero);
  return asFloat(select(cut.resize(Type::F64) == x, asBits(cut), asBits(cut) | 1));
}

/// What carries into the upper half exactly where the magnitude is to be rounded up.
UInt biasOf(UInt bits, Rounding rounding) {
  if (rounding == Rounding::NearestEven) return (bits >> 16 & 1) + 0x7FFF;
  if (rounding == Rounding::TowardZero) return bits & 0;
  const Bool isNegative = Int(bits) < 0;
  return select(rounding == Rounding::Down ? isNegative : !isNegative, UInt(0xFFFF), UInt(0));
}

}  // namespace

Float fromBFloat(UInt bits) { return asFloat(bits.resize(Type::I32) << 16); }

UInt toBFloat(Float x, Rounding rounding) {
  constexpr uint32_t kQuietBit = 1 << 22;
  const Float single = roundedToOdd(x);
  const UInt bits = asBits(single);
  // A NaN whose upper half is one already keeps its bits.
  const UInt nan = select((bits & 0xFFFF) == 0, bits, bits | kQuietBit);
  return (select(isNan(single), nan, bits + biasOf(bits, rounding)) >> 16).resize(Type::I16);
}

UInt integerToBFloat(UInt x, bool isSigned) {
  if (x.type() == Type::I64) {
    constexpr uint64_t kLost = 0x7FF;  // What a double may lack of 64 bits.
    const Bool isLong = (isSigned ? UInt(abs(Int(x))) : x) >= uint64_t{1} << 53;
    x = select(isLong, (x | ((x & kLost) + kLost)) & ~kLost, x);
  }
  const Type exact = bitsOf(x.type()) < 32 ? Type::F32 : Type::F64;
  return toBFloat(isSigned ? toFloat(Int(x), exact) : toFloat(x, exact), Rounding::NearestEven);
}

}  // namespace lanewise::ir
