#include "tests/support/targets.h"

#include <cmath>

namespace lanewise::test {

std::vector<compiler::Options> targets(const std::vector<unsigned>& widths) {
  std::vector<compiler::Options> all;
  for (size_t isa = 0; isa <= static_cast<size_t>(abi::hostIsa()); ++isa) {
    for (const unsigned width : widths)
      all.push_back({.isa = static_cast<abi::Isa>(isa), .width = width, .verify = true});
  }
  for (const unsigned width : widths) all.push_back({.width = width, .verify = true, .patience = HUGE_VAL});
  return all;
}

std::string describe(const compiler::Options& options) {
  const std::string_view runner =
      options.patience != 0 ? "interpreted" : abi::kIsaNames[static_cast<size_t>(options.isa)];
  return std::string(runner) + ", " + std::to_string(options.width) + " lanes";
}

}  // namespace lanewise::test
