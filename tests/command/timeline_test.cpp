// LANEWISE_TIMELINE writes trace events.
#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include <set>

#include "tests/command/command.h"

namespace lanewise::tests {
namespace {

Output runWith(const Scratch& scratch, const std::string& settings, const std::string& arguments) {
  return scratch.lanewise("exec -- env " + settings + " '" LANEWISE_COMMAND "' run " + arguments);
}

TEST_CASE("Processes add their tasks and compilations to one timeline") {
  const Scratch scratch;
  scratch.write("a.frag", "#version 450\nlayout(location = 0) out vec4 color; void main() { color = gl_FragCoord; }");
  scratch.write("b.amber", kDoubling);
  REQUIRE(runWith(scratch, "LANEWISE_TIMELINE=t.json LANEWISE_TIER=compiler LANEWISE_CACHE_SIZE=0", "a.frag b.amber")
              .status == 0);
  std::string text = scratch.read("t.json");
  REQUIRE(text.ends_with(",\n"));
  std::set<std::string> kinds;
  std::set<int> processes;
  for (const nlohmann::json& event : nlohmann::json::parse(text.replace(text.size() - 2, 1, "]"))) {
    kinds.insert(event.at("name"));
    processes.insert(event.at("pid").get<int>());
    CHECK(event.at("dur").get<double>() > 0);
  }
  for (const char* kind : {"read shader", "build kernel", "LLVM", "geometry", "tile", "dispatch", "copy"})
    CHECK(kinds.contains(kind));
  CHECK(processes.size() >= 2);
}

TEST_CASE("A timeline that cannot be written is named") {
  const Scratch scratch;
  scratch.write("a.amber", kDoubling);
  CHECK_PRINTS(runWith(scratch, "LANEWISE_TIMELINE=absent/t.json", "-v a.amber"),
               "cannot write the timeline absent/t.json: No such file or directory");
}

}  // namespace
}  // namespace lanewise::tests
