// The remainder reads back what came before the loop, runs the loop, and then finishes each construct around it from
// where it stood. An outer loop that goes round again does so in a copy of its own.
#include "jit/interpreter/remainder.h"

#include "jit/ir/rewriter.h"
#include "jit/ir/typed.h"
#include "jit/passes/instructions.h"
#include "jit/passes/shapes.h"

namespace lanewise::interpreter {
namespace {

using namespace ir;

class Remainder : public Rewriter {
 public:
  Remainder(const Program& program, Builder& builder, const Inst* loop)
      : Rewriter(program.function(), builder), program_(program), shapes_(program.function()), loop_(loop) {
    passes::forEachOperand(source().root(), [&](Value arg) {
      if (arg->op == Op::Argument) restore(arg);
    });
  }

  /// Finishes a construct that is, or holds, the loop at which the run stopped.
  void resume(Inst* construct) {
    const Nest& nest = *construct->nest;
    Values parameters;
    for (Value parameter : nest.parameters) parameters.push_back(restore(parameter));
    if (construct == loop_) return copyLoop(construct, parameters);

    Inst* scope = b.beginScope(typesOf(nest.results));
    map(construct, scope);
    const auto leadsThere = [&](const Inst* inst) { return inst == loop_ || shapes_.tree().isInside(loop_, inst); };
    const Region& region = std::ranges::any_of(nest.body, leadsThere) ? nest.body : nest.otherwise;
    const auto inner = std::ranges::find_if(region, leadsThere);
    std::for_each(region.begin(), inner, [&](Inst* inst) { recall(inst); });
    resume(*inner);

    const Inst* repeat = passes::repeatOf(construct);
    visitAll({inner + 1, region.end() - (construct->op == Op::Loop && repeat ? 1 : 0)});
    if (b.reachable()) {  // Only a loop that is about to go round gets here.
      copyLoop(construct, mapped(repeat->args));
      b.exit(scope, mapped(nest.results));
    }
    map(nest.results, b.end());
  }

 private:
  void copyLoop(Inst* loop, const Values& initial) {
    map(loop, b.beginLoop(initial, typesOf(loop->nest->results)));
    map(loop->nest->parameters, mapped(loop)->nest->parameters);
    visitRegions(loop);
    map(loop->nest->results, b.end());
  }

  /// Arithmetic is done again, so that all that was known of its results is known still.
  void recall(Inst* inst) {
    if (isArithmetic(inst->op)) return copy(inst);
    if (inst->type != Type::Void) restore(inst);
    for (Value result : passes::resultsOf(inst)) restore(result);
  }

  /// The value comes back with the shape that it had, on which the branches after it depend.
  Value restore(Value value) {
    const passes::Shape shape = shapes_[value].withoutGuess();
    const Type word = isLong(value->type) ? Type::I64 : Type::I32;
    const UInt offset = (laneIndex(b) & -int{shape.run}) * bytesOf(word) + program_.slotOf()[value];
    UInt bits(b, b.load(word, {b.argument(0), nullptr, {Space::Constant, Bounds::Trusted}}, offset));
    if (isInteger(value->type) && shape.alignment < 64) bits = bits & ~uint64_t{0} << shape.alignment;
    if (shape.offsets) bits += UInt(b, b.lanes(word, *shape.offsets));
    map(value, value->type == Type::Bool ? (bits != 0).value()
                                         : b.bitcast(value->type, bits.resize(integerType(bitsOf(value->type)))));
    return mapped(value);
  }

  const Program& program_;
  const passes::Shapes shapes_;
  const Inst* loop_;
};

}  // namespace

Function remainderOf(const Program& program, const Inst* loop) {
  Function result(static_cast<const Attributes&>(program.function()));
  Builder builder(result);
  Remainder(program, builder, loop).resume(program.function().root());
  builder.finish();
  return result;
}

}  // namespace lanewise::interpreter
