// Xbyak, with the registers that have a fixed use, a pool of constants, and code that is kept out of line.
#pragma once

#define XBYAK_NO_OP_NAMES
#include <xbyak/xbyak.h>

#include <deque>
#include <functional>
#include <unordered_map>

#include "jit/quick/emitter.h"
#include "jit/quick/pool.h"

namespace lanewise::quick {

using Xbyak::Address;
using Xbyak::Reg64;
/// Xbyak takes this type wherever it takes any vector register, whatever size it was made with.
using Vector = Xbyak::Ymm;

inline Vector vectorOf(int index, unsigned lanes) {
  using Xbyak::Operand;
  return Vector(index,
                lanes == 16  ? Operand::ZMM
                : lanes == 8 ? Operand::YMM
                             : Operand::XMM,
                static_cast<int>(32 * lanes));
}
inline Vector resized(const Vector& vector, unsigned lanes) { return vectorOf(vector.getIdx(), std::max(lanes, 4U)); }
inline unsigned lanesOf(const Vector& vector) { return vector.getBit() / 32; }

/// Leaves it to the caller to make the code executable.
struct PlainAllocator : Xbyak::Allocator {
  uint8_t* alloc(size_t bytes) override { return new uint8_t[bytes]; }
  void free(uint8_t* code) override { delete[] code; }
  bool useProtect() const override { return false; }
};

class Assembler : PlainAllocator, public Xbyak::CodeGenerator {
 public:
  using Vector = quick::Vector;

  /// Vector registers below this are for the steps of one instruction.
  static constexpr int kTemporaries = 3;
  /// A strip has few iterations here, and a broadcast is one load.
  static constexpr bool kKeepsInvariants = false;

  Assembler(const Plan& source, Frame& slots, bool hasAvx512);

  const Plan& plan;
  Frame& frame;
  const bool isAvx512;
  const int registers;     ///< Those for vectors.
  const unsigned lanes;    ///< Of a vector.
  const unsigned vectors;  ///< In a batch.
  const uint32_t room;     ///< The offset in the frame of five vectors, for the steps of one instruction.

  const Reg64 frameBase = rbx;
  const Reg64 poolBase = r13;
  const Reg64 vectorOffset = r14;  ///< In a strip, the bytes from a slot's start to the current vector.

  Vector vector(int index) const { return vectorOf(index, lanes); }
  static int indexOf(const Vector& vector) { return vector.getIdx(); }
  /// Whether a rule is shortest with its result in the register of its last operand, or else in that of none.
  static bool accumulates(const ir::Inst*) { return false; }
  Vector temporary(int index, const Vector& like) const { return vectorOf(index, lanesOf(like)); }
  /// The start of a varying value or a table.
  Xbyak::RegExp startOf(const Location& location);
  /// The strip's current vector of it.
  Address currentOf(const Location& location) {
    return ptr[vectors == 1 ? startOf(location) : startOf(location) + vectorOffset];
  }
  /// A table of the pool, with these words repeated to fill a vector.
  Address pattern(std::span<const uint32_t> words);

  /// The first lane.
  void loadScalar(const Reg64& to, const Location& from);
  /// From rax, which is remembered to hold it.
  void storeScalar(const Location& to);
  /// Of a constant or a uniform value, or the current vector of another.
  void loadVector(const Vector& to, const Location& from);
  void storeVector(const Location& to, const Vector& from) { vmovups(currentOf(to), from); }
  /// At an offset in the frame.
  void spill(uint32_t offset, const Vector& from) { vmovups(ptr[frameBase + offset], from); }
  void reload(const Vector& to, uint32_t offset) { vmovups(to, ptr[frameBase + offset]); }
  void splat(const Vector& to, uint32_t bits);
  void moveVector(const Vector& to, const Vector& from);
  /// A bit for each lane of a condition.
  void laneBits(const Xbyak::Reg32& to, const Vector& condition);
  /// Puts a shorter vector, or that much of memory, into `to` from a lane on.
  void insert(const Vector& to, unsigned lane, const Xbyak::Operand& part, unsigned partLanes);
  void extract(const Vector& part, const Vector& from, unsigned lane);
  /// With null, the function is the one in rax.
  void callHost(const void* function);

  /// The code between these runs for each vector of the batch.
  void startStrip(const Strip& strip);
  void endStrip();

  Xbyak::Label& newLabel() { return labels_.emplace_back(); }
  void bind(Xbyak::Label& label);
  /// Has `emit` run after the kernel's last instruction.
  void outOfLine(std::function<void()> emit) { outOfLine_.push_back(std::move(emit)); }
  std::span<const uint8_t> finish();

 private:
  Pool pool_;
  std::unordered_map<uint32_t, uint32_t> words_;  ///< Their offsets in the pool.
  std::deque<Xbyak::Label> labels_;
  Xbyak::Label& poolLabel_ = newLabel();
  Xbyak::Label* stripStart_ = nullptr;
  std::vector<std::function<void()>> outOfLine_;
  uint32_t slotInRax_ = 0;
  size_t raxStoredAt_ = 0;  ///< The size of the code at that moment. Any later instruction may change rax.
};

}  // namespace lanewise::quick
