// What the host does for a shader: it tells the time, and prints for `debugPrintfEXT`.
#include <algorithm>

#include "jit/abi/host_calls.h"
#include "jit/frontend/rules/rule.h"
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

/// A part of a format, which is printed as it stands unless it is a conversion that has a value.
struct Segment {
  std::string_view text;
  std::string conversion;  ///< In the form of C, for a `long` or a double. Empty for plain text.
};

/// Takes a format apart. Only conversions that are put together here reach the C library.
class FormatParser {
 public:
  FormatParser(std::string_view text, std::string_view flags) : rest_(text), flags_(flags) {}

  std::vector<Segment> parse() {
    std::vector<Segment> segments;
    while (!rest_.empty()) segments.push_back(next());
    return segments;
  }

 private:
  Segment next() {
    const std::string_view start = rest_;
    if (start.starts_with("%%")) {
      rest_.remove_prefix(2);
      return {"%"};
    }
    std::string converted = start.starts_with('%') ? conversion() : "";
    if (converted.empty()) rest_ = start.substr(std::min(start.find('%', 1), start.size()));
    return {start.substr(0, start.size() - rest_.size()), std::move(converted)};
  }

  /// Reads `%[flags][width][.precision][v2|v3|v4][length]letter`, or gives nothing. "%ul" is "%lu".
  std::string conversion() {
    constexpr std::string_view kDigits = "0123456789";
    std::string result = take("%", 1);
    result += take(flags_, 5);
    result += take(kDigits, 3);
    if (!take(".", 1).empty()) result += "." + take(kDigits, 3);
    if (!take("v", 1).empty()) take("234", 1);
    const bool hasLength = !take("hlz", 2).empty();
    const std::string letter = take("diouxXaAeEfFgG", 1);
    if (letter == "u" && !hasLength) take("l", 1);
    return letter.empty() ? "" : result + "l" + letter;
  }

  std::string take(std::string_view allowed, size_t most) {
    std::string taken(rest_.substr(0, std::min(rest_.find_first_not_of(allowed), most)));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view rest_;
  std::string_view flags_;
};

/// To C, "100% done" holds the conversion "% d". So a space is a flag only if that leaves no conversion without a
/// value.
std::vector<Segment> parseFormat(std::string_view format, size_t values) {
  std::vector<Segment> segments = FormatParser(format, "-+ #0").parse();
  const size_t conversions = std::ranges::count_if(segments, [](const Segment& s) { return !s.conversion.empty(); });
  return conversions <= values ? segments : FormatParser(format, "-+#0").parse();
}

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

void printLane(Site& s, std::string_view format, std::span<const Object> arguments, UInt lane) {
  for (const auto& [text, conversion] : parseFormat(format, arguments.size())) {
    const Object* argument = conversion.empty() || arguments.empty() ? nullptr : &arguments.front();
    if (argument) arguments = arguments.subspan(1);
    if (!argument || argument->type->kind > DataType::Matrix) {
      callHost(s.b, HostCall::PrintText, text);
      continue;
    }
    for (size_t i = 0; i < argument->scalars.size(); ++i) {
      if (i != 0) callHost(s.b, HostCall::PrintText, ", ");
      printScalar(s.b, conversion, readLane(argument->scalars[i], lane), argument->type->isSigned);
    }
    s.context.spend(argument->scalars.size());
  }
  callHost(s.b, HostCall::EndMessage);
}

/// The lanes take turns. Helper invocations stay silent.
void print(Site& s) {
  ir::Builder& b = s.b;
  const Instruction& format = s.context.module.definition(s.word(0));
  if (format.opcode != spv::Op::OpString) return;
  std::vector<Object> arguments;
  for (size_t i = 1; s.has(i); ++i) arguments.push_back(s.operand(i));

  const bool mayHelp = s.context.shader.stage == ir::Stage::Fragment;
  const ir::Var<UInt> waiting(ballot(!ir::Bool(b, mayHelp ? b.emit(ir::Op::IsHelper) : b.boolean(false))));
  ir::Inst* loop = b.beginLoop();
  b.exitIf(waiting.get() == 0, loop);
  printLane(s, format.string(0), arguments, lowestLane(waiting.get()));
  waiting.set(waiting.get() & (waiting.get() - 1));
  b.end();
}

}  // namespace

void addHostRules(Rules& rules) {
  rules[spv::Op::OpReadClockKHR] = readClock;
  rules.debugPrintf = print;
}

}  // namespace lanewise::frontend
