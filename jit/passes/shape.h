// How a value differs from lane to lane, and how each operation changes that.
#pragma once

#include <array>
#include <set>

#include "jit/ir/function.h"

namespace lanewise::passes {

/// By lane, modulo the value's width. The first lane of each run has 0.
using Offsets = std::array<uint64_t, ir::kMaxWidth>;

/// The shortest run that is worth a scalar of its own: a quad.
inline constexpr unsigned kMinRun = 4;

/// The lanes of a batch fall into runs. In each, the value is that of the run's first lane plus a known offset:
///
///   uniform      one run, no offsets                 a push constant
///   strided      one run with offsets                gl_GlobalInvocationID.x * 16
///   per row      runs of a row, with offsets         y * pitch + x, in an 8 x 8 workgroup
///   varying      runs of one lane
///
/// Only i32 and i64 have shapes between uniform and varying.
struct Shape {
  uint8_t run = 1;
  uint8_t alignment = 0;  ///< The low zero bits of each run's first lane.
  /// Only a guess, as for an index that is clamped at the edge of an array. An access may test it at run time.
  bool guessed = false;
  const Offsets* offsets = nullptr;  ///< Null if all are 0. Equal tables have equal addresses.

  uint64_t offset(unsigned lane) const { return offsets ? (*offsets)[lane] : 0; }
  /// Whether scalars can stand for the value.
  bool isExact() const { return run > 1 && !guessed; }
  /// The longest runs within which all lanes are equal.
  unsigned flatRun() const;
  bool operator==(const Shape&) const = default;
};

class ShapeRules {
 public:
  explicit ShapeRules(const ir::Function& function) : function_(function), width_(function.width) {}

  /// The shape of an instruction that is not a parameter or a result, given those of its operands.
  Shape of(const ir::Inst* inst, std::span<const Shape> args);
  /// The shape of a value that the whole batch takes from one of two.
  Shape join(const Shape& a, const Shape& b, ir::Type type);

 private:
  template <typename Lane>
  Shape make(ir::Type type, unsigned run, unsigned alignment, bool guessed, Lane offsetOf);
  Shape shorten(const Shape& shape, unsigned run, ir::Type type);
  Shape flat(const ir::Inst* inst, std::span<const Shape> args) const;
  Shape linear(const ir::Inst* inst, const Shape& a, const Shape& b);
  Shape withoutCarry(const ir::Inst* inst, const Shape& a);
  Shape withoutLowBits(const ir::Inst* inst, const Shape& a);
  Shape guess(const ir::Inst* inst, std::span<const Shape> args);
  Shape select(const ir::Inst* inst, std::span<const Shape> args);
  Shape load(const ir::Inst* inst, std::span<const Shape> args) const;
  Shape uniform(const ir::Inst* inst) const { return {static_cast<uint8_t>(width_), inst->alignment}; }

  const ir::Function& function_;
  unsigned width_;
  std::set<Offsets> tables_;
};

}  // namespace lanewise::passes
