// The order in which a function's instructions are emitted, and which of its values lie in memory.
//
// Model. An instruction is normally emitted for all chunks of the batch at once. Each live value then takes several
// registers, which suits a kernel that keeps few alive. A kernel that samples textures keeps many, and yet needs a wide
// batch to hide the latency of its loads. Its varying instructions are therefore gathered into strips
// (jit/passes/strips.h). A value that enters or leaves a strip has a *slot*: an array on the stack, with an element for
// each lane.
//
// Invariants.
// - A strip holds only instructions whose chunks do not depend on each other, and no write. So any instruction that
//   writes nothing and needs no value of the open strip may go ahead of it.
// - A slot is shared only by values whose lifetimes, in steps, do not meet. A value from outside a loop lives to its
// end.
//
//   %a = fmul %x, %y                        step 1   %u = load ...                 uniform, so it goes ahead
//   %u = load ... [constant]                step 2   strip: %a, %b                 %x, %y and %b have slots
//   %b = fadd %a, %u                        step 3   %c = any ...
//   %c = any (flt %b, 0)
#pragma once

#include <optional>
#include <unordered_map>

#include "jit/passes/accesses.h"
#include "target/target.h"

namespace lanewise::backend {

/// One instruction, or a strip.
struct Step {
  const ir::Inst* inst = nullptr;
  std::vector<const ir::Inst*> strip;
  unsigned chunks = 1;  ///< That each iteration of the strip takes.
  /// The jump that follows, if the strip writes its own values straight to the slots of those that receive them.
  const ir::Inst* jump = nullptr;
};

class Schedule {
 public:
  Schedule(const ir::Function& function, const passes::Shapes& shapes, const passes::Accesses& accesses,
           const target::Target& target);

  const std::vector<Step>& stepsOf(const ir::Region& region) const { return steps_.at(&region); }
  /// The values that an instruction without regions defines. The leader of a group defines all its members.
  std::vector<const ir::Inst*> definedBy(const ir::Inst* inst) const;

  /// The number of the strip that defines the value, or 0.
  uint32_t stripOf(const ir::Inst* value) const { return facts_[value].strip; }
  /// In bytes from the first slot.
  std::optional<uint32_t> slotOf(const ir::Inst* value) const { return facts_[value].slot; }
  /// Whether the value is never in registers, outside the strip that defines it.
  bool isOnlyInSlot(const ir::Inst* value) const { return facts_[value].needsSlot && mayLeaveRegisters(value); }
  uint32_t slotBytes() const { return slotBytes_; }

 private:
  struct Facts {
    uint32_t strip = 0;
    bool isPredicted = false;  ///< A Prediction may read it, at any later step.
    bool needsSlot = false;
    uint32_t firstStep = 0;
    uint32_t lastStep = 0;
    std::optional<uint32_t> slot;
  };
  struct OpenLoop {
    uint32_t firstStep;
    std::vector<const ir::Inst*> kept;
  };

  void notePredicted(const ir::Inst* condition);
  bool mayLeaveRegisters(const ir::Inst* value) const { return shapes_[value].run == 1 && !facts_[value].isPredicted; }
  bool fitsStrip(const ir::Inst* inst) const;
  std::vector<const ir::Inst*> operandsOf(const ir::Inst* inst) const;
  void divide(const ir::Region& region);
  void closeStrip(std::vector<const ir::Inst*>& open, std::vector<Step>& steps, const ir::Inst* next);

  void trace(const ir::Region& region);
  void traceConstruct(const ir::Inst* construct);
  void define(const ir::Inst* value);
  void use(const ir::Inst* value, uint32_t strip);
  void assignSlots();

  const ir::Function& function_;
  const passes::Shapes& shapes_;
  const passes::Accesses& accesses_;
  const unsigned chunkLanes_;
  const bool hasStrips_;
  const bool hasManyRegisters_;
  std::unordered_map<const ir::Region*, std::vector<Step>> steps_;
  passes::InstMap<Facts> facts_;
  uint32_t strips_ = 1;  ///< The number of the open one.
  uint32_t step_ = 0;
  std::vector<OpenLoop> loops_;
  std::vector<const ir::Inst*> values_;  ///< By their first step.
  uint32_t slotBytes_ = 0;
};

}  // namespace lanewise::backend
