#include "command/amber/parser.h"

#include <fmt/core.h>

#include <cmath>
#include <filesystem>

namespace lanewise::amber {

using namespace workload;

std::string Names::declare(Tokens& in, size_t index) {
  std::string name = in.word(fmt::format("a name for the {}", kind_));
  if (!indices_.emplace(name, index).second) in.fail(fmt::format("there is already a {} named '{}'", kind_, name));
  return name;
}

size_t Names::use(Tokens& in) {
  const std::string name = in.word(fmt::format("the name of a {}", kind_));
  if (const auto offer = offered_.find(name); offer != offered_.end()) indices_.insert(*offer);
  const auto found = indices_.find(name);
  if (found == indices_.end()) in.fail(fmt::format("no {} named '{}' has been declared", kind_, name));
  return found->second;
}

std::optional<size_t> Names::find(std::string_view name) const {
  const auto found = indices_.find(name);
  return found == indices_.end() ? std::nullopt : std::optional(found->second);
}

std::string Parser::filePath() { return std::filesystem::path(workload.path).parent_path() / in.word("a file's name"); }

std::string Parser::readFile(const std::string& path) {
  try {
    return shader::readFile(path);
  } catch (const shader::InputError& error) {
    in.fail(error.what());
  }
}

void Parser::add(Action action) {
  workload.commands.push_back({.action = std::move(action), .line = in.line(), .timed = false});
}

ElementType parseFormat(Tokens& in) {
  if (!formatType(in.peek())) in.failExpecting("a format, such as R8G8B8A8_UNORM");
  return *formatType(in.word("a format"));
}

VkFlags parseFlags(Tokens& in, std::span<const Choice<VkFlags>> flags, uint32_t mostAsNumber) {
  std::vector<std::string_view> names(flags.size());
  std::ranges::transform(flags, names.begin(), &Choice<VkFlags>::name);
  const bool isBlock = in.atLineEnd();
  VkFlags all = 0;
  for (const int line = in.line(); isBlock ? in.inBlock(line) : !in.atLineEnd() && !in.accept("END");)
    all |= mostAsNumber > 0 && in.atNumber() ? in.integer(0, mostAsNumber) : flags[in.ordinal<size_t>(names)].value;
  return all;
}

size_t parseBufferOf(Parser& parser, uint32_t bytes) {
  const size_t index = parser.resources.use(parser.in);
  const Resource& buffer = parser.workload.resources[index];
  if (buffer.shape.width > 0 || buffer.data.size() < bytes)
    parser.in.fail(fmt::format("{} must be a plain buffer of at least {} bytes", buffer.name, bytes));
  return index;
}

uint32_t parsePlace(Parser& parser, size_t buffer, uint32_t bytes, uint32_t alignment) {
  parser.in.expect("IDX");
  const uint32_t offset =
      parser.in.integer(0, static_cast<uint32_t>(parser.workload.resources[buffer].data.size() - bytes));
  if (offset % alignment != 0) parser.in.fail(fmt::format("the byte offset must be a multiple of {}", alignment));
  return offset;
}

Number parseValue(Tokens& in, const Field& field) {
  const std::optional<Number> value = Number::parse(in.peek());
  if (value && !field.isFloat() && value->real != std::trunc(value->real)) in.failExpecting("an integer");
  return in.number();
}

}  // namespace lanewise::amber
