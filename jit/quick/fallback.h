// Has the interpreter's routine do one instruction of a kernel that is otherwise machine code.
#pragma once

#include "jit/interpreter/step.h"
#include "jit/quick/frame.h"

namespace lanewise::quick {

/// The interpreter wants a word for every lane, and 1 for true. Operands that are held otherwise are converted first.
class Fallback {
 public:
  /// Of the frame, for those conversions.
  static uint32_t roomFor(unsigned width) { return (kMostOperands + 1) * width * sizeof(uint64_t); }

  /// The operands and the result are defined. `room` is an offset in the frame.
  Fallback(const ir::Inst* inst, const Plan& plan, const Frame& frame, uint32_t room);

  /// What machine code calls.
  static void run(const Fallback* self, std::byte* frame) noexcept;

  const ir::Inst* instruction() const { return step_.inst; }

 private:
  static constexpr uint32_t kMostOperands = 6;

  const ir::Function& function_;
  interpreter::Step step_;
  std::array<Location, kMostOperands> operands_;
  Location result_;
};

}  // namespace lanewise::quick
