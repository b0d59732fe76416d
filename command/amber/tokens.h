// Splits a script into words. Statements end at line ends, unless a backslash continues them.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "command/workload/element_type.h"

namespace lanewise::amber {

template <class Value>
struct Choice {
  std::string_view name;
  Value value;
};

class Tokens {
 public:
  Tokens(std::string_view text, std::string path, int firstLine = 1);

  int line() const { return line_; }
  // Every word taken so far, without comments and spacing.
  const std::string& taken() const { return taken_; }
  [[noreturn]] void fail(std::string_view cause) const;
  [[noreturn]] void failExpecting(std::string_view what);

  // The next word of the statement, or nothing at its end.
  std::string_view peek();
  bool atLineEnd() { return peek().empty(); }
  // Moves to the next word, on this line or a later one. Returns false at the end of the text.
  bool skipBlankLines();
  void endLine();
  // Moves to the next word of a block, and takes the END that closes it. Returns false after that END.
  bool inBlock(int startLine);
  // The lines that follow, untouched, up to one that starts with END.
  std::string_view rawBlock();

  bool accept(std::string_view keyword);
  void expect(std::string_view keyword);
  std::string word(std::string_view what);
  bool atNumber() { return workload::Number::parse(peek()).has_value(); }
  workload::Number number();
  uint32_t integer(uint32_t low = 0, uint32_t high = UINT32_MAX);
  float real() { return static_cast<float>(number().real); }
  bool onOff();
  // The position of the next word among `names`, for a Vulkan enumeration whose values count from 0.
  template <class Enum>
  Enum ordinal(std::span<const std::string_view> names) {
    return static_cast<Enum>(indexAmong(names));
  }

  template <class Value, size_t Count>
  const Value& oneOf(const Choice<Value> (&choices)[Count]) {
    std::vector<std::string_view> names;
    for (const Choice<Value>& choice : choices) names.push_back(choice.name);
    return choices[indexAmong(names)].value;
  }

  // Takes the next word if it is one of the choices. Otherwise returns null.
  template <class Value, size_t Count>
  const Value* acceptOneOf(const Choice<Value> (&choices)[Count]) {
    for (const Choice<Value>& choice : choices) {
      if (accept(choice.name)) return &choice.value;
    }
    return nullptr;
  }

 private:
  size_t indexAmong(std::span<const std::string_view> names);
  std::string_view take();
  void nextLine();

  std::string_view rest_;
  std::string path_;
  int line_;
  std::string taken_;
};

}  // namespace lanewise::amber
