#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "jit/ir/builder.h"
#include "jit/ir/error.h"
#include "jit/ir/evaluate.h"
#include "jit/ir/text.h"

namespace lanewise::ir {
namespace {

using Word = std::string_view;

/// Commas and parentheses are only for the eye. Other punctuation is a word of its own.
std::deque<Word> splitWords(std::string_view line) {
  constexpr std::string_view kBlank = " \t\r,()";
  constexpr std::string_view kBoundary = " \t\r,(){}[]<>:=*#";
  std::deque<Word> words;
  for (size_t start = line.find_first_not_of(kBlank); start != Word::npos;) {
    const size_t end = std::max(line.find_first_of(kBoundary, start), start + 1);
    words.push_back(line.substr(start, end - start));
    start = line.find_first_not_of(kBlank, end);
  }
  return words;
}

template <typename Number>
Number number(Word word) {
  Number value{};
  const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
  if (error != std::errc() || end != word.end()) throw InputError(fmt::format("'{}' is not a number", word));
  return value;
}

template <typename Enum>
bool lookUp(std::span<const Word> names, Word word, Enum& value) {
  const auto found = std::ranges::find(names, word);
  if (found != names.end()) value = static_cast<Enum>(found - names.begin());
  return found != names.end();
}

class Parser {
 public:
  explicit Parser(Function& function) : b_(function), names_{{"^0", function.root()}} {}

  void line(std::string_view text) {
    words_ = splitWords(text);
    if (words_.empty()) return;
    if (!accept("}")) return instruction();
    if (open_.empty()) throw InputError("no construct is open");
    if (accept("else")) return b_.beginElse();
    bind(open_.back(), b_.end());
    open_.pop_back();
  }

  void finish() { b_.finish(); }

 private:
  Word next() {
    if (words_.empty()) throw InputError("the line ends too soon");
    const Word word = words_.front();
    words_.pop_front();
    return word;
  }
  bool sees(std::string_view firstLetters) const {
    return !words_.empty() && firstLetters.find(words_.front()[0]) != Word::npos;
  }
  bool accept(Word word) { return !words_.empty() && words_.front() == word && !next().empty(); }

  void bind(std::span<const Word> names, std::span<const Value> values) {
    for (size_t i = 0; i < names.size() && i < values.size(); ++i) names_[names[i]] = values[i];
  }

  Type typeOr(Type plain) {
    if (accept(":") && !lookUp(kTypeNames, next(), plain)) throw InputError("unknown type");
    return plain;
  }

  /// A constant is a table of one.
  Value literals(std::span<const Word> words) {
    const bool isBool = words[0] == "true" || words[0] == "false";
    const Type type = typeOr(isBool ? Type::Bool : words[0].find_first_of(".en") != Word::npos ? Type::F32 : Type::I32);
    std::vector<uint64_t> table;
    for (const Word word : words) {
      table.push_back(isBool          ? uint64_t{word == "true"}
                      : isFloat(type) ? encodeFloat(type, number<double>(word))
                                      : number<int64_t>(word));
    }
    return b_.lanes(type, table);
  }

  Value operand() {
    if (sees("%^")) {
      const auto found = names_.find(words_.front());
      if (found == names_.end()) throw InputError(fmt::format("{} is not defined", next()));
      next();
      return found->second;
    }
    if (sees("a")) return b_.argument(number<unsigned>(next().substr(std::size("arg") - 1)));
    if (accept("lane")) {
      const int64_t stride = accept("*") ? number<int64_t>(next()) : 1;
      const Type type = typeOr(Type::I32);
      return b_.emit(Op::Mul, {b_.resize(type, b_.laneIndex()), b_.constant(type, stride)});
    }
    const bool isTable = accept("<");
    std::vector<Word> words{next()};
    while (isTable && !accept(">")) words.push_back(next());
    return literals(words);
  }

  uint64_t attributes() {
    if (accept("#")) return number<uint64_t>(next());
    if (!accept("[")) return 0;
    Access access;
    for (Word word = next(); word != "]"; word = next()) {
      access.isVolatile |= word == "volatile";
      if (word != "volatile" && !lookUp(kSpaceNames, word, access.space) &&
          !lookUp(kBoundsNames, word, access.bounds) && !lookUp(kAtomicNames, word, access.atomic) &&
          !lookUp(kLocalityNames, word, access.locality) && !lookUp(kOrderNames, word, access.order) &&
          !lookUp(kScopeNames, word, access.scope)) {
        throw InputError(fmt::format("'{}' does not describe an access", word));
      }
    }
    return access.encode();
  }

  void construct(Op op, std::span<const Type> results) {
    const Word label = next();
    std::vector<Word> parameters;
    Values initial;
    while (op != Op::If && sees("%")) {
      parameters.push_back(next());
      if (accept("=")) initial.push_back(operand());
    }
    Inst* inst = op == Op::If      ? b_.beginIf(operand(), results)
                 : op == Op::Loop  ? b_.beginLoop(initial, results)
                 : op == Op::Scope ? b_.beginScope(results)
                                   : b_.beginWorkgroup(attributes());
    names_[label] = inst;
    bind(parameters, inst->nest->parameters);
  }

  void instruction() {
    std::vector<Word> results;
    std::vector<Type> types;
    while (sees("%")) {
      results.push_back(next());
      types.push_back(typeOr(Type::I32));
    }
    accept("=");
    const Word name = next();
    const auto* info = std::ranges::find(kOps, name, &OpInfo::name);
    const auto op = static_cast<Op>(info - kOps);
    if (info == std::end(kOps) || info->kind == kLeaf || info->kind == kProjection || op == Op::Image) {
      throw InputError(fmt::format("'{}' is not an instruction that text can hold", name));
    }
    if (info->kind == kConstruct) {
      open_.push_back(results);
      return construct(op, types);
    }
    if (op == Op::Exit && !sees("^")) throw InputError("an exit needs a target");
    Inst* target = op == Op::Exit ? operand() : nullptr;
    Values args;
    while (!words_.empty() && !sees("#[")) args.push_back(operand());
    if (op == Op::Exit) return b_.exit(target, args);
    if (op == Op::Repeat) return b_.repeat(args);
    bind(results, std::array{b_.emit(op, types.empty() ? Type::Void : types[0], args, attributes())});
  }

  Builder b_;
  std::map<Word, Inst*> names_;
  std::vector<std::vector<Word>> open_;  ///< The result names of each construct that is not closed yet.
  std::deque<Word> words_;
};

}  // namespace

Function parse(std::string_view text, unsigned width) {
  Function function({.width = width});
  Parser parser(function);
  size_t line = 0;
  try {
    for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
      end = std::min(text.find('\n', start), text.size());
      ++line;
      parser.line(text.substr(start, end - start));
    }
    parser.finish();
  } catch (const std::exception& error) {
    throw InputError(fmt::format("line {} of the IR: {}", line, error.what()));
  }
  return function;
}

}  // namespace lanewise::ir
