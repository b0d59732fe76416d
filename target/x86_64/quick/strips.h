// Emits a strip as a loop over the vectors of the batch, and gives its values their registers.
#pragma once

#include "jit/quick/emitter.h"
#include "target/x86_64/quick/rules.h"

namespace lanewise::quick {

/// When no register is free, the value whose next use is furthest away gives up its own.
class Strips {
 public:
  explicit Strips(Assembler& assembler);

  /// Whether each lane of a `shuffle` takes from its own vector.
  bool staysInVector(const ir::Inst* shuffle) const;
  void emit(const Strip& strip);

 private:
  static constexpr uint32_t kNever = UINT32_MAX;
  static constexpr int kNowhere = -1;

  /// An operand that is needed in a register, and the index of the next use of the same value.
  struct Use {
    const ir::Inst* value;
    uint32_t next;
  };
  struct State {
    int8_t place = kNowhere;  ///< Its register.
    bool isLocal = false;     ///< It has no slot, so it has to be spilled if it loses its register.
    uint32_t spill = 0;       ///< Where it was, or 0.
    uint32_t nextUse = kNever;
  };

  void listUses(const ir::Inst* inst);
  void instruction(const ir::Inst* inst, uint32_t end);
  void access(const ir::Inst* inst, uint32_t end);
  void shuffle(const ir::Inst* inst, uint32_t end);

  /// The next of the listed operands. Its register stays as it is until `finishInstruction`.
  Vector operand();
  /// A register for a result. `mayReuse` allows that of an operand which is not used again.
  Vector fresh(bool mayReuse);
  /// Notes the register of a result, and stores it if it is used after `end`.
  void define(const ir::Inst* value, const Vector& holder, uint32_t end);
  void finishInstruction();
  void evict(int index);

  Assembler& a;
  const int registers_;
  passes::InstMap<State> states_;
  std::vector<Use> uses_;
  uint32_t nextUse_ = 0;
  std::array<const ir::Inst*, 32> holders_{};
  uint32_t busy_ = 0;  ///< A bit for each register of the current instruction.
  std::vector<uint32_t> freeSpills_;
};

}  // namespace lanewise::quick
