#include "command/compare/hashes.h"

#include <fmt/core.h>
#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

#include <cmath>
#include <regex>
#include <sstream>

namespace lanewise::compare {

uint64_t hashOutputs(const workload::Workload& workload, const vk::Outcome& outcome) {
  constexpr uint64_t kAnyNan = ~uint64_t{0};
  constexpr size_t kValuesPerUpdate = 4096;
  XXH3_state_t state{};
  XXH3_64bits_reset(&state);
  std::vector<uint64_t> values;
  const auto update = [&] {
    XXH3_64bits_update(&state, values.data(), values.size() * sizeof(uint64_t));
    values.clear();
  };
  for (size_t i = 0; i < workload.outputs.size(); ++i) {
    const workload::Output& output = workload.outputs[i];
    for (uint64_t element = 0; element < output.count; ++element) {
      for (const workload::Field& field : output.type.fields) {
        if (output.isUndefined(field)) continue;
        const uint64_t raw = field.load(&outcome.outputs[i][element * output.type.stride]);
        values.push_back(field.isFloat() && std::isnan(field.decode(raw)) ? kAnyNan : raw);
      }
      if (values.size() >= kValuesPerUpdate) update();
    }
  }
  update();
  return XXH3_64bits_digest(&state);
}

std::string printHashes(const Hashes& hashes) {
  std::string text;
  for (const auto& [name, hash] : hashes) text += fmt::format("{:016x}  {}\n", hash, name);
  return text;
}

Hashes parseHashes(std::string_view text, const std::string& path) {
  const std::regex blank(R"(\s*)"), entry(R"(\s*([0-9a-fA-F]{16})\s+(.*\S)\s*)");
  constexpr size_t kLongestLine = 4200;  // A hash and the longest path. The matcher recurses once for each character.
  Hashes hashes;
  std::istringstream lines(shader::plainText(text));
  std::string line;
  for (int number = 1; std::getline(lines, line); ++number) {
    std::smatch match;
    if (line.size() <= kLongestLine && std::regex_match(line, blank)) continue;
    if (line.size() > kLongestLine || !std::regex_match(line, match, entry))
      throw shader::InputError(fmt::format("{}:{}: expected 16 hexadecimal digits and a workload", path, number));
    if (!hashes.emplace(match[2], std::stoull(match[1], nullptr, 16)).second)
      throw shader::InputError(fmt::format("{}:{}: {} is listed twice", path, number, match[2].str()));
  }
  return hashes;
}

}  // namespace lanewise::compare
