#include <fmt/format.h>

#include <cmath>

#include "jit/ir/evaluate.h"
#include "jit/ir/text.h"

namespace lanewise::ir {
namespace {

std::string literal(Type type, uint64_t bits) {
  if (type == Type::Bool) return bits != 0 ? "true" : "false";
  if (!isFloat(type)) return std::to_string(signExtend(bits, type));
  const double value = decodeFloat(type, bits);
  std::string text = type == Type::F64 ? fmt::to_string(value) : fmt::to_string(static_cast<float>(value));
  return std::isfinite(value) && text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string laneTable(Type type, std::span<const uint64_t> table) {
  bool linear = isInteger(type);
  for (size_t lane = 0; lane < table.size(); ++lane) linear &= table[lane] == (table[1] * lane & onesOf(type));
  if (linear) return table[1] == 1 ? "lane" : "lane*" + literal(type, table[1]);
  while (std::ranges::equal(table.first(table.size() / 2), table.last(table.size() / 2))) {
    table = table.first(table.size() / 2);
  }
  std::vector<std::string> entries;
  for (const uint64_t bits : table) entries.push_back(literal(type, bits));
  return fmt::format("<{}>", fmt::join(entries, " "));
}

std::string attributes(const Inst* inst) {
  const bool isFence = inst->op == Op::Fence && inst->imm != 0;
  const bool hasAccess = isAccess(inst->op) || isMatrixAccess(inst->op) || isFence;
  if (!hasAccess) return inst->imm != 0 ? fmt::format(" #{}", inst->imm) : "";
  const Access access = inst->access();
  std::vector<std::string_view> words;
  if (!isFence) words.push_back(kSpaceNames[static_cast<size_t>(access.space)]);
  if (access.bounds != Bounds::Checked) words.push_back(kBoundsNames[static_cast<size_t>(access.bounds)]);
  if (access.isVolatile) words.emplace_back("volatile");
  if (access.locality != Locality::Unknown) words.push_back(kLocalityNames[static_cast<size_t>(access.locality)]);
  if (inst->op == Op::Atomic) words.push_back(kAtomicNames[static_cast<size_t>(access.atomic)]);
  if (access.order != Order::None) words.push_back(kOrderNames[static_cast<size_t>(access.order)]);
  if (access.scope != SyncScope::Device) words.push_back(kScopeNames[static_cast<size_t>(access.scope)]);
  return fmt::format(" [{}]", fmt::join(words, " "));
}

class Printer {
 public:
  explicit Printer(const Function& function) : function_(function), numbers_(function.size()) {}

  std::string run() {
    region(function_.root(), function_.root()->nest->body, 0);
    return std::move(text_);
  }

 private:
  std::string operand(Value value) const {
    if (value->op == Op::Argument) return fmt::format("arg{}", value->imm);
    if (value->op == Op::Data) return fmt::format("data{}", value->imm);
    if (value->kind() != kLeaf) return fmt::format("%{}", numbers_[value->id]);
    const size_t width = function_.width != 0 ? function_.width : kMaxWidth;
    const std::string text = value->isConst()
                                 ? literal(value->type, value->imm)
                                 : laneTable(value->type, std::span(function_.lanes[value->imm]).first(width));
    const bool plain = value->type == Type::Bool || value->type == Type::I32 || value->type == Type::F32;
    return plain ? text : fmt::format("{}:{}", text, nameOf(value->type));
  }

  std::string define(Value value) {
    numbers_[value->id] = values_++;
    return operand(value);
  }

  std::string head(Inst* inst) {
    std::vector<std::string> results;
    for (Value result : inst->nest ? inst->nest->results : inst->type != Type::Void ? Values{inst} : Values{}) {
      results.push_back(fmt::format("{}:{}", define(result), nameOf(result->type)));
    }
    std::string text = results.empty() ? "" : fmt::format("{} = ", fmt::join(results, ", "));
    text += infoOf(inst->op).name;
    if (inst->kind() == kConstruct) text += fmt::format(" ^{}", numbers_[inst->id] = ++labels_);
    if (inst->op == Op::Exit) text += fmt::format(" ^{}", numbers_[inst->target->id]);

    std::vector<std::string> operands;
    for (Value arg : inst->args) operands.push_back(operand(arg));
    if (inst->op == Op::Workgroup) {
      return fmt::format("{} ({}) #{}", text, define(inst->nest->parameters[0]), inst->imm);
    }
    if (operands.empty()) return text + attributes(inst);
    if (inst->op != Op::Loop) return fmt::format("{} {}{}", text, fmt::join(operands, ", "), attributes(inst));
    for (size_t i = 0; i < operands.size(); ++i) operands[i] = define(inst->nest->parameters[i]) + " = " + operands[i];
    return fmt::format("{} ({})", text, fmt::join(operands, ", "));
  }

  static bool isImplied(const Inst* construct, const Inst* inst) {
    return inst->op == (construct->op == Op::Loop ? Op::Repeat : Op::Exit) && inst->target == construct &&
           inst->args.empty();
  }

  void line(size_t depth, const std::string& text) { text_.append(2 * depth, ' ').append(text).append("\n"); }

  void region(const Inst* construct, const Region& instructions, size_t depth) {
    for (Inst* inst : instructions) {
      if (isImplied(construct, inst)) continue;
      line(depth, head(inst) + (inst->kind() == kConstruct ? " {" : ""));
      if (inst->kind() != kConstruct) continue;
      region(inst, inst->nest->body, depth + 1);
      if (inst->op == Op::If && !isImplied(inst, inst->nest->otherwise.front())) {
        line(depth, "} else {");
        region(inst, inst->nest->otherwise, depth + 1);
      }
      line(depth, "}");
    }
  }

  const Function& function_;
  std::vector<uint32_t> numbers_;
  uint32_t values_ = 0;
  uint32_t labels_ = 0;
  std::string text_;
};

}  // namespace

std::string print(const Function& function) { return Printer(function).run(); }

}  // namespace lanewise::ir
