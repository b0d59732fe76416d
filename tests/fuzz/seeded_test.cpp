// A short run of each fuzz target with seeded mutations, which needs no libFuzzer and so runs in every build.
#include <doctest/doctest.h>

#include <random>

#include "tests/fuzz/targets/targets.h"

namespace lanewise::fuzz {
namespace {

constexpr int kRounds = 1000;

std::string mutated(std::string input, std::mt19937& random) {
  const auto place = [&] { return random() % input.size() / 4 * 4; };
  const size_t at = place();
  switch (random() % 4) {
    case 0: input[at] = static_cast<char>(input[at] ^ 1 << random() % 8); return input;
    case 1: return input.replace(at, 4, input.substr(place(), 4));
    case 2: return input.insert(at, input.substr(place(), size_t{4} << random() % 4));
    default: return input.erase(at, size_t{4} << random() % 4);
  }
}

TEST_CASE("each reader takes its seeds, and takes or cleanly refuses their mutations") {
  for (const Target& target : targets()) {
    CAPTURE(std::string(target.name));
    const std::vector<std::string> seeds = target.seeds();
    for (const std::string& seed : seeds) CHECK(target.read(seed));
    std::mt19937 random(1);
    int taken = 0;
    for (int round = 0; round < kRounds; ++round) {
      CAPTURE(round);
      CHECK_NOTHROW(taken += target.read(mutated(seeds[round % seeds.size()], random)) ? 1 : 0);
    }
    CHECK(taken > 0);
    CHECK(taken < kRounds);
  }
}

}  // namespace
}  // namespace lanewise::fuzz
