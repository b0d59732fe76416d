// What the quick compiler asks of a CPU family.
#pragma once

#include <memory>
#include <span>

#include "jit/quick/fallback.h"
#include "target/target.h"

namespace lanewise::quick {

/// Hands a varying word to a parameter or a result, which is defined.
struct Move {
  const ir::Inst* from;
  const ir::Inst* to;
};

/// Instructions that may run one vector of the batch at a time, and the moves that follow them.
struct Strip {
  std::vector<const ir::Inst*> instructions;
  std::vector<Move> moves;
  uint32_t end = 0;  ///< A value that is used after this position has to be in its slot.
};

class Emitter {
 public:
  using Label = uint32_t;

  /// How an instruction is emitted.
  enum class Way : uint8_t {
    Once,           ///< By `once`. Its operands are in their slots.
    InStrip,        ///< Each lane needs only its own vector of the operands.
    StartingStrip,  ///< Likewise, but it reads all of its first operand, from the slot.
    Interpreted,
  };

  /// Starts a kernel that is called as abi::KernelEntry says. The emitter defines the results of instructions.
  static std::unique_ptr<Emitter> create(const Plan& plan, Frame& frame, const target::Target& target);
  virtual ~Emitter() = default;

  virtual Way wayOf(const ir::Inst* inst) const = 0;
  virtual void once(const ir::Inst* inst) = 0;
  virtual void strip(const Strip& strip) = 0;
  virtual void call(const Fallback& fallback) = 0;
  /// A uniform target takes the first lane.
  virtual void copy(const Location& from, const Location& to) = 0;

  virtual Label newLabel() = 0;
  virtual void bind(Label label) = 0;
  virtual void jump(Label label) = 0;
  virtual void jumpUnless(const ir::Inst* condition, Label label) = 0;

  /// Returns from the kernel. The bytes run at any address that is aligned to a page, and live as long as the emitter.
  virtual std::span<const uint8_t> finish() = 0;
};

}  // namespace lanewise::quick
