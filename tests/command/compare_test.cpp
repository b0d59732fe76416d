#include <doctest/doctest.h>

#include "command/amber/amber.h"
#include "command/compare/recording.h"
#include "tests/command/command.h"

namespace lanewise::tests {
namespace {

// Writes the recording of a made-up driver, which gave these bytes as the script's one output.
void recordByHand(const Scratch& scratch, const std::string& script, const workload::Bytes& output) {
  scratch.write("a.amber", script);
  compare::Recording recording("imaginary", {.name = "<b>device</b>"});
  recording.add(amber::parse(script, "a.amber"), {{.outputs = {output}}});
  scratch.write("a.lwrec", recording.encode());
}

TEST_CASE("A deliberately wrong result is caught, and named by binding and element") {
  const Scratch scratch;
  recordByHand(scratch, kDoubling, workload::toBytes<uint32_t>({2, 4, 6, 8}));
  CHECK_PRINTS(scratch.onLavapipe("compare a.amber --against a.lwrec"), "passed  a.amber: 4 values agree");

  recordByHand(scratch, kDoubling, workload::toBytes<uint32_t>({2, 5, 6, 80}));
  const Output output = scratch.onLavapipe("compare a.amber --against a.lwrec --json a.json");
  CHECK_PRINTS(output, "data (set 0 binding 0): 2 of 4 values differ");
  CHECK_PRINTS(output, "first element [1]: got 4, expected 5");
  CHECK_PRINTS(output, "worst element [3]: got 8, expected 80");
  CHECK(output.lastLine() == "0 passed, 1 failed, 0 skipped");
  CHECK(output.status == 1);
  CHECK(scratch.read("a.json").find("\"differing\": 2") != std::string::npos);
}

TEST_CASE("A peer's known fault is a skip, unless the tested driver is wrong too or the peer is another") {
  const auto compareWith = [](const std::string& lines) {
    const Scratch scratch;
    recordByHand(scratch, kDoubling + lines, workload::toBytes<uint32_t>({2, 4, 6, 9}));
    return scratch.onLavapipe("compare a.amber --against a.lwrec");
  };
  const std::string fault = "# peer-fault: imaginary it adds one\n";
  CHECK_PRINTS(compareWith(fault), "skipped a.amber: a known fault of imaginary: it adds one");
  CHECK(compareWith(fault + "EXPECT data IDX 0 EQ 3\n").status == 1);
  CHECK(compareWith(replaced(fault, "imaginary", "other")).status == 1);
}

TEST_CASE("The report shows a wrong image, and text stays text in it") {
  const Scratch scratch;
  recordByHand(scratch, kHalfRed, workload::toBytes(std::vector<uint32_t>(64, 0xffff0000)));
  CHECK_PRINTS(scratch.onLavapipe("compare a.amber --against a.lwrec --report a.html"),
               "frame: 32 of 64 pixels differ");
  const std::string page = scratch.read("a.html");
  CHECK(page.find("src='data:image/png;base64,iVBORw0KGgo") != std::string::npos);
  CHECK(page.find("&#60;b&#62;device") != std::string::npos);
  CHECK(page.find("<b>device") == std::string::npos);
}

TEST_CASE("A recording replays after its script is moved, commented and saved with CRLF, but not after a change") {
  const Scratch scratch;
  scratch.write("a.amber", kDoubling);
  REQUIRE(scratch.onLavapipe("record a.amber -o a.lwrec").status == 0);
  scratch.write("moved/a.amber", "\xEF\xBB\xBF" + replaced(std::string(kDoubling) + "# a remark\n", "\n", "\r\n"));
  CHECK_PRINTS(scratch.onLavapipe("compare moved --against a.lwrec"), "1 passed");

  scratch.write("a.amber", replaced(kDoubling, "*= 2", "*= 3"));
  const Output stale = scratch.onLavapipe("compare a.amber --against a.lwrec");
  CHECK_PRINTS(stale, "the recording is stale");
  CHECK(stale.status == 1);

  scratch.write("other.amber", kHalfRed);
  const Output absent = scratch.onLavapipe("compare other.amber --against a.lwrec");
  CHECK_PRINTS(absent, "a.lwrec holds none of these workloads");
  CHECK(absent.status == 2);
}

TEST_CASE("A recording that is cut short, or has any one bit changed, is refused") {
  compare::Recording recording("driver", {});
  recording.add(amber::parse(kDoubling, "a"), {{.outputs = {workload::Bytes(16, 1)}}});
  const std::string good = recording.encode();
  CHECK(compare::Recording::decode(good, "a").driver() == "driver");
  for (size_t at = 0; at < good.size(); ++at) {
    std::string bad = good;
    bad[at] ^= static_cast<char>(1 << at % 8);
    CHECK_THROWS_AS(compare::Recording::decode(bad, "a"), shader::InputError);
    CHECK_THROWS_AS(compare::Recording::decode(good.substr(0, at), "a"), shader::InputError);
  }
}

TEST_CASE("A workload with nothing to compare says so") {
  const Scratch scratch;
  scratch.write("a.comp", "#version 450\nvoid main() {}\n");
  const Output output = scratch.onLavapipe("compare a.comp --against lavapipe");
  CHECK_PRINTS(output, "has no output to compare");
  CHECK(output.lastLine() == "0 passed, 0 failed, 1 skipped");
}

TEST_CASE("A benchmark prints the times of drivers that differ") {
  const Scratch scratch;
  // Lanewise's subgroups are not lavapipe's size.
  scratch.write("a.amber", replaced(replaced(kDoubling, "*= 2", "= gl_SubgroupSize"), "450\n",
                                    "450\n#extension GL_KHR_shader_subgroup_basic : require\n"));
  const Output output = scratch.lanewise("bench a.amber --against lavapipe --repetitions 3 --warm-up 0");
  CHECK_PRINTS(output, "\n        lanewise ");
  CHECK_PRINTS(output, "x  outputs differ\n0 passed, 1 failed");
}

TEST_CASE("A benchmark times both sides, and marks wrong outputs, which stay out of the mean") {
  const Scratch scratch;
  scratch.write("a.amber", kDoubling);
  scratch.write("b.amber", std::string(kDoubling) + "EXPECT data IDX 0 EQ 3\n");
  const Output output = scratch.onLavapipe("bench . --against lavapipe --repetitions 3 --json a.json --report a.html");
  CHECK_PRINTS(output, "the time of lavapipe (geometric mean of 1)");
  CHECK(output.lastLine() == "1 passed, 1 failed, 0 skipped");
  CHECK_PRINTS(output, "1x  outputs differ\n");
  CHECK(scratch.read("a.json").find("\"outputsDiffer\": true") != std::string::npos);
  CHECK(scratch.read("a.html").find("outputs differ") != std::string::npos);
  CHECK(scratch.read("a.json").find("\"repetitions\": 3") != std::string::npos);
  CHECK(scratch.read("a.html").find("Geometric mean of 1") != std::string::npos);
}

}  // namespace
}  // namespace lanewise::tests
