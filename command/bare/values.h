// The content of a bare shader's inputs: seeded by default, or as an option says.
#pragma once

#include "command/workload/blocks.h"
#include "command/workload/picture.h"
#include "command/workload/random.h"

namespace lanewise::bare {

using workload::Part;

// "7" for every value, "1,2.5,3" for the first ones, "LOW..HIGH" for seeded ones in a range, or "@FILE" for raw bytes.
// A file whose name ends in .png is a picture for an image.
struct Values {
  std::vector<workload::Number> list;
  std::optional<std::pair<workload::Number, workload::Number>> range;
  std::optional<std::string> bytes;
  std::optional<workload::Picture> picture;

  static Values parse(const std::string& text);
};

// Splits "KEY=VALUE". The message of a mistake shows `form`.
std::pair<std::string, std::string> splitAssignment(const std::string& text, std::string_view form);
// Splits at each separator, and throws unless there are one to `most` integers.
std::vector<uint32_t> parseIntegers(const std::string& text, char separator, size_t most, std::string_view form);

struct IntegerRange {
  uint32_t low, high;
};

// Unless `values` says otherwise, integers come from the range, and floats are odd multiples of 1/128 below 1: inside
// nearly every function's domain, exact in half precision, and never on the border between two texels.
void fill(workload::Bytes& data, std::span<const Part> parts, const Values& values, workload::Random random,
          IntegerRange integers);

}  // namespace lanewise::bare
