#include "jit/ir/rewriter.h"

#include "jit/ir/error.h"

namespace lanewise::ir {

void Rewriter::run() {
  map(source_.root(), b.function().root());
  visitAll(source_.root()->nest->body);
  b.finish();
}

void Rewriter::visitAll(std::span<Inst* const> region) {
  for (Inst* inst : region) {
    if (!b.reachable()) return;
    b.setLine(inst->line);
    visit(inst);
  }
}

Value Rewriter::mapped(Value old) {
  Value& replacement = replacements_[old->id];
  if (!replacement && old->kind() == kLeaf) replacement = b.emit(old->op, old->type, {}, old->imm);
  ensure(replacement != nullptr, "a value is used before it is defined");
  return replacement;
}

Values Rewriter::mapped(std::span<const Value> old) {
  Values values;
  values.reserve(old.size());
  for (Value value : old) values.push_back(mapped(value));
  return values;
}

void Rewriter::map(std::span<const Value> old, std::span<const Value> replacements) {
  ensure(old.size() <= replacements.size(), "too few replacements");
  for (size_t i = 0; i < old.size(); ++i) map(old[i], replacements[i]);
}

void Rewriter::copy(Inst* inst) {
  const Values args = mapped(inst->args);
  if (inst->op == Op::Exit) return b.exit(mapped(inst->target), args);
  if (inst->op == Op::Repeat) return b.repeat(args);
  if (!inst->nest) return map(inst, b.emit(inst->op, inst->type, args, inst->imm));

  const Values& results = inst->nest->results;
  if (inst->op == Op::Image) return map(results, b.image(source_.imageOps[inst->imm], args, typesOf(results)));
  begin(inst);
  visitRegions(inst);
  map(results, b.end());
}

void Rewriter::begin(Inst* construct) {
  map(construct, b.begin(construct->op, mapped(construct->args), typesOf(construct->nest->results), construct->imm));
  map(construct->nest->parameters, mapped(construct)->nest->parameters);
}

void Rewriter::visitRegions(const Inst* construct) {
  visitAll(construct->nest->body);
  if (construct->op == Op::If) b.beginElse();
  visitAll(construct->nest->otherwise);
}

}  // namespace lanewise::ir
