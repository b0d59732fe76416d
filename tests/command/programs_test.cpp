// compare, record and bench on a whole program: subject/subject.cpp.
#include <doctest/doctest.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "command/workload/picture.h"
#include "tests/command/command.h"

namespace lanewise::tests {
namespace {

using nlohmann::json;

constexpr const char* kPaint = "frame 1, step 2: pass \"<script>Paint</script> & \"more\"\" (vertex \"paint?[2J\" ";

struct Program : Scratch {
  explicit Program(std::string name = "scene") : way(std::move(name)) {}

  Output with(const std::string& arguments, const std::string& fault = "") const {
    return lanewise(fmt::format("{} -- env {} '{}' -tc='{}'", arguments, fault.empty() ? "" : "'FAULT=" + fault + "'",
                                LANEWISE_SUBJECT, way));
  }
  void record() const { REQUIRE(with("record -o good.lwrec").status == 0); }

  std::string way;
};

TEST_CASE_FIXTURE(Program, "A program agrees with a second run, and with its recording") {
  CHECK_PRINTS(with("compare --against lanewise"), "3 steps in 1 frames agree (24640 values)");
  record();
  const Output output = with("compare --against good.lwrec");
  CHECK_PRINTS(output, "lanewise (recorded)");
  CHECK_PRINTS(output, "3 steps in 1 frames agree");
  CHECK(output.status == 0);
}

TEST_CASE_FIXTURE(Program, "A fault in one shader names that pass and no later one, and names stay text in the page") {
  record();
  const Output output = with("compare --against good.lwrec --report page.html --json found.json", "shader");
  CHECK(output.status == 1);
  CHECK_PRINTS(output, "differs from lanewise (recorded) in 1 of 3 steps");
  CHECK_PRINTS(output, std::string("first at ") + kPaint);
  CHECK_PRINTS(output, "color 0 \"<img src=x>\": 3072 of 3072 pixels differ");
  CHECK_PRINTS(output, "pixel (0, 0).g: got 102, expected 51");
  CHECK(json::parse(read("found.json"))["workloads"][0]["firstDifference"]["id"] == "2");
  const Output page{0, read("page.html")};
  CHECK(page.has("&#60;script&#62;Paint"));
  CHECK(page.has("<img alt='difference' src='data:image/png"));
  CHECK(!page.has("<script"));
  CHECK(!page.has("<img src=x"));
  CHECK(with("compare --against good.lwrec --ignore Paint", "shader").status == 0);
}

TEST_CASE_FIXTURE(Program, "A program that differs from itself is reported as that") {
  const Output output = with("compare --against lanewise --absolute 0 --ignore Paint", "chance");
  CHECK(output.status == 1);
  CHECK_PRINTS(output, "differs from itself between two runs, in 1 of 2 steps");
  CHECK_PRINTS(output, "step 1: dispatch \"Palette\"");
}

TEST_CASE_FIXTURE(Program, "A step that only one run has is named, and the others are still compared") {
  record();
  const Output output = with("compare --against good.lwrec", "detour");
  CHECK_PRINTS(output, "in 1 of 4 steps");
  CHECK_PRINTS(output, "step 2: pass \"Detour\"");
  CHECK_PRINTS(output, "only the run on lanewise has this step");
}

TEST_CASE_FIXTURE(Program, "A crash or a hang is reported with its place, and what came before it is kept") {
  const Output crashed = with("record -o crash.lwrec", "crash");
  CHECK(crashed.status == 1);
  CHECK_PRINTS(crashed, "on lanewise, it crashed (Killed)");
  CHECK_PRINTS(crashed, std::string("the last step that ended on lanewise was ") + kPaint);
  CHECK_PRINTS(with("compare --against crash.lwrec", "shader"), std::string("first at ") + kPaint);

  record();
  CHECK_PRINTS(with("record -o good.lwrec", "crash"), "wrote good.partial.lwrec");
  CHECK_PRINTS(with("compare --against good.lwrec"), "3 steps in 1 frames agree");

  const Output hung = with("record --timeout 4 -o hang.lwrec", "hang");
  CHECK_PRINTS(hung, "it hung (no work was submitted or finished for 4 s)");
  CHECK_PRINTS(hung, "these were running on lanewise:\n          frame 1, step 3: dispatch \"Endless\"");
  CHECK_PRINTS(with("compare --against hang.lwrec"), "2 steps in 1 frames agree");
}

TEST_CASE("Outputs are found, and replaced, however their descriptors were bound") {
  const Program program("bindings");
  program.record();
  CHECK_PRINTS(program.with("compare --against good.lwrec"), "5 steps in 1 frames agree");
  const Output output = program.with("compare --against good.lwrec", "values");
  CHECK_PRINTS(output, "differs from lanewise (recorded) in 5 of 5 steps\n");
  CHECK_PRINTS(output,
               "Words (set 0 binding 0): 4 of 4 values differ\n            first element [0]: got 1006, expected 6");
  for (const auto& [step, words] : {std::pair(1, "6 6 6 6"), {2, "15 15 15 15"}, {4, "325 325 325 325"}}) {
    REQUIRE(program.with(fmt::format("record --step {}", step)).status == 0);
    CHECK_PRINTS(program.lanewise(fmt::format("run step{}.lwstep --show 4", step)),
                 fmt::format("4 elements: {}\n", words));
  }
}

TEST_CASE("A command that takes a device address makes a step, which cannot be saved") {
  const Program program("addresses");
  program.record();
  CHECK_PRINTS(program.with("compare --against good.lwrec", "count"), "got 4, expected 3");
  CHECK_PRINTS(program.with("record --step 1"), "vkCmdDispatchIndirect2KHR takes device addresses");
}

TEST_CASE("Steps that only their shaders tell apart keep their partners, and floats are held to a typical scale") {
  const Program program("alike");
  program.record();
  CHECK_PRINTS(program.with("compare --against good.lwrec", "extra"),
               "in 1 of 3 steps\n        first at frame 1, step 1:");
  CHECK_PRINTS(program.with("compare --against good.lwrec", "beside a sentinel"), "got -1000, expected 3");
  CHECK(program.with("compare --against good.lwrec", "near").status == 0);
  CHECK_PRINTS(program.with("compare --against good.lwrec --ulps 100", "near"), "got 1.0005, expected 1");
  CHECK_PRINTS(program.with("compare --against good.lwrec --strict", "near"), "got 1.0005, expected 1");
}

TEST_CASE("Samples are compared where they are resolved, and scattered pixels may differ but a patch may not") {
  const Program program("resolve");
  program.record();
  const Output rounded = program.with("compare --against good.lwrec", "rounding");
  CHECK_PRINTS(rounded, "1 steps in 1 frames agree (262144 values)\n");
  CHECK_PRINTS(rounded, "such as a multisampled one, is seen only in what is made of it");
  CHECK_PRINTS(program.with("compare --against good.lwrec", "scattered"), "values); 256 pixels apart");
  CHECK_PRINTS(program.with("compare --against good.lwrec", "noisy"), "values); 512 pixels apart");
  CHECK_PRINTS(program.with("compare --against good.lwrec", "lighter"), "512 of 65536 pixels differ");
  CHECK_PRINTS(program.with("compare --against good.lwrec", "patch"), "first at frame 1, step 2: resolve\n");
  CHECK_PRINTS(program.with("record --step 2"), "step 2 cannot run alone");
}

TEST_CASE_FIXTURE(Program, "A program that chooses another driver by itself is not taken for the one that was named") {
  write("a.amber", kDoubling);
  const Output output = lanewise("record --driver lavapipe -- '" LANEWISE_COMMAND "' run a.amber");
  CHECK_PRINTS(output, "by itself, which is a device of another driver");
  CHECK(!std::filesystem::exists(path("lavapipe.lwrec")));
}

TEST_CASE("A program that never ends is ended at the limit, even if its outputs repeat or it is only timed") {
  const Program program("endless");
  CHECK_PRINTS(program.with("record --limit 2 -o good.lwrec"), "5 steps in 1 frames");
  for (const char* command : {"compare", "bench"}) {
    const Output output = program.with(fmt::format("{} --against lanewise --limit 1", command), "repeats");
    CHECK_PRINTS(output, "the capture ended at its limit");
    CHECK(output.status == 0);
  }
  CHECK_PRINTS(program.with("compare --against lanewise --limit 0"), "the capture ended at its limit");
}

TEST_CASE("A program may submit work before it signals what the work waits for") {
  CHECK_PRINTS(Program("late signal").with("compare --against lanewise"), "1 steps in 1 frames agree (4 values)");
}

TEST_CASE("A capture ends at its limit, and leaves nothing behind") {
  const Program program("endless");
  std::filesystem::create_directory(program.path("temporary"));
  setenv("TMPDIR", program.path("temporary").c_str(), 1);
  const Output output = program.with("compare --against lanewise --limit 2");
  unsetenv("TMPDIR");
  CHECK(output.status == 0);
  CHECK_PRINTS(output, "5 steps in 1 frames agree");
  CHECK_PRINTS(output, "the capture ended at its limit of disk space");
  CHECK(std::filesystem::is_empty(program.path("temporary")));
}

TEST_CASE_FIXTURE(Program, "A saved pass runs alone, on any driver, and draws what it drew in the program") {
  CHECK_PRINTS(with("record --step 3 -o invert.lwstep"), "step 3: pass \"Invert\"");
  REQUIRE(lanewise("run invert.lwstep --images .").status == 0);
  const workload::Picture picture = workload::readPng(path("invert.color_0.png"));
  CHECK(workload::Bytes(&picture.rgba[16 * 4], &picture.rgba[17 * 4]) == workload::Bytes{191, 204, 255, 255});
  CHECK_PRINTS(lanewise("compare invert.lwstep --against lavapipe"), "12288 values agree");
  CHECK_PRINTS(lanewise("bench invert.lwstep --against lavapipe --repetitions 3 --warm-up 0"), "1 passed");

  write("cut.lwstep", read("invert.lwstep").substr(0, 200));
  CHECK_PRINTS(lanewise("run cut.lwstep"), "cut.lwstep is damaged or cut short");
  CHECK_PRINTS(with("record --step 9"), "step 9 was not captured");
  CHECK(!std::filesystem::exists(path("step9.lwstep")));
}

TEST_CASE_FIXTURE(Program, "bench times each step on each driver or recording, and creating pipelines apart") {
  record();
  const Output output = with("bench --against good.lwrec lanewise --json times.json --report times.html");
  CHECK(output.status == 0);
  CHECK_PRINTS(output, "  dispatch \"Palette\" (compute ");
  const json profile = json::parse(read("times.json"))["profile"];
  REQUIRE(profile["steps"].size() == 3);
  for (const char* driver : {"lanewise", "lanewise (recorded)", "lanewise-2"}) {
    const double whole = profile["overall"][0]["seconds"][driver]["total"],
                 compiling = profile["overall"][1]["seconds"][driver]["total"];
    CHECK((compiling > 0 && compiling < whole));
    for (const json& step : profile["steps"]) CHECK((step["seconds"][driver] > 0 && step["seconds"][driver] < whole));
  }
  CHECK(read("times.html").find("<script") == std::string::npos);
}

TEST_CASE_FIXTURE(Program, "Mistakes in giving a program are named") {
  CHECK_PRINTS(lanewise("compare --against lanewise -- no-such-program"), "cannot run no-such-program");
  CHECK_PRINTS(lanewise("compare --against lanewise -- true"), "it ran no pass or dispatch");
  CHECK_PRINTS(lanewise("compare --against lanewise"), "name some workloads, or a program after --");
  write("a.amber", kDoubling);
  CHECK_PRINTS(with("compare a.amber --against lanewise"), "either workloads or a program");
  REQUIRE(lanewise("record a.amber -o script.lwrec").status == 0);
  CHECK_PRINTS(with("compare --against script.lwrec"), "is a recording of scripts or shaders");
  record();
  CHECK_PRINTS(lanewise("compare a.amber --against good.lwrec"), "is the recording of a program");
}

}  // namespace
}  // namespace lanewise::tests
