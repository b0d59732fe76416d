// Evaluates GLSL expressions over rows of operands, on each instruction set that the CPU has.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace lanewise::test {

using Row = std::array<uint64_t, 3>;
/// By expression, then by row.
using Results = std::vector<std::vector<uint64_t>>;

struct Expressions {
  /// Statements that come first. They see a row as the uint64_t values `a`, `b` and `c`.
  std::string prologue;
  /// Each has the type uint64_t.
  std::vector<std::string> expressions;
  unsigned subgroupSize = 16;  ///< It is also the width.
};

/// One invocation takes each row, in workgroups of 64. The test fails unless all instruction sets give the same bits,
/// or all give the bits of a double's NaN.
Results evaluate(const Expressions& shader, std::vector<Row> rows);

/// Every pair of the values, with a third taken in turn.
std::vector<Row> allPairs(const std::vector<uint64_t>& values);

}  // namespace lanewise::test
