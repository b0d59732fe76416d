// Divergence analysis, extended from "uniform or varying" to the shapes of shape.h.
//
// Model. The lanes of a batch run one copy of the code together. A value's shape says how its lanes relate. An `if`
// diverges when its condition is not uniform. An `exit` diverges when it may leave behind some lane that is still
// inside its target; the target is then split, because its lanes arrive at different times.
//
// Invariants, once the walk has settled:
// - An exact shape holds in every lane, active or not, since masked code computes all lanes. A guessed shape promises
//   nothing, and its users test it at run time.
// - An exit that does not diverge takes along every lane that is inside its target, so it can be a jump.
// - A result of a split construct is varying, however uniform each exit's operand is: lanes took different exits, or
//   the same exit in different iterations.
// - Around a barrier the same holds for the whole workgroup: a condition must also be the same in all its batches.
//
// Soundness. Shapes depend on divergence through the results of split constructs, and divergence on shapes through
// conditions. The walk starts from the best case, where nothing diverges and a loop's parameter has the shape of its
// first value. It only ever weakens a fact, and a fact can weaken only a few times, so it ends. Its last pass changes
// nothing, so each fact follows from those of its operands, and holds by induction over the execution.
//
//   %n:i32 = loop ^1 (%i = 0) {       %i is uniform: the lanes still in the loop have all counted equally far
//     %done:bool = ule lane, %i       varying
//     if ^2 %done { exit ^1 %i }      the `if` diverges, so the exit does, so ^1 is split
//     %next:i32 = add %i, 1           uniform
//     repeat %next
//   }                                 %n is varying, although %i is not
#include "jit/passes/shapes.h"

#include <algorithm>
#include <utility>

#include "jit/ir/error.h"

namespace lanewise::passes {

using namespace ir;

Shapes::Shapes(const Function& function)
    : function_(function), tree_(function), rules_(function), values_(function), flow_(function) {
  ensure(function.width != 0, "the function's width is not set");
  forEachInst(function.root(), [&](const Inst* inst) {
    if (inst->op != Op::Barrier && inst->op != Op::AnyInGroup) return;
    while (inst && !std::exchange(flow_[inst].hasBarrier, true) && inst->op != Op::Workgroup) inst = tree_.parent(inst);
  });
  while (std::exchange(changed_, false)) walk(function.root()->nest->body);
}

bool Shapes::isUniform(const Inst* value) const {
  const Shape& shape = values_[value].shape;
  return shape.run == function_.width && !shape.guessed && !shape.offsets;
}

template <typename T>
void Shapes::update(T& fact, const T& value) {
  changed_ |= !(fact == value);
  fact = value;
}

const Shapes::ValueFacts& Shapes::factsOf(const Inst* value) {
  ValueFacts& facts = values_[value];
  if (!facts.known && value->kind() == kLeaf) facts = {rules_.of(value, {}), true, true};
  return facts;
}

void Shapes::walk(const Region& region) {
  for (const Inst* inst : region) {
    for (Value arg : inst->args) factsOf(arg);
    if (inst->kind() == kConstruct) {
      enter(inst);
    } else if (inst->op == Op::Exit) {
      exit(inst);
    } else if (inst->op == Op::Repeat) {
      merge(inst->target->nest->parameters, inst->args, false);
    } else if (inst->type != Type::Void) {
      infer(inst);
    }
  }
}

void Shapes::infer(const Inst* inst) {
  std::array<Shape, 4> shapes;
  const size_t count = std::min(inst->args.size(), shapes.size());
  bool same = inst->isPure();
  for (size_t i = 0; i < count; ++i) {
    shapes[i] = values_[inst->args[i]].shape;
    same &= isSameInBatches(inst->args[i]);
  }
  values_[inst] = {rules_.of(inst, std::span(shapes).first(count)), same || !inWorkgroup_ || inst->op == Op::AnyInGroup,
                   true};
}

void Shapes::enter(const Inst* construct) {
  const Nest& nest = *construct->nest;
  FlowFacts& flow = flow_[construct];
  if (construct->op == Op::If && !function_.masked) {
    Value condition = construct->args[0];
    if (!isUniform(condition) || (flow.hasBarrier && !isSameInBatches(condition))) update(flow.diverges, true);
    // Where only one arm reaches the end, no lanes wait there.
    if (flow.diverges && tree_.exits(construct).size() == 2) flow.splitFrom = construct->id;
  }
  if (construct->op == Op::Loop) merge(nest.parameters, construct->args, false);
  if (construct->op == Op::Workgroup) {
    values_[nest.parameters[0]] = {{static_cast<uint8_t>(function_.width)}, false, true};
    inWorkgroup_ = true;
  }
  walk(nest.body);
  walk(nest.otherwise);
  if (construct->op == Op::Workgroup) inWorkgroup_ = false;
}

/// An exit can jump if it takes along every lane that is still inside its target.
bool Shapes::canJump(const Inst* exit) const {
  const bool wholeGroup = flow_[exit->target].hasBarrier;
  for (const Inst* between = tree_.parent(exit); between != exit->target; between = tree_.parent(between)) {
    const FlowFacts& flow = flow_[between];
    if (flow.diverges || flow.splitFrom < exit->id) return false;
    if (wholeGroup && !flow.hasBarrier && (between->op != Op::If || !isSameInBatches(between->args[0]))) return false;
  }
  return true;
}

void Shapes::exit(const Inst* exit) {
  const Inst* target = exit->target;
  if (!function_.masked && !canJump(exit)) update(flow_[exit].diverges, true);
  const bool groupJump = !diverges(exit) && flow_[target].hasBarrier;
  // The lanes that wait are missing from here on, and from the start of any loop around here that goes on without them.
  uint32_t from = target->op == Op::Loop ? target->id : exit->id;
  for (const Inst* between = tree_.parent(exit); between != target; between = tree_.parent(between)) {
    if (diverges(exit)) flow_[between].leaks = true;
    if (groupJump) update(flow_[between].carriesGroupJump, true);
    if (between->op == Op::Loop) from = std::min(from, between->id);
  }
  if (diverges(exit)) update(flow_[target].splitFrom, std::min(flow_[target].splitFrom, from));
  merge(target->nest->results, exit->args, isSplit(target));
}

void Shapes::merge(std::span<const Value> receivers, std::span<const Value> values, bool blended) {
  for (size_t i = 0; i < receivers.size(); ++i) {
    ValueFacts& facts = values_[receivers[i]];
    const ValueFacts& incoming = values_[values[i]];
    const Shape before = std::exchange(facts.known, true) ? facts.shape : incoming.shape;
    update(facts.shape, blended ? Shape{} : rules_.join(before, incoming.shape, receivers[i]->type));
    // A batch with no active lane may skip a construct, so only those that the batches run together can agree.
    const bool same = !blended && incoming.sameInBatches && flow_[receivers[i]->target].hasBarrier;
    update(facts.sameInBatches, facts.sameInBatches && (same || !inWorkgroup_));
  }
}

}  // namespace lanewise::passes
