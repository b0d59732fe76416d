// What checking mode reports of compute shaders, at every width and in both tiers.
#include <doctest/doctest.h>

#include "command/shader/source.h"
#include "jit/compiler/monitor.h"
#include "runtime/exec/device_addresses.h"
#include "tests/support/compute.h"
#include "tests/support/targets.h"

namespace lanewise::test {
namespace {

using Reports = std::vector<std::string>;

/// The body starts on line 1 of "a.comp". Binding 0 has 100 words, and the push constants hold their address.
Reports reportsOf(const std::string& globals, const std::string& body, compiler::Options options) {
  const std::string glsl = R"(#version 450
    #extension GL_EXT_buffer_reference : require
    #extension GL_EXT_null_initializer : require
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    #extension GL_KHR_shader_subgroup_basic : require
    layout(local_size_x = 100) in;
    layout(binding = 0) buffer Words { uint words[]; };
    layout(binding = 0) buffer Fixed { uint first[100]; uvec2 after; };
    layout(buffer_reference) buffer Far { uint words[]; };
    layout(push_constant) uniform Push { Far far; };
    )" + globals + "\nvoid main() { uint i = gl_LocalInvocationIndex;\n#line 1\n" +
                           body + "}";
  const shader::Spirv code =
      shader::compile({.text = glsl, .stage = shader::Stage::Compute, .path = "a.comp", .lineNumbers = true});
  std::vector<uint32_t> memory(102, 0);
  const std::span words = std::span(memory).first(100);
  const auto addresses = std::make_shared<compiler::AddressSpace>();
  exec::DeviceAddresses allocations;
  const uint64_t address = allocations.addressOf(&memory, std::as_writable_bytes(std::span(memory)));
  addresses->add(&words, address, words.size_bytes());
  Reports reports;
  const auto keep = [&](const std::string& report) { reports.push_back(report); };
  options.monitor = std::make_shared<compiler::Monitor>(compiler::Monitor::Settings{true, 0, keep, addresses});
  dispatch(compiler::compileCompute({.words = code}, bufferLayout(1), options), {words}, 2,
           std::bit_cast<std::array<uint32_t, 2>>(address), allocations.table());
  CHECK(memory[100] == 0);
  return reports;
}

/// There is one report for each expected text, which it holds.
void expect(const std::string& globals, const std::string& body, const Reports& expected) {
  for (const compiler::Options& options : targets({8, 64})) {
    if (options.target != &target::host()) continue;
    INFO(describe(options), ": ", body);
    const Reports reports = reportsOf(globals, body, options);
    CHECK_MESSAGE(reports.size() == expected.size(), (reports.empty() ? "" : reports.back()));
    for (size_t i = 0; i < std::min(reports.size(), expected.size()); ++i) {
      CHECK_MESSAGE(reports[i].find(expected[i]) != std::string::npos, reports[i]);
    }
  }
}

TEST_CASE("a report names the line, the shader, the binding and the invocation, once for each site") {
  expect(
      "", "words[i] = 1;\n for (uint n = 1; n < 50; ++n) words[i + n] = 2;",
      {"a.comp:2: compute shader \"a.comp\": out of bounds: a store uses index 100 of an array of 100 in binding 0 of "
       "set 0, in invocation ("});
  expect("", "if (i == 77) words[0] = words[int(i) - 78];", {"a load uses index -1 of an array of 100"});
  expect("", "if (i == 77) atomicAdd(words[i << 30], 1);", {"an atomic uses index 1073741824"});
  expect("", "if (i == 42) words[0] = after.y;",
         {"a load of 4 bytes at offset 404 passes the 400 bytes of the buffer in binding 0 of set 0, in invocation "
          "(42, 0, 0)"});
}

TEST_CASE("indices into variables are checked at each level") {
  expect("", "uint a[3][5]; a[0][i % 6] = 1;\n words[i] = a[i % 3][4];", {"a store uses index 5 of an array of 5, in"});
  expect("", "uvec3 v = uvec3(i); words[i] = (v * 2)[i % 4];", {"component 3 of a vector of 3"});
  expect("shared uint s[99];", "s[i] = 1;", {"index 99 of an array of 99 in shared memory, in invocation (99, 0, 0)"});
  expect("", "uint a[4]; if (i < 4) a[i] = 1; words[i] = i < 4 ? a[i] : 0;", {});
}

TEST_CASE("an access at a device address outside every buffer is reported, and does not happen") {
  expect("", "far.words[i] = far.words[99 - i];", {});
  expect("", "far.words[i + 1] = 5;", {"a store of 4 bytes at device address 0x"});
  expect("", "words[i] = Far(uint64_t(i == 9 ? 0x1230 : uint64_t(far))).words[1];",
         {"0x0000000000001234 is not inside any buffer, in invocation (9, 0, 0)"});
}

const std::string kTile = "shared uint s[100];";
const std::string kFill = "s[i] = i; barrier();\n";

TEST_CASE("accesses to shared memory race unless a barrier stands between them") {
  expect(kTile, kFill + "uint x = s[99 - i]; barrier(); s[i] = x; s[i] += 1; barrier(); words[i] = s[3];", {});
  expect(
      kTile, kFill + "s[i] = 1;\n if (i == 99) words[0] = s[5];",
      {"a.comp:3: compute shader \"a.comp\": data race: no barrier orders a load at byte 20 of shared memory after an "
       "access by local invocation 5, in invocation (99, 0, 0)"});
  expect(kTile, kFill + "if (i == 2) words[0] = s[3];\n if (i == 3) s[3] = 0;", {"a store at byte 12"});
  expect(kTile, kFill + "if (i / 2 == 1) words[i] = s[3];\n if (i == 3) s[3] = 0;", {"accesses by other invocations"});
  expect(kTile, "if (i < 2) s[0] = i;", {"a store at byte 0 of shared memory after an access by local invocation 1"});
  expect(kTile, "for (uint n = 0; n < 3; ++n) { s[i] = n; barrier(); if (i == 0) words[0] += s[1]; }", {"data race"});
  expect("shared uint8_t s[100];", "s[i] = uint8_t(i); barrier(); words[i] = s[99 - i];", {});
}

TEST_CASE("atomics race only with plain accesses, and may order them") {
  expect(kTile, kFill + "atomicAdd(s[i % 3], 1); barrier(); words[i] = s[0];", {});
  expect(kTile, kFill + "atomicAdd(s[0], 1);\n if (i == 99) words[0] = s[0];", {"data race"});
  expect(kTile + "shared uint arrived;",
         "if (i == 0) arrived = 0; barrier(); s[i] = i; memoryBarrierShared();"
         "if (atomicAdd(arrived, 1) == 99) { memoryBarrierShared(); words[0] = s[1] + s[98]; }",
         {});
}

TEST_CASE("a subgroup's barrier orders its own invocations alone") {
  expect(kTile, "s[i] = i; subgroupBarrier(); words[i] = s[i ^ 1];", {});
  expect(kTile, "s[i] = i; subgroupBarrier(); if (i == 40) words[i] = s[0];", {"data race"});
}

TEST_CASE("shared memory that nothing has written may not be read") {
  expect(kTile, "if (i != 7) s[i] = 1; barrier(); words[i] = s[99 - i];",
         {"uninitialized read: a load uses byte 28 of shared memory, which nothing has written, in invocation (92, 0, "
          "0)"});
  expect(kTile, "atomicAdd(s[0], 1);", {"uninitialized read: an atomic"});
  expect(kTile, "if (gl_WorkGroupID.x == 0) s[i] = 1; words[i] = s[i];", {"in invocation (100, 0, 0)"});
  expect("shared uint s[100] = {};", "words[i] = s[i];", {});
}

TEST_CASE("a barrier must be reached by the whole workgroup or by none of it") {
  const std::string divergent = "divergent barrier: only some invocations of the workgroup reach it";
  expect("", "if (i < 64) barrier();", {divergent});
  expect("", "if (i == 99) return; barrier();", {divergent});
  expect(kTile, "for (uint n = 0; n < i % 2; ++n) barrier();\n" + kFill + "words[i] = s[99 - i];", {"a.comp:1: "});
  expect("", "if (words[i] == 0) barrier(); if (words[i] == 1) barrier(); if (gl_WorkGroupID.x == 1) barrier();", {});
}

TEST_CASE("an address is found in the buffer that reaches furthest") {
  const uint64_t start = uint64_t{5} << 32;
  compiler::AddressSpace space;
  const std::array<std::pair<uint64_t, uint64_t>, 3> buffers{{{0, 50}, {10, 5}, {50, 20}}};
  for (const auto& buffer : buffers) space.add(&buffer, start + buffer.first, buffer.second);
  CHECK(space.snapshot()->find(start + 20, 4).count == 47);
  CHECK(space.snapshot()->find(start + 48, 4).count == 0);
  CHECK(space.snapshot()->find(start - 1, 4).count == 0);
  space.remove(&buffers[2]);
  CHECK(space.snapshot()->find(start + 50, 4).count == 0);
  space.removeAllIn(start, 100);
  CHECK(space.snapshot()->find(start, 4).count == 0);
}

}  // namespace
}  // namespace lanewise::test
