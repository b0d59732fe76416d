#include "tests/support/targets.h"

#include <cmath>

#include "jit/quick/quick.h"

namespace lanewise::test {

std::vector<compiler::Options> targets(const std::vector<unsigned>& widths) {
  std::vector<compiler::Options> all;
  std::vector<const target::Target*> levels;
  for (const target::Target& level : target::levels().first(target::host().level)) levels.push_back(&level);
  levels.push_back(&target::host());
  for (const target::Target* level : levels) {
    for (const unsigned width : widths) all.push_back({.target = level, .width = width, .verify = true});
  }
  for (const target::Target* level : levels) {
    if (!quick::supports(*level)) continue;
    for (const unsigned width : widths)
      all.push_back({.target = level, .width = width, .verify = true, .hotThreshold = HUGE_VAL});
  }
  for (const unsigned width : widths)
    all.push_back({.width = width, .verify = true, .hotThreshold = HUGE_VAL, .interprets = true});
  return all;
}

std::string describe(const compiler::Options& options) {
  const std::string tier = options.hotThreshold == 0 ? "" : "quick ";
  return (options.interprets ? "interpreted" : tier + std::string(options.target->name)) + ", " +
         std::to_string(options.width) + " lanes";
}

}  // namespace lanewise::test
