#include <doctest/doctest.h>
#include <unistd.h>

#include <csignal>

#include "command/vk/isolate.h"
#include "command/vk/wire.h"
#include "command/workload/picture.h"
#include "tests/command/command.h"

namespace lanewise::tests {
namespace {

Output runScript(const std::string& script) {
  const Scratch scratch;
  scratch.write("a.amber", script);
  return scratch.onLavapipe("run a.amber");
}

TEST_CASE("Expectations that hold give status 0") {
  const Output output = runScript(std::string(kDoubling) + R"(EXPECT data IDX 0 EQ 2 4 6 8
EXPECT data IDX 4 GT 3 5
EXPECT data IDX 12 TOLERANCE 25% EQ 10
BUFFER before DATA_TYPE uint32 SIZE 4 FILL 0
COPY data TO before
REPEAT 3
  RUN main 1 1 1
END
EXPECT data IDX 12 EQ 64
EXPECT before IDX 12 EQ 8
)");
  CHECK_PRINTS(output, "1 passed, 0 failed, 0 skipped");
  CHECK(output.status == 0);
}

TEST_CASE("An expectation that fails gives its line, and what was expected and got") {
  const Output output = runScript(std::string(kDoubling) + R"(EXPECT data IDX 0 EQ 2 4 7 8
EXPECT data IDX 0 LT 2
EXPECT data IDX 12 EQ 8 8
BUFFER other DATA_TYPE uint32 DATA 2 4 6 12 END
EXPECT data EQ_BUFFER other
EXPECT data RMSE_BUFFER other TOLERANCE 1.5
)");
  CHECK_PRINTS(output, "a.amber:14: data[2]: expected 7, got 6");
  CHECK_PRINTS(output, "a.amber:15: data[0]: expected less than 2, got 2");
  CHECK_PRINTS(output, "a.amber:16: data has only 16 bytes");
  CHECK_PRINTS(output, "a.amber:18: data[3]: expected 12 as in other, got 8");
  CHECK_PRINTS(output, "expected at most 1.5, got 2");
  CHECK(output.lastLine() == "0 passed, 1 failed, 0 skipped");
  CHECK(output.status == 1);
}

TEST_CASE("Pixels are checked, and written as PNG") {
  const Scratch scratch;
  scratch.write("a.amber", std::string(kHalfRed) + "EXPECT frame IDX 0 0 SIZE 5 8 EQ_RGB 255 0 0\n");
  const Output output = scratch.onLavapipe("run a.amber --images out");
  CHECK_PRINTS(output, "frame(4, 0): expected 255 0 0, got 0 0 255 255 (8 of 40 pixels differ)");
  const workload::Picture picture = workload::readPng(scratch.path("out/a.frame.png"));
  CHECK(workload::Bytes(&picture.rgba.at(12), &picture.rgba.at(20)) == workload::Bytes{255, 0, 0, 255, 0, 0, 255, 255});
}

TEST_CASE("A resource that was drawn can be read as a buffer") {
  const std::string reader = replaced(replaced(kDoubling, "main\n", "twice\n"), "RUN main 1 1 1", "");
  const Output output = runScript(kHalfRed + replaced(reader, "BUFFER data AS", "BUFFER frame AS") +
                                  "RUN twice 1 1 1\nEXPECT frame IDX 0 0 SIZE 4 1 EQ_RGBA 254 0 0 255\n");
  CHECK_PRINTS(output, "1 passed");
}

TEST_CASE("Stencil, blending and HLSL from a virtual file work together") {
  const Output output = runScript(R"(#!amber
VIRTUAL_FILE "lib/color.hlsl"
float4 quarter() { return 0.25; }
END
SHADER vertex corners PASSTHROUGH
SHADER fragment grey HLSL
#include "lib/color.hlsl"
float4 main() : SV_Target { return quarter(); }
END
BUFFER frame FORMAT R8G8B8A8_UNORM
PIPELINE graphics main
  ATTACH corners
  ATTACH grey
  BIND BUFFER frame AS color LOCATION 0
  STENCIL front_and_back
    TEST on
    COMPARE_OP greater
    REFERENCE 2
    PASS_OP increment_and_clamp
  END
  BLEND
    DST_COLOR_FACTOR one
  END
END
CLEAR main
REPEAT 3
  RUN main DRAW_GRID POS 0 0 SIZE 250 250 CELLS 3 2
END
EXPECT frame IDX 0 0 SIZE 250 250 EQ_RGBA 128 128 128 64 TOLERANCE 0.004
)");
  CHECK_PRINTS(output, "1 passed");
}

TEST_CASE("A skip names what is missing, and is no failure") {
  const Output output = runScript(replaced(kHalfRed, "B8G8R8A8_UNORM", "B8G8R8A8_UNORM SAMPLES 64"));
  CHECK_PRINTS(output, "lavapipe lacks 64 samples in format B8G8R8A8_UNORM");
  CHECK(output.lastLine() == "0 passed, 0 failed, 1 skipped");
  CHECK(output.status == 0);
  CHECK_PRINTS(runScript(std::string(kDoubling) + "DEVICE_EXTENSION VK_NV_fill_rectangle\n"),
               "lacks VK_NV_fill_rectangle");
}

TEST_CASE("A device's version stands in for a promoted extension only if that became mandatory") {
  // Debian's lavapipe has Vulkan 1.3, and lists neither of these.
  CHECK_PRINTS(runScript(std::string(kDoubling) + "DEVICE_EXTENSION VK_KHR_shader_non_semantic_info\n"), "1 passed");
  CHECK_PRINTS(runScript(std::string(kDoubling) + "DEVICE_EXTENSION VK_EXT_descriptor_indexing\n"),
               "lacks VK_EXT_descriptor_indexing");
}

TEST_CASE("A validation error fails a script") {
  const Output output = runScript(replaced(kDoubling, "AS storage", "AS uniform"));
  CHECK_PRINTS(output, "Validation Error");
  CHECK(output.status == 1);
}

TEST_CASE("A script saved with a BOM, CRLF and tabs under a non-ASCII name runs like a clean one") {
  const Scratch scratch;
  const std::string script = std::string(kDoubling) + "\nEXPECT data \\\n  IDX 0 EQ 2 4 6 8  # größe\n";
  scratch.write("Prüfung 試験/ä.amber", "\xEF\xBB\xBF" + replaced(replaced(script, "\n", "\r\n"), " ", "\t"));
  scratch.write("Prüfung 試験/broken.amber", "#!amber\nBUFER\n");
  const Output output = scratch.onLavapipe("run 'Prüfung 試験' absent.amber");
  CHECK_PRINTS(output, "passed  Prüfung 試験/ä.amber");
  CHECK_PRINTS(output, "absent.amber: No such file or directory");
  CHECK(output.lastLine() == "1 passed, 2 failed, 0 skipped");
}

TEST_CASE("A crash or hang in a child process is a result") {
  const auto crash = [](std::FILE*) {
    std::fputs("last words", stderr);
    std::raise(SIGKILL);
  };
  const auto hang = [](std::FILE*) { pause(); };
  CHECK(vk::isolate(crash, 60).accident == "crashed (Killed)");
  CHECK(vk::isolate(crash, 60).log == "last words");
  CHECK(vk::isolate(hang, 0.05).accident == "hung (no result after 0.05 s)");
  const workload::Bytes large(1 << 20, 7);
  const vk::Isolated child = vk::isolate([&](std::FILE* answer) { vk::encode(large, answer); }, 60);
  CHECK(vk::decode<workload::Bytes>(child.answer.get()) == large);
}

TEST_CASE("The run goes on after a workload that times out") {
  const Scratch scratch;
  scratch.write("a.amber", std::string(kDoubling) + "REPEAT 4000000000\nEXPECT data IDX 0 EQ 2\nEND\n");
  scratch.write("b.amber", std::string(kDoubling) + "SET ENGINE_DATA fence_timeout_ms 60000\n");
  const Output output = scratch.onLavapipe("run . --timeout 0.2");
  CHECK_PRINTS(output, "a.amber: on lavapipe: hung");
  CHECK(output.lastLine() == "1 passed, 1 failed, 0 skipped");
}

TEST_CASE("devices lists the names that --driver takes, and exec hands one to a program") {
  const Scratch scratch;
  CHECK_PRINTS(scratch.lanewise("devices --names"), "lavapipe\n");
  const Output unknown = scratch.lanewise("run a.amber --driver lavapip");
  CHECK_PRINTS(unknown, "the drivers here are:");
  CHECK(unknown.status == 2);
  const Output program = scratch.lanewise("exec --driver lavapipe -- sh -c 'echo $VK_DRIVER_FILES; exit 7'");
  CHECK_PRINTS(program, "lvp_icd");
  CHECK(program.status == 7);
}

}  // namespace
}  // namespace lanewise::tests
