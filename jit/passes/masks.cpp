// Partial control-flow linearization: turns code for one invocation into code that all lanes of a batch run together.
//
// Model. The walk carries a mask, the lanes that the original control flow would have brought here. Control flow that
// shapes.cpp found uniform stays a branch. A divergent `if` runs both arms, each under its share of the mask. A
// divergent `exit` does not jump: it blends its operands into its target's results, and the code goes on without its
// lanes. A loop that loses lanes carries its mask as a parameter, and repeats while any lane is left.
//
// Invariants:
// - Every branch of the output has a uniform condition.
// - Every store and atomic, and every load that could fault, has the mask in its predicate. A call is skipped if no
//   lane is active.
// - A lane's results are final once it has left for a construct's end. Later exits blend around it.
// - After a construct, the mask is the one before it, less the lanes that left for an outer construct.
//
// Soundness. Arithmetic is defined for all operands, so an inactive lane may compute anything: it has no effect, and no
// blend picks it. Each lane therefore has the effects and results that it would have had alone. For the same reason it
// is right to run code with no lane active. Tests that skip such code only save time, except that they also end loops.
//
//   %r:i32 = if ^1 %c {                     store arg1, 64, lane*4, 1, %c
//     store arg1, 64, lane*4, 1, true       %r:i32 = select %c, %a, %b
//     exit ^1 %a                      =>
//   } else { exit ^1 %b }
#include <algorithm>

#include "jit/ir/rewriter.h"
#include "jit/passes/passes.h"
#include "jit/passes/shapes.h"

namespace lanewise::passes {
namespace {

using namespace ir;

/// Less work than this is cheaper to run in vain than to test for and now and then mispredict.
constexpr uint32_t kMinSkippedSize = 14;

class AddMasks : public Rewriter {
 public:
  AddMasks(const Function& source, Builder& builder)
      : Rewriter(source, builder), shapes_(source), joins_(source), lanes_{builder.boolean(true), true} {
    b.function().masked = true;
  }

 private:
  struct Lanes {
    Value mask;
    bool occupied;  ///< Some lane of this batch is known to be active.
  };
  /// What gathers at the end of a construct.
  struct Join {
    Values results;           ///< Variables.
    Value arrived = nullptr;  ///< A variable, if not all lanes that entered arrive.
    Value arm = nullptr;      ///< The condition of the arm of a divergent `if` that is being copied.
    bool written = false;     ///< The results may already hold the values of some lanes.
  };

  void visit(Inst* inst) override {
    if (inst->kind() == kConstruct) return construct(inst);
    if (isAccess(inst->op)) return access(inst);
    switch (inst->op) {
      case Op::Active: return map(inst, lanes_.mask);
      case Op::Call: return call(inst);
      case Op::Exit: return exit(inst);
      case Op::Repeat: return repeat(inst);
      default: return copy(inst);
    }
  }

  void access(const Inst* inst) {
    // Reading the bytes of an inactive lane is harmless. Only a gather gains from leaving them out.
    const bool ignoresMask = inst->op == Op::Load && inst->access().bounds != Bounds::Raw &&
                             (inst->access().bounds == Bounds::Trusted ||
                              (shapes_[inst->args[kOffset]].isExact() && shapes_[inst->args[kBase]].isExact()));
    Values args = mapped(inst->args);
    args.back() = ignoresMask ? b.boolean(true) : b.emit(Op::And, {args.back(), lanes_.mask});
    map(inst, b.emit(inst->op, inst->type, args, inst->imm));
  }

  void call(Inst* inst) {
    Value result = b.variable(inst->type);
    b.ifThen(lanes_.occupied ? b.boolean(true) : b.emit(Op::Any, {lanes_.mask}), [&] {
      copy(inst);
      b.set(result, mapped(inst));
    });
    map(inst, b.get(result));
  }

  void skipIfEmpty(Inst* target, bool wholeGroup) {
    if (lanes_.mask->isConst(1) || (lanes_.occupied && !wholeGroup)) return;
    b.exitIf(b.invert(b.emit(wholeGroup ? Op::AnyInGroup : Op::Any, {lanes_.mask})), target);
    lanes_.occupied |= !wholeGroup;
  }

  /// Whether enough work stands before the next place where lanes leave, or before the end.
  bool isWorthSkipping(std::span<Inst* const> code) const {
    uint32_t size = 0;
    for (const Inst* inst : code) {
      size += shapes_.isUniform(inst) ? 0 : shapes_.tree().size(inst);
      if (size >= kMinSkippedSize || shapes_.tree().hasLoop(inst)) return true;
      if (shapes_.leaks(inst)) break;
    }
    return false;
  }

