#include "jit/ir/signature.h"

#include <algorithm>
#include <optional>
#include <string>

#include "jit/ir/error.h"

namespace lanewise::ir {
namespace {

std::optional<Type> fixedType(char letter) {
  switch (letter) {
    case '-': return Type::Void;
    case 'b': return Type::Bool;
    case 'w': return Type::I32;
    case 'p': return Type::I64;
    case 's': return Type::F32;
    case 'm': return Type::Matrix;
    default: return std::nullopt;
  }
}

bool admits(char letter, Type type) {
  if (const auto fixed = fixedType(letter)) return type == *fixed;
  if (letter == 'I' || letter == 'i') return isInteger(type);
  if (letter == 'F' || letter == 'f') return isFloat(type);
  if (letter == 'L') return isInteger(type) || type == Type::Bool;
  return type != Type::Void;
}

bool mayTakeMatrix(Op op) {
  constexpr Op kMovers[] = {Op::Select, Op::Variable, Op::Get, Op::Set, Op::Loop, Op::Exit, Op::Repeat};
  return isMatrixOp(op) || std::ranges::count(kMovers, op) != 0;
}

bool fits(Op op, Type type, std::span<const Value> args) {
  const auto isMatrix = [](Value arg) { return arg && arg->type == Type::Matrix; };
  if ((type == Type::Matrix || std::ranges::any_of(args, isMatrix)) && !mayTakeMatrix(op)) return false;
  const std::string_view signature = infoOf(op).signature;
  std::string_view operands = signature.substr(2);
  const bool open = operands.ends_with('*');
  if (open) operands.remove_suffix(1);
  if (open ? args.size() < operands.size() : args.size() != operands.size()) return false;

  Type tied = Type::Void;
  const auto matches = [&](char letter, Type actual) {
    const bool isTied = letter >= 'A' && letter <= 'Z';
    if (isTied && tied == Type::Void) tied = actual;
    return admits(letter, actual) && (!isTied || actual == tied);
  };
  for (size_t i = 0; i < operands.size(); ++i) {
    if (!args[i] || !matches(operands[i], args[i]->type)) return false;
  }
  if (op == Op::MatrixGet || op == Op::MatrixSet) {
    const Type element = op == Op::MatrixGet ? type : args[2]->type;
    if (element != Type::I32 && element != Type::F32) return false;
  }
  if (op == Op::Bitcast) return bitsOf(type) == bitsOf(args[0]->type);
  if (op == Op::Load || op == Op::Store) return (op == Op::Load ? type : args[kStored]->type) > Type::Bool;
  return matches(signature[0], type);
}

}  // namespace

Type impliedType(Op op, std::span<const Value> args) {
  const std::string_view signature = infoOf(op).signature;
  if (const auto fixed = fixedType(signature[0])) return *fixed;
  const size_t operand = signature.substr(2).find(signature[0]);
  ensure(operand < args.size() && signature[0] <= 'Z', "the operation needs its type stated");
  return args[operand]->type;
}

void checkSignature(Op op, Type type, std::span<const Value> args) {
  if (fits(op, type, args)) return;
  std::string text = std::string(infoOf(op).name) + " cannot give " + std::string(nameOf(type)) + " from";
  for (Value arg : args) text.append(" ").append(arg ? nameOf(arg->type) : "nothing");
  throw InternalError(text);
}

}  // namespace lanewise::ir
