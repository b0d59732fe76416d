// The files in stored/ were written by release 2a0c706, and every later one must open them whole. Never rewrite them.
#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "tests/command/command.h"

namespace lanewise::tests {
namespace {

using nlohmann::json;

struct Stored : Scratch {
  Stored() { std::filesystem::copy(LANEWISE_STORED, root()); }

  Output onAll(const std::string& arguments) const {
    return lanewise(arguments + " -- flat.amber numbers.amber shift.comp");
  }
  json document(const std::string& name) const { return json::parse(read(name)); }
};

void checkHasFields(const json& today, const json& stored) {
  const json fields = stored.flatten();
  for (const auto& [path, value] : fields.items()) {
    const json::json_pointer field(path);
    INFO(path);
    REQUIRE(today.contains(field));
    CHECK(today[field].type() == stored[field].type());
  }
}

TEST_CASE("A stored recording of version 1 opens whole") {
  const Stored stored;
  const Output output = stored.onAll("compare --against outputs.lwrec --json today.json");
  CHECK_PRINTS(output, "driver Lanewise 0.1.0\npassed  flat.amber: 512 values agree\n");
  CHECK_PRINTS(output, "passed  numbers.amber: 6401 values agree\n");
  CHECK_PRINTS(output, "passed  shift.comp: 3 values agree; 1 undefined values excluded\n");
  CHECK(stored.document("today.json")["drivers"][1] == stored.document("compare.json")["drivers"][1]);
}

TEST_CASE("A stored list of hashes still matches") {
  CHECK_PRINTS(Stored().onAll("hash --against hashes.txt"), "3 passed, 0 failed, 0 skipped");
}

TEST_CASE("JSON results have every field of the stored ones, with the same type") {
  const Stored stored;
  REQUIRE(stored.onAll("compare --against outputs.lwrec --json today.json").status == 0);
  checkHasFields(stored.document("today.json"), stored.document("compare.json"));
  REQUIRE(stored.onAll("bench --against lavapipe --repetitions 3 --warm-up 0 --json today.json").status == 0);
  checkHasFields(stored.document("today.json"), stored.document("bench.json"));
}

}  // namespace
}  // namespace lanewise::tests
