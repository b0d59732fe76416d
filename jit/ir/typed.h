// Typed values with operators, so that code which generates IR reads as scalar maths:
//   Float lit = max(fma(nx, lx, ny * ly), 0.0f);
// A literal takes the type of the value beside it. Nothing is contracted: a fused multiply-add is written `fma`.
#pragma once

#include <bit>
#include <concepts>

#include "jit/ir/builder.h"

namespace lanewise::ir {

/// A value and the builder that it belongs to, or a literal that has not met a value yet.
template <typename Self>
class Typed {
 public:
  Typed() = default;
  Typed(Builder& builder, Value value) : builder_(&builder), value_(value) {}

  Builder& builder() const { return *builder_; }
  Type type() const { return value_->type; }
  Value value() const { return value_; }
  /// As a template, it does not bring in the built-in operators on pointers.
  template <std::same_as<Value> Same>
  operator Same() const {
    return value_;
  }
  /// The value; a literal becomes a constant of the given type.
  Value in(Builder& builder, Type type) const { return value_ ? value_ : Self::literal(builder, type, literal_); }

 protected:
  explicit Typed(uint64_t literal) : literal_(literal) {}

  /// At least one of the operands is not a literal.
  template <typename Result = Self, typename... Operands>
  static Result apply(Op op, const Operands&... operands) {
    const Typed* bound = nullptr;
    ((bound = operands.value_ ? &operands : bound), ...);
    return {*bound->builder_, bound->builder_->emit(op, {operands.in(*bound->builder_, bound->type())...})};
  }
  /// Between two literals, the result is 32 bits wide.
  template <typename Condition>
  static Self choose(Condition condition, const Typed& x, const Typed& y) {
    Builder& b = condition.builder();
    const Type type = x.value_ ? x.type() : y.value_ ? y.type() : Self::kDefaultType;
    return {b, b.select(condition, x.in(b, type), y.in(b, type))};
  }

 private:
  Builder* builder_ = nullptr;
  Value value_ = nullptr;
  uint64_t literal_ = 0;
};

class Bool : public Typed<Bool> {
 public:
  static constexpr Type kDefaultType = Type::Bool;
  using Typed::Typed;
  Bool(std::same_as<bool> auto literal) : Typed(uint64_t{literal}) {}
  static Value literal(Builder& b, Type type, uint64_t bits) { return b.constant(type, bits); }

  friend Bool operator&(Bool x, Bool y) { return apply(Op::And, x, y); }
  friend Bool operator|(Bool x, Bool y) { return apply(Op::Or, x, y); }
  friend Bool operator^(Bool x, Bool y) { return apply(Op::Xor, x, y); }
  friend Bool operator!(Bool x) { return x ^ true; }
  Bool& operator&=(Bool y) { return *this = *this & y; }
  Bool& operator|=(Bool y) { return *this = *this | y; }
  template <std::same_as<Bool> Same>
  friend Bool select(Bool condition, Same x, Same y) {
    return choose(condition, x, y);
  }
};

template <bool kSigned>
class Integer : public Typed<Integer<kSigned>> {
  using Base = Typed<Integer>;
  static Bool compare(Op op, Integer x, Integer y) { return Base::template apply<Bool>(op, x, y); }
  static Integer binary(Op op, Integer x, Integer y) { return Base::apply(op, x, y); }
  static Integer pick(Bool condition, Integer x, Integer y) { return Base::choose(condition, x, y); }

 public:
  static constexpr Type kDefaultType = Type::I32;
  Integer() = default;
  Integer(Builder& builder, Value value) : Base(builder, value) {}
  Integer(std::integral auto literal) : Base(static_cast<uint64_t>(literal)) {}
  /// The same bits, with the other signedness.
  explicit Integer(Integer<!kSigned> other) : Base(other.builder(), other.value()) {}
  static Value literal(Builder& b, Type type, uint64_t bits) { return b.constant(type, bits); }

  Integer resize(Type type) const { return {this->builder(), this->builder().resize(type, *this, kSigned)}; }

  friend Integer operator+(Integer x, Integer y) { return binary(Op::Add, x, y); }
  friend Integer operator-(Integer x, Integer y) { return binary(Op::Sub, x, y); }
  friend Integer operator*(Integer x, Integer y) { return binary(Op::Mul, x, y); }
  friend Integer operator/(Integer x, Integer y) { return binary(kSigned ? Op::SDiv : Op::UDiv, x, y); }
  friend Integer operator%(Integer x, Integer y) { return binary(kSigned ? Op::SRem : Op::URem, x, y); }
  friend Integer operator&(Integer x, Integer y) { return binary(Op::And, x, y); }
  friend Integer operator|(Integer x, Integer y) { return binary(Op::Or, x, y); }
  friend Integer operator^(Integer x, Integer y) { return binary(Op::Xor, x, y); }
  friend Integer operator<<(Integer x, Integer y) { return binary(Op::Shl, x, y); }
  friend Integer operator>>(Integer x, Integer y) { return binary(kSigned ? Op::AShr : Op::LShr, x, y); }
  friend Integer operator-(Integer x) { return binary(Op::Sub, 0, x); }
  friend Integer operator~(Integer x) { return binary(Op::Xor, x, -1); }
  friend Integer min(Integer x, Integer y) { return binary(kSigned ? Op::SMin : Op::UMin, x, y); }
  friend Integer max(Integer x, Integer y) { return binary(kSigned ? Op::SMax : Op::UMax, x, y); }
  friend Integer clamp(Integer x, Integer low, Integer high) { return min(max(x, low), high); }
  friend Integer abs(Integer x) { return {x.builder(), x.builder().emit(Op::Abs, {x})}; }
  friend Integer select(Bool condition, Integer x, Integer y) { return pick(condition, x, y); }
  friend Bool operator==(Integer x, Integer y) { return compare(Op::Eq, x, y); }
  friend Bool operator!=(Integer x, Integer y) { return compare(Op::Ne, x, y); }
  friend Bool operator<(Integer x, Integer y) { return compare(kSigned ? Op::SLt : Op::ULt, x, y); }
  friend Bool operator<=(Integer x, Integer y) { return compare(kSigned ? Op::SLe : Op::ULe, x, y); }
  friend Bool operator>(Integer x, Integer y) { return y < x; }
  friend Bool operator>=(Integer x, Integer y) { return y <= x; }
  Integer& operator+=(Integer y) { return *this = *this + y; }
  Integer& operator|=(Integer y) { return *this = *this | y; }
};
using Int = Integer<true>;
using UInt = Integer<false>;

class Float : public Typed<Float> {
 public:
  static constexpr Type kDefaultType = Type::F32;
  Float() = default;
  Float(Builder& builder, Value value) : Typed(builder, value) {}
  Float(std::floating_point auto literal) : Typed(std::bit_cast<uint64_t>(static_cast<double>(literal))) {}
  static Value literal(Builder& b, Type type, uint64_t bits) { return b.real(type, std::bit_cast<double>(bits)); }

