// Where values lie while a kernel runs. A slot is used again once its value is dead, so that the frame stays in cache.
#pragma once

#include <array>
#include <queue>

#include "jit/abi/kernel.h"
#include "jit/quick/plan.h"

namespace lanewise::quick {

/// A lane is a 64-bit word if its type needs one, and otherwise a zero-extended 32-bit one. True has all 32 bits set.
struct Location {
  enum Kind : uint8_t {
    Constant,  ///< `bits` is the word.
    Table,     ///< `bits` is the index of a table of `lanes`.
    Uniform,   ///< `offset` in the frame has one word, zero-extended to 64 bits.
    Varying,   ///< `offset` in the frame has a word for each lane.
  };

  Kind kind = Constant;
  ir::Type type = ir::Type::Void;
  uint32_t offset = 0;
  uint64_t bits = 0;
};

constexpr uint64_t wordOf(ir::Type type, uint64_t bits) {
  return type == ir::Type::Bool && bits != 0 ? UINT32_MAX : bits;
}
constexpr bool isLong(ir::Type type) { return bitsOf(type) == 64; }

class Frame {
 public:
  /// The kernel's arguments come first, a uniform slot each.
  static constexpr uint32_t kArguments = 6;

  explicit Frame(const Plan& plan) : plan_(plan), offsets_(plan.function) {}

  /// Gives the value a slot, which it keeps until `releaseBefore` is called with a position past its last use.
  Location define(const ir::Inst* value);
  /// Another slot like the value's, which is kept through `position`.
  Location temporaryLike(const ir::Inst* value, uint32_t position);
  void releaseBefore(uint32_t position);
  /// Of a leaf, or of a value that is defined.
  Location operator[](const ir::Inst* value) const;

  /// Bytes that nothing else ever uses. A multiple of 64 is aligned to 64.
  uint32_t reserve(uint32_t bytes);
  uint32_t bytes() const { return bytes_; }

 private:
  enum Size : uint8_t { kUniform, kWords, kLongWords };
  struct Lease {
    uint32_t end;
    uint32_t offset;
    Size size;
    bool operator<(const Lease& other) const { return end > other.end; }
  };

  Location::Kind kindOf(const ir::Inst* value) const {
    return plan_.isUniform(value) ? Location::Uniform : Location::Varying;
  }

  const Plan& plan_;
  passes::InstMap<uint32_t> offsets_;
  std::priority_queue<Lease> leases_;            ///< The one that ends first is on top.
  std::array<std::vector<uint32_t>, 3> unused_;  ///< By Size.
  uint32_t bytes_ = abi::kFrameAlignment;
};

}  // namespace lanewise::quick
