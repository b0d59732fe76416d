// The analysis that everything wide rests on: the shape of each value, and where the lanes of a batch part ways.
// Each depends on the other, so one walk finds both, and repeats until nothing changes.
#pragma once

#include "jit/passes/shape_rules.h"
#include "jit/passes/tree.h"

namespace lanewise::passes {

class Shapes {
 public:
  /// The function's width must be set.
  explicit Shapes(const ir::Function& function);

  const Tree& tree() const { return tree_; }
  const Shape& operator[](const ir::Inst* value) const { return values_[value].shape; }
  bool isUniform(const ir::Inst* value) const;
  /// Whether every batch of a workgroup has the same value, lane for lane.
  bool isSameInBatches(const ir::Inst* value) const { return values_[value].sameInBatches; }

  /// An `if` whose lanes may take different arms, or an `exit` that may leave some lanes behind, so it cannot jump.
  bool diverges(const ir::Inst* inst) const { return flow_[inst].diverges; }
  /// Whether lanes may arrive at the construct's end at different times.
  bool isSplit(const ir::Inst* construct) const { return flow_[construct].splitFrom != kNever; }
  /// Whether some lanes may leave the construct for an outer one while the rest go on.
  bool leaks(const ir::Inst* construct) const { return flow_[construct].leaks; }
  /// Whether a later iteration of the loop may have fewer lanes than the first.
  bool losesLanes(const ir::Inst* loop) const { return isSplit(loop) || leaks(loop); }
  /// Whether all batches of a workgroup must go through it together: a barrier, or control flow that affects one.
  bool spansGroup(const ir::Inst* inst) const { return flow_[inst].hasBarrier || flow_[inst].carriesGroupJump; }

 private:
  static constexpr uint32_t kNever = UINT32_MAX;

  struct ValueFacts {
    Shape shape;
    bool sameInBatches = true;
    bool known = false;
  };
  struct FlowFacts {
    uint32_t splitFrom = kNever;  ///< From the instruction with this id on, lanes may be waiting at the end.
    bool diverges = false;
    bool leaks = false;
    bool hasBarrier = false;
    bool carriesGroupJump = false;
  };

  const ValueFacts& factsOf(const ir::Inst* value);
  void walk(const ir::Region& region);
  void infer(const ir::Inst* inst);
  void enter(const ir::Inst* construct);
  void exit(const ir::Inst* exit);
  bool canJump(const ir::Inst* exit) const;
  void merge(std::span<const ir::Value> receivers, std::span<const ir::Value> values, bool blended);
  template <typename T>
  void update(T& fact, const T& value);

  const ir::Function& function_;
  Tree tree_;
  ShapeRules rules_;
  InstMap<ValueFacts> values_;
  InstMap<FlowFacts> flow_;
  bool inWorkgroup_ = false;
  bool changed_ = true;
};

}  // namespace lanewise::passes
