#include "command/bare/values.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

namespace lanewise::bare {
namespace {

using namespace workload;

Number parseNumber(const std::string& text) {
  const std::optional<Number> number = Number::parse(text);
  if (!number)
    throw shader::InputError(fmt::format("'{}' is not a number; values are 7, 1,2,3, LOW..HIGH or @FILE", text));
  return *number;
}

uint64_t defaultValue(const Field& field, Random& random, IntegerRange integers) {
  if (field.isFloat()) return field.encode({static_cast<double>(random.integer(0, 63) * 2 + 1) / 128});
  if (field.isInteger()) return random.integer(integers.low, integers.high);
  return random.integer(0, UINT32_MAX);
}

}  // namespace

Values Values::parse(const std::string& text) {
  Values values;
  if (text.starts_with('@') && shader::extensionOf(text) == "png") {
    values.picture = readPng(text.substr(1));
  } else if (text.starts_with('@')) {
    values.bytes = shader::readFile(text.substr(1));
  } else if (const size_t dots = text.find(".."); dots != std::string::npos) {
    values.range = {parseNumber(text.substr(0, dots)), parseNumber(text.substr(dots + 2))};
    if (values.range->second.real < values.range->first.real)
      throw shader::InputError(fmt::format("the range {} is empty", text));
  } else {
    std::istringstream items(text);
    for (std::string item; std::getline(items, item, ',');) values.list.push_back(parseNumber(item));
  }
  return values;
}

std::pair<std::string, std::string> splitAssignment(const std::string& text, std::string_view form) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos) throw shader::InputError(fmt::format("expected {}, but found '{}'", form, text));
  return {text.substr(0, equals), text.substr(equals + 1)};
}

std::vector<uint32_t> parseIntegers(const std::string& text, char separator, size_t most, std::string_view form) {
  std::vector<uint32_t> integers;
  std::istringstream items(text + separator);
  for (std::string item; std::getline(items, item, separator);) {
    const bool digits = !item.empty() && item.size() < 10 && item.find_first_not_of("0123456789") == std::string::npos;
    if (!digits || integers.size() == most)
      throw shader::InputError(fmt::format("expected {}, but found '{}'", form, text));
    integers.push_back(std::stoul(item));
  }
  return integers;
}

void fill(Bytes& data, std::span<const Part> parts, const Values& values, Random random, IntegerRange integers) {
  if (values.picture) throw shader::InputError("a PNG file can fill only a 2D image");
  size_t index = 0;
  const auto next = [&](const Field& field) {
    const uint64_t seeded = values.range ? random.between(field, values.range->first, values.range->second)
                                         : defaultValue(field, random, integers);
    const size_t listed = values.list.size() == 1 ? 0 : index;
    ++index;
    return listed < values.list.size() ? field.encode(values.list[listed]) : seeded;
  };
  for (const Part& part : parts) {
    for (uint64_t i = 0; i < part.count; ++i) {
      for (const Field& field : part.type.fields)
        field.store(&data[part.byteOffset + i * part.type.stride], next(field));
    }
  }
  if (values.list.size() > index) {
    throw shader::InputError(fmt::format("{} values were given, but there is room for {}", values.list.size(), index));
  }
  if (!values.bytes) return;
  if (values.bytes->size() > data.size()) {
    throw shader::InputError(
        fmt::format("a file has {} bytes, but there is room for {}", values.bytes->size(), data.size()));
  }
  std::ranges::copy(*values.bytes, data.begin());
}

}  // namespace lanewise::bare
