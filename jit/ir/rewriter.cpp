#include "jit/ir/rewriter.h"

#include "jit/ir/error.h"

namespace lanewise::ir {

std::vector<Type> typesOf(std::span<const Value> values) {
  std::vector<Type> types;
  types.reserve(values.size());
  for (Value value : values) types.push_back(value->type);
  return types;
}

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
  Value& image = images_[old->id];
  if (!image && old->kind() == kLeaf) image = b.emit(old->op, old->type, {}, old->imm);
  ensure(image != nullptr, "a value is used before it is defined");
  return image;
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

  const Nest& nest = *inst->nest;
  const std::vector<Type> results = typesOf(nest.results);
  if (inst->op == Op::Image) return map(nest.results, b.image(source_.imageOps[inst->imm], args, results));

  Inst* construct = inst->op == Op::If      ? b.beginIf(args[0], results)
                    : inst->op == Op::Loop  ? b.beginLoop(args, results)
                    : inst->op == Op::Scope ? b.beginScope(results)
                                            : b.beginWorkgroup(inst->imm);
  map(inst, construct);
  map(nest.parameters, construct->nest->parameters);
  visitAll(nest.body);
  if (inst->op == Op::If) {
    b.beginElse();
    visitAll(nest.otherwise);
  }
  map(nest.results, b.end());
}

}  // namespace lanewise::ir
