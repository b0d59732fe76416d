// AsmJit, with the registers that have a fixed use, offsets and branches of any reach, a pool of constants, and code
// that is kept out of line.
#pragma once

#define ASMJIT_STATIC
#include <asmjit/core.h>
// After the core, which it needs.
#include <asmjit/arm/a64assembler.h>

#include <functional>
#include <map>

#include "jit/quick/emitter.h"
#include "jit/quick/pool.h"
#include "target/target.h"

namespace lanewise::quick {

using asmjit::Label;
using asmjit::a64::Gp;
using asmjit::a64::GpX;
using asmjit::a64::Mem;
using Condition = asmjit::arm::CondCode;
/// Arranged as four words, unless an instruction asks for another view.
using Vector = asmjit::a64::Vec;
using Words = std::array<uint32_t, 4>;

/// Owns the bytes, and turns AsmJit's errors into exceptions.
struct CodeBuffer : asmjit::ErrorHandler {
  CodeBuffer();
  void handleError(asmjit::Error error, const char* message, asmjit::BaseEmitter* origin) override;

  asmjit::CodeHolder holder;
};

/// The rules may use x0 to x8. This class uses x9 to x16, and leaves x18 to the platform.
class Assembler : CodeBuffer, public asmjit::a64::Assembler {
 public:
  using Vector = quick::Vector;

  /// Vector registers below this are for the steps of one instruction.
  static constexpr int kTemporaries = 5;
  /// Constants and uniform values are loaded once for a strip, and not for each of its vectors.
  static constexpr bool kKeepsInvariants = true;
  static constexpr int registers = 32;  // NOLINT(readability-identifier-naming): other families choose at run time.
  static constexpr unsigned lanes = 4;  // NOLINT(readability-identifier-naming)

  Assembler(const Plan& source, Frame& slots, const target::Target& target);

  const Plan& plan;
  Frame& frame;
  const bool hasByteDot;
  const GpX frameBase{19};

  static Vector vector(int index) { return asmjit::a64::VecV(index).s4(); }
  static int indexOf(const Vector& vector) { return static_cast<int>(vector.id()); }
  /// Whether a rule is shortest with its result in the register of its last operand, or else in that of none.
  static bool accumulates(const ir::Inst* inst) { return inst->op == ir::Op::Fma || inst->op == ir::Op::DotBytes; }

  /// For the next instruction, which moves `bytes` at that offset in a value that is no constant.
  Mem at(const Location& location, uint32_t bytes, uint32_t offset = 0);
  /// The start of a varying value or a table.
  void loadAddress(const GpX& to, const Location& location);
  void loadConstant(const GpX& to, uint64_t bits);
  /// The first lane.
  void loadScalar(const GpX& to, const Location& from);
  /// From x0, which is remembered to hold it.
  void storeScalar(const Location& to);

  /// Of a constant or a uniform value, or the current vector of another.
  void loadVector(const Vector& to, const Location& from);
  void storeVector(const Location& to, const Vector& from) { str(from.q(), reach(current_, to.offset, 16)); }
  /// At an offset in the frame.
  void spill(uint32_t offset, const Vector& from) { str(from.q(), reach(frameBase, offset, 16)); }
  void reload(const Vector& to, uint32_t offset) { ldr(to.q(), reach(frameBase, offset, 16)); }
  /// These return `to`.
  Vector pattern(const Vector& to, const Words& words);
  Vector splat(const Vector& to, uint32_t bits) { return pattern(to, {bits, bits, bits, bits}); }
  void moveVector(const Vector& to, const Vector& from);

  /// What an access or a fence needs before it and after it, to have its order.
  void orderBefore(ir::Access access);
  void orderAfter(ir::Access access);
  void callHost(const void* function);

  /// The code between these runs for each vector of the batch.
  void startStrip(const Strip& strip);
  void endStrip();
  /// The register of a base or a size of the strip's accesses. It is loaded into `spare` if it has none.
  GpX scalarOf(const ir::Inst* value, const GpX& spare);

  /// No other way may bind a label.
  void place(const Label& label);
  /// Has `emit` run off the straight path, where the conditional branches of the last instruction still reach it.
  void outOfLine(std::function<void()> emit);
  std::span<const uint8_t> finish();

 private:
  asmjit::Error _emit(asmjit::InstId id, const asmjit::Operand_& first, const asmjit::Operand_& second,
                      const asmjit::Operand_& third, const asmjit::Operand_* rest) override;
  void emitOutOfLine();
  void addConstant(const GpX& to, const GpX& from, uint32_t amount);
  Mem reach(const GpX& base, uint32_t offset, uint32_t bytes);
  void setPoolOffset(uint32_t offset);

  const GpX poolBase_{20};
  const GpX current_{21};   ///< In a strip, the frame's base plus the bytes from a slot's start to the current vector.
  const GpX stripEnd_{22};  ///< Its value after the last vector.
  const GpX frameToPool_{23};  ///< The difference of the two bases.
  const GpX scratch_{16};

  Pool pool_;
  std::map<Words, uint32_t> patterns_;  ///< Their offsets in the pool.
  size_t poolOffsetSetAt_ = 0;
  std::vector<const ir::Inst*> keptScalars_;  ///< Of the strip, from x9 on.
  Label stripStart_;
  size_t stripStartsAt_ = 0;
  std::vector<std::function<void()>> outOfLine_;
  size_t outOfLineDueAt_ = SIZE_MAX;
  uint32_t slotInX0_ = 0;
  size_t x0StoredAt_ = 0;  ///< The size of the code at that moment. Any later instruction may change x0.
};

}  // namespace lanewise::quick
