#include <doctest/doctest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>

#include "tests/frontend/shaders.h"
#include "tests/support/compute.h"

namespace lanewise::test {
namespace {

Words runOnce(const std::string& text) {
  const shader::Spirv words = glsl(text);
  Words results(kInvocations);
  dispatch(compiler::compileCompute({.words = words}, bufferLayout(1), {.verify = true}), {results}, 1);
  return results;
}

std::string printedBy(const std::string& body) {
  std::fflush(stdout);
  const int saved = dup(STDOUT_FILENO);
  const int capture = memfd_create("stdout", 0);
  dup2(capture, STDOUT_FILENO);
  runOnce("void main() {" + body + "}");
  dup2(saved, STDOUT_FILENO);
  std::string text(1 << 16, '\0');
  text.resize(pread(capture, text.data(), text.size(), 0));
  close(capture);
  close(saved);
  return text;
}

TEST_CASE("each invocation that reaches a print gives one line") {
  const std::string text = printedBy(
      R"(for (uint i = 0; i < id % 8; ++i) if (id > 5 && id < 10 && i % 5 == 0) debugPrintfEXT("%u:%u", id, i);)");
  // At 8 lanes, invocation 9 is in a later batch.
  CHECK_MESSAGE((text == "6:0\n7:0\n9:0\n6:5\n7:5\n" || text == "6:0\n7:0\n6:5\n7:5\n9:0\n"), text);
}

TEST_CASE("a print formats scalars and vectors of every width") {
  CHECK(printedBy(R"(if (id == 3) {
      debugPrintfEXT("%d %u %04x|%-3i|100%%s\n", -int(id), -int(id), id * 85, int8_t(-id));
      debugPrintfEXT("(%1.2v3f) %e %g", vec3(id, 0.5, -1), double(id), float16_t(id) / 2.hf);
      debugPrintfEXT("%ul %lx %v2u %d", uint64_t(id) << 40, uint64_t(id) << 40, uvec2(id, 1), id == 3);
    })") == "-3 4294967293 00ff|-3 |100%s\n(3.00, 0.50, -1.00) 3.000000e+00 1.5\n3298534883328 30000000000 3, 1 1\n");
}

TEST_CASE("a message that is too long is cut") {
  CHECK(printedBy(R"(if (id == 0) debugPrintfEXT("%999v4u%999v4u", uvec4(1), uvec4(2));)").size() == 4096);
}

TEST_CASE("what is no conversion for numbers, or lacks a value, is printed as it stands") {
  const std::pair<std::string, std::string> cases[] = {
      {R"("100% done")", "100% done"},
      {R"("100% done, %u left", id)", "100% done, 3 left"},
      {R"("% d", id)", " 3"},
      {R"("50%")", "50%"},
      {R"("%n %s %*d %9999d %u", id)", "%n %s %*d %9999d 3"},
      {R"("%u %u %v3f", id)", "3 %u %v3f"},
      {R"("%llu %hd %.%%", id, id, id)", "3 3 %.%"},
      {R"("", id)", ""},
  };
  for (const auto& [arguments, printed] : cases) {
    CHECK(printedBy("if (id == 3) debugPrintfEXT(" + arguments + ");") == printed + "\n");
  }
}

TEST_CASE("the clock is the host's steady one") {
  const auto now = [] { return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count(); };
  const int64_t before = now();
  const Words words = runOnce("void main() { results[id] = clockRealtime2x32EXT()[id % 2]; }");
  const auto read = static_cast<int64_t>(words[0] | uint64_t{words[1]} << 32);
  CHECK(before <= read);
  CHECK(read <= now());
}

}  // namespace
}  // namespace lanewise::test
