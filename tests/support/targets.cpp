#include "tests/support/targets.h"

namespace lanewise::test {

std::vector<compiler::Options> targets(const std::vector<unsigned>& widths) {
  std::vector<compiler::Options> all;
  for (size_t isa = 0; isa <= static_cast<size_t>(abi::hostIsa()); ++isa) {
    for (const unsigned width : widths)
      all.push_back({.isa = static_cast<abi::Isa>(isa), .width = width, .verify = true});
  }
  return all;
}

std::string describe(const compiler::Options& options) {
  return std::string(abi::kIsaNames[static_cast<size_t>(options.isa)]) + ", " + std::to_string(options.width) +
         " lanes";
}

}  // namespace lanewise::test