  Float resize(Type type) const { return {builder(), builder().emit(Op::FConvert, type, {*this})}; }

  friend Float operator+(Float x, Float y) { return apply(Op::FAdd, x, y); }
  friend Float operator-(Float x, Float y) { return apply(Op::FSub, x, y); }
  friend Float operator*(Float x, Float y) { return apply(Op::FMul, x, y); }
  friend Float operator/(Float x, Float y) { return apply(Op::FDiv, x, y); }
  friend Float operator-(Float x) { return apply(Op::FNeg, x); }
  friend Float fma(Float x, Float y, Float z) { return apply(Op::Fma, x, y, z); }
  /// These give the second operand if either is NaN, so `clamp` turns NaN into `low`.
  friend Float min(Float x, Float y) { return apply(Op::FMin, x, y); }
  friend Float max(Float x, Float y) { return apply(Op::FMax, x, y); }
  friend Float clamp(Float x, Float low, Float high) { return min(max(x, low), high); }
  friend Float abs(Float x) { return apply(Op::FAbs, x); }
  friend Float sqrt(Float x) { return apply(Op::Sqrt, x); }
  friend Float floor(Float x) { return apply(Op::Floor, x); }
  friend Float ceil(Float x) { return apply(Op::Ceil, x); }
  friend Float trunc(Float x) { return apply(Op::RoundZero, x); }
  friend Float roundEven(Float x) { return apply(Op::RoundEven, x); }
  friend Float select(Bool condition, Float x, Float y) { return choose(condition, x, y); }
  friend Bool operator==(Float x, Float y) { return apply<Bool>(Op::FEq, x, y); }
  friend Bool operator!=(Float x, Float y) { return apply<Bool>(Op::FNe, x, y); }
  friend Bool operator<(Float x, Float y) { return apply<Bool>(Op::FLt, x, y); }
  friend Bool operator<=(Float x, Float y) { return apply<Bool>(Op::FLe, x, y); }
  friend Bool operator>(Float x, Float y) { return y < x; }
  friend Bool operator>=(Float x, Float y) { return y <= x; }
  Float& operator+=(Float y) { return *this = *this + y; }
  Float& operator*=(Float y) { return *this = *this * y; }
};

template <bool kSigned>
Float toFloat(Integer<kSigned> x, Type type = Type::F32) {
  return {x.builder(), x.builder().emit(kSigned ? Op::SToF : Op::UToF, type, {x})};
}
/// One instruction each, for an f32. What is out of range, and NaN, gives INT32_MIN.
inline Int truncToInt(Float x) { return {x.builder(), x.builder().emit(Op::TruncToInt, {x})}; }
inline Int roundToInt(Float x) { return {x.builder(), x.builder().emit(Op::RoundToInt, {x})}; }

inline UInt asBits(Float x) { return {x.builder(), x.builder().bitcast(integerType(bitsOf(x.type())), x)}; }
template <bool kSigned>
Float asFloat(Integer<kSigned> x) {
  return {x.builder(), x.builder().bitcast(floatType(bitsOf(x.type())), x)};
}

/// The i64 whose halves are two i32.
inline UInt joinWords(UInt low, UInt high) { return low.resize(Type::I64) | high.resize(Type::I64) << 32; }

inline UInt laneIndex(Builder& b) { return {b, b.laneIndex()}; }
inline Bool active(Builder& b) { return {b, b.emit(Op::Active)}; }
/// Whether the condition holds in any active lane, and a bit for each active lane in which it does.
inline Bool any(Bool x) { return {x.builder(), x.builder().emit(Op::Any, {x & active(x.builder())})}; }
inline UInt ballot(Bool x) { return {x.builder(), x.builder().emit(Op::Ballot, {x & active(x.builder())})}; }
template <typename T>
T shuffle(T x, UInt lane) {
  return {x.builder(), x.builder().emit(Op::Shuffle, {x, lane.in(x.builder(), Type::I32)})};
}

/// A variable of one of the types above, for values that leave an `if` or go around a loop.
template <typename T>
class Var {
 public:
  Var(Builder& b, Type type) : builder_(&b), variable_(b.variable(type)) {}
  explicit Var(T initial) : Var(initial.builder(), initial.type()) { set(initial); }

  T get() const { return {*builder_, builder_->get(variable_)}; }
  void set(T value) const { builder_->set(variable_, value.in(*builder_, variable_->type)); }

 private:
  Builder* builder_;
  Value variable_;
};

}  // namespace lanewise::ir
