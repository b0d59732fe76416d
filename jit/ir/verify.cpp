#include "jit/ir/verify.h"

#include <algorithm>

#include "jit/ir/error.h"
#include "jit/ir/signature.h"

namespace lanewise::ir {
namespace {

class Verifier {
 public:
  explicit Verifier(const Function& function) : visible_(function.size()), exited_(function.size()) {}

  void construct(const Inst* inst) {
    visible_[inst->id] = true;
    show(inst->nest->parameters, true);
    region(inst, inst->nest->body);
    if (inst->op == Op::If) region(inst, inst->nest->otherwise);
    show(inst->nest->parameters, false);
    visible_[inst->id] = false;
  }

 private:
  static void require(bool holds, const Inst* inst, const char* rule) {
    if (!holds) throw InternalError(std::string(infoOf(inst->op).name) + " " + rule);
  }

  void show(std::span<const Value> values, bool visible) {
    for (Value value : values) visible_[value->id] = visible;
  }

  void jump(const Inst* parent, const Inst* inst) {
    const Inst* target = inst->target;
    require(visible_[target->id], inst, "has a target that does not enclose it");
    require(target == parent || (inst->op == Op::Exit && target->op != Op::If), inst, "must end its target's region");
    const Values& receivers = inst->op == Op::Exit ? target->nest->results : target->nest->parameters;
    require(std::ranges::equal(inst->args, receivers, {}, &Inst::type, &Inst::type), inst, "carries the wrong values");
    if (inst->op == Op::Exit) exited_[target->id] = true;
  }

  void region(const Inst* parent, const Region& instructions) {
    require(!instructions.empty(), parent, "has an empty region");
    for (const Inst* inst : instructions) {
      for (size_t i = 0; i < inst->args.size(); ++i) {
        Value arg = inst->args[i];
        require(arg->kind() == kLeaf || visible_[arg->id], inst, "uses a value that is not visible there");
        const bool wantsVariable = i == 0 && (inst->op == Op::Get || inst->op == Op::Set);
        require((arg->op == Op::Variable) == wantsVariable, inst, "confuses a variable and a value");
      }
      checkSignature(inst->op, inst->type, inst->args);
      if (inst->kind() == kTerminator) jump(parent, inst);
      if (inst->kind() == kConstruct) construct(inst);
      const bool ends = inst->kind() == kTerminator || (inst->kind() == kConstruct && !exited_[inst->id]);
      require(ends == (inst == instructions.back()), inst, ends ? "is followed by dead code" : "cannot end a region");
      if (inst->nest) show(inst->nest->results, true);
      if (inst->type != Type::Void) visible_[inst->id] = true;
    }
    show(instructions, false);
    for (const Inst* inst : instructions) {
      if (inst->nest) show(inst->nest->results, false);
    }
  }

  std::vector<bool> visible_;
  std::vector<bool> exited_;
};

}  // namespace

void verify(const Function& function) { Verifier(function).construct(function.root()); }

}  // namespace lanewise::ir
