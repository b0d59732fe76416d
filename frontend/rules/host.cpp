// What the host does for a shader: it tells the time, and prints for `debugPrintfEXT`.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/rules/rule.h"
#include "jit/abi/host_calls.h"
#include "jit/ir/subgroup.h"

namespace lanewise::frontend {
namespace {

using abi::HostCall;
using ir::Type;
using ir::UInt;
using ir::Value;

Value callHost(ir::Builder& b, HostCall routine, std::string_view text = {}, Value bits = nullptr) {
  std::vector<uint8_t> bytes(text.begin(), text.end());
  bytes.push_back(0);
  return b.emit(ir::Op::Call, Type::I64,
                {b.i64(static_cast<uint64_t>(routine)), b.data(bytes).base, bits ? bits : b.i64(0)});
}

void readClock(Site& s) {
  const UInt now(s.b, callHost(s.b, HostCall::ReadClock));
  s.giveEach([&](size_t i) { return (now >> 32 * i).resize(s.type().component); });
}

/// Takes a format apart. Only conversions that are put together here reach the C library.
class Format {
 public:
  explicit Format(std::string_view text) : rest_(text) {}

  bool isDone() const { return rest_.empty(); }

  /// Up to the next conversion, or through the next "%%".
  std::string_view text() {
    const size_t end = std::min(rest_.find('%'), rest_.size());
    const bool isEscape = rest_.substr(end).starts_with("%%");
    const std::string_view taken = rest_.substr(0, isEscape ? end + 1 : end);
    rest_.remove_prefix(isEscape ? end + 2 : end);
    return taken;
  }

  bool atConversion() const { return rest_.starts_with('%') && !rest_.starts_with("%%"); }

  /// The C form of `%[flags][width][.precision][v2|v3|v4][l]letter`, for a `long` or a double. "%ul" is "%lu".
  std::string conversion() {
    constexpr std::string_view kDigits = "0123456789";
    std::string result = take("%", 1);
    result += take("-+ #0", 5);
    result += take(kDigits, 3);
    if (!take(".", 1).empty()) result += "." + take(kDigits, 3);
    if (!take("v", 1).empty()) take("234", 1);
    const bool isLong = !take("l", 1).empty();
    const std::string letter = take("diouxXaAeEfFgG", 1);
    if (letter.empty()) unsupported(fmt::format("the conversion that goes on \"{}{}\"", result, rest_.substr(0, 8)));
    if (letter == "u" && !isLong) take("l", 1);
    return result + "l" + letter;
  }

 private:
  std::string take(std::string_view allowed, size_t most) {
    std::string taken(rest_.substr(0, std::min(rest_.find_first_not_of(allowed), most)));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view rest_;
};

/// A number of the other kind is converted to what the conversion takes.
void printScalar(ir::Builder& b, const std::string& conversion, Value value, bool isSigned) {
  const char letter = conversion.back();
  value = toStored(b, value);
  if (std::string_view("diouxX").find(letter) == std::string_view::npos) {
    const ir::Op op = isFloat(value->type) ? ir::Op::FConvert : isSigned ? ir::Op::SToF : ir::Op::UToF;
    callHost(b, HostCall::PrintReal, conversion, b.bitcast(Type::I64, b.emit(op, Type::F64, {value})));
    return;
  }
  if (isFloat(value->type)) value = b.emit(ir::Op::FToS, Type::I64, {value});
  callHost(b, HostCall::PrintInteger, conversion, b.resize(Type::I64, value, letter == 'd' || letter == 'i'));
}

void printLane(Site& s, Format format, std::span<const Object> arguments, UInt lane) {
  while (!format.isDone()) {
    if (!format.atConversion()) {
      callHost(s.b, HostCall::PrintText, format.text());
      continue;
    }
    const std::string conversion = format.conversion();
    require(!arguments.empty(), "its format has more conversions than it has values");
    const Object& argument = arguments.front();
    arguments = arguments.subspan(1);
    require(argument.type->kind <= DataType::Vector, "only scalars and vectors can be printed");
    for (size_t i = 0; i < argument.scalars.size(); ++i) {
      if (i != 0) callHost(s.b, HostCall::PrintText, ", ");
      printScalar(s.b, conversion, readLane(argument.scalars[i], lane), argument.type->isSigned);
    }
    s.context.spend(argument.scalars.size());
  }
  callHost(s.b, HostCall::EndMessage);
}

/// The lanes take turns. Helper invocations stay silent.
void print(Site& s) {
  ir::Builder& b = s.b;
  const Instruction& format = s.context.module.definition(s.word(0));
  require(format.opcode == spv::Op::OpString, "its format is not a string");
  std::vector<Object> arguments;
  for (size_t i = 1; s.has(i); ++i) arguments.push_back(s.operand(i));

  const bool mayHelp = s.context.shader.stage == ir::Stage::Fragment;
  const ir::Var<UInt> waiting(ballot(!ir::Bool(b, mayHelp ? b.emit(ir::Op::IsHelper) : b.boolean(false))));
  ir::Inst* loop = b.beginLoop();
  b.exitIf(waiting.get() == 0, loop);
  printLane(s, Format(format.string(0)), arguments, lowestLane(waiting.get()));
  waiting.set(waiting.get() & (waiting.get() - 1));
  b.end();
}

}  // namespace

void addHostRules(Rules& rules) {
  rules[spv::Op::OpReadClockKHR] = readClock;
  rules.debugPrintf = print;
}

}  // namespace lanewise::frontend