  /// Copies a region, jumping to `end` once no lane is left in it.
  void region(const Inst* construct, std::span<Inst* const> code, Inst* end) {
    for (size_t i = 0; i < code.size() && b.reachable(); ++i) {
      const bool mayBeEmpty = i == 0 || shapes_.leaks(code[i - 1]);
      if (mayBeEmpty && !shapes_.spansGroup(construct) && isWorthSkipping(code.subspan(i))) skipIfEmpty(end, false);
      visitAll(code.subspan(i, 1));
    }
    b.exit(end);
  }

  void construct(Inst* inst) {
    const Nest& nest = *inst->nest;
    const Lanes entry = lanes_;
    Join& join = joins_[inst];
    for (Value result : nest.results) join.results.push_back(b.variable(result->type));
    if (shapes_.leaks(inst)) join.arrived = b.variable(Type::Bool);

    if (inst->op == Op::If) {
      shapes_.diverges(inst) ? runBothArms(inst) : branch(inst);
    } else if (inst->op == Op::Loop) {
      loop(inst);
    } else {
      map(inst, b.begin(inst->op, {}, {}, inst->imm));
      map(nest.parameters, mapped(inst)->nest->parameters);
      region(inst, nest.body, mapped(inst));
      b.end();
    }
    for (size_t i = 0; i < nest.results.size(); ++i) map(nest.results[i], b.get(join.results[i]));
    lanes_ = join.arrived ? Lanes{b.get(join.arrived), false} : entry;
  }

  void arm(Inst* branch, const Region& code, Lanes lanes) {
    lanes_ = lanes;
    map(branch, b.beginScope());
    const bool hasBarrier = std::ranges::any_of(code, [&](const Inst* inst) { return shapes_.spansGroup(inst); });
    if (shapes_.diverges(branch) && hasBarrier) skipIfEmpty(mapped(branch), true);
    region(branch, code, mapped(branch));
    b.end();
  }

  void branch(Inst* inst) {
    const Lanes entry = lanes_;
    b.ifElse(
        mapped(inst->args[0]), [&] { arm(inst, inst->nest->body, entry); },
        [&] { arm(inst, inst->nest->otherwise, entry); });
  }

  void runBothArms(Inst* inst) {
    Value entry = lanes_.mask;
    std::array arms{std::pair(mapped(inst->args[0]), &inst->nest->body),
                    std::pair(b.invert(mapped(inst->args[0])), &inst->nest->otherwise)};
    // The second arm blends the results. If an empty one goes first, skipping the other skips the blends too.
    if (arms[1].second->size() == 1) std::swap(arms[0], arms[1]);
    for (const auto& [condition, code] : arms) {
      joins_[inst].arm = condition;
      arm(inst, *code, {b.emit(Op::And, {entry, condition}), false});
    }
  }

  /// Parameters need no blending: a lane that has left never reads them again.
  void loop(Inst* inst) {
    Inst* end = b.beginScope();
    map(inst, end);
    skipIfEmpty(end, shapes_.spansGroup(inst));
    Values initial = mapped(inst->args);
    if (shapes_.losesLanes(inst)) initial.push_back(lanes_.mask);
    const Values& parameters = b.beginLoop(initial)->nest->parameters;
    map(inst->nest->parameters, parameters);
    if (shapes_.losesLanes(inst)) lanes_ = {parameters.back(), !shapes_.spansGroup(inst)};
    region(inst, inst->nest->body, end);
    b.end();
    b.end();
  }

  void repeat(Inst* inst) {
    Values next = mapped(inst->args);
    if (shapes_.losesLanes(inst->target)) {
      skipIfEmpty(mapped(inst->target), shapes_.spansGroup(inst->target));
      next.push_back(lanes_.mask);
    }
    b.repeat(next);
  }

  bool repeatsWithinTarget(const Inst* exit) const {
    const Inst* above = shapes_.tree().parent(exit);
    while (above != exit->target && above->op != Op::Loop) above = shapes_.tree().parent(above);
    return above->op == Op::Loop;
  }

  void exit(Inst* inst) {
    Join& join = joins_[inst->target];
    const bool blends = shapes_.isSplit(inst->target) && (join.written || repeatsWithinTarget(inst));
    Value chosen = !blends ? b.boolean(true) : join.arm ? join.arm : lanes_.mask;
    for (size_t i = 0; i < join.results.size(); ++i) {
      b.set(join.results[i], b.select(chosen, mapped(inst->args[i]), b.get(join.results[i])));
    }
    join.written = true;
    if (join.arrived) b.set(join.arrived, b.emit(Op::Or, {b.get(join.arrived), lanes_.mask}));
    if (!shapes_.diverges(inst)) b.exit(mapped(inst->target));
  }

  Shapes shapes_;
  InstMap<Join> joins_;
  Lanes lanes_;
};

}  // namespace

Function addMasks(const Function& function) { return rewrite<AddMasks>(function); }

}  // namespace lanewise::passes
