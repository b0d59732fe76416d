#include "command/amber/tokens.h"

#include <fmt/format.h>

#include <algorithm>

#include "command/shader/source.h"

namespace lanewise::amber {
namespace {

constexpr std::string_view kSpace = " \t\r\f\v", kWordEnd = " \t\r\f\v\n#";

std::string_view trimFront(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(kSpace), text.size()));
}

}  // namespace

Tokens::Tokens(std::string_view text, std::string path, int firstLine)
    : rest_(shader::withoutByteOrderMark(text)), path_(std::move(path)), line_(firstLine) {}

void Tokens::fail(std::string_view cause) const {
  throw shader::InputError(fmt::format("{}:{}: {}", path_, line_, cause));
}

void Tokens::failExpecting(std::string_view what) {
  fail(atLineEnd() ? fmt::format("expected {}, but the line ends", what)
                   : fmt::format("expected {}, but found '{:.60}'", what, peek()));
}

std::string_view Tokens::peek() {
  rest_ = trimFront(rest_);
  while (rest_.starts_with('\\') && trimFront(rest_.substr(1)).starts_with('\n')) {
    nextLine();
    rest_ = trimFront(rest_);
  }
  return rest_.substr(0, rest_.find_first_of(kWordEnd));
}

std::string_view Tokens::take() {
  const std::string_view next = peek();
  rest_.remove_prefix(next.size());
  taken_.append(next).push_back(' ');
  return next;
}

void Tokens::nextLine() {
  const size_t end = rest_.find('\n');
  rest_.remove_prefix(end == std::string_view::npos ? rest_.size() : end + 1);
  ++line_;
}

bool Tokens::skipBlankLines() {
  while (atLineEnd() && !rest_.empty()) nextLine();
  return !rest_.empty();
}

void Tokens::endLine() {
  if (!atLineEnd()) failExpecting("the end of the line");
}

bool Tokens::inBlock(int startLine) {
  if (skipBlankLines()) return !accept("END");
  line_ = startLine;
  fail("the block that starts here has no END");
}

std::string_view Tokens::rawBlock() {
  endLine();
  const int startLine = line_;
  nextLine();
  const char* start = rest_.data();
  for (; !rest_.empty(); nextLine()) {
    const std::string_view text = trimFront(rest_);
    if (text.substr(0, text.find_first_of(kWordEnd)) == "END") break;
  }
  const std::string_view block(start, rest_.data() - start);
  inBlock(startLine);
  return block;
}

bool Tokens::accept(std::string_view keyword) {
  if (peek() != keyword) return false;
  take();
  return true;
}

void Tokens::expect(std::string_view keyword) {
  if (!accept(keyword)) failExpecting(keyword);
}

std::string Tokens::word(std::string_view what) {
  if (atLineEnd()) failExpecting(what);
  if (!rest_.starts_with('"')) return std::string(take());
  const size_t close = rest_.find_first_of("\"\n", 1);
  if (close == std::string_view::npos || rest_[close] != '"') fail("a quotation mark is not closed");
  std::string quoted(rest_.substr(1, close - 1));
  rest_.remove_prefix(close + 1);
  taken_ += quoted + ' ';
  return quoted;
}

workload::Number Tokens::number() {
  const std::optional<workload::Number> value = workload::Number::parse(peek());
  if (!value) failExpecting("a number");
  take();
  return *value;
}

uint32_t Tokens::integer(uint32_t low, uint32_t high) {
  const std::optional<workload::Number> value = workload::Number::parse(peek());
  if (!value || !value->integer || value->real < low || value->real > high) {
    failExpecting(fmt::format("an integer from {} to {}", low, high));
  }
  take();
  return static_cast<uint32_t>(*value->integer);
}

bool Tokens::onOff() {
  constexpr std::string_view kNames[] = {"off", "on"};
  return indexAmong(kNames) == 1;
}

size_t Tokens::indexAmong(std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, peek());
  if (found == names.end()) failExpecting(fmt::format("one of {}", fmt::join(names, ", ")));
  take();
  return found - names.begin();
}

}  // namespace lanewise::amber
