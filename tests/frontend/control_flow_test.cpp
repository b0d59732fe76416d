#include <doctest/doctest.h>

#include "tests/frontend/shaders.h"

namespace lanewise::test {
namespace {

using uint = uint32_t;

/// Runs a function's body as it comes from glslang, and in SSA form, against the same text compiled as C++.
void checkBothWays(const std::string& body, uint (*expected)(uint)) {
  const shader::Spirv plain = glsl("uint f(uint x) {" + body + "} void main() { results[id] = f(id) + f(id / 4); }");
  const Words sums = tabulate([&](uint id) { return expected(id) + expected(id / 4); });
  CHECK(run(plain) == sums);
  CHECK(run(shader::optimize(plain, {"--ssa-rewrite", "--merge-blocks"})) == sums);
  CHECK(run(shader::optimize(plain, {"-O"})) == sums);
}
#define CHECK_AS_GLSL(...) checkBothWays(#__VA_ARGS__, [](uint x) -> uint { __VA_ARGS__ })

// clang-format off
TEST_CASE("nested loops break, continue and return for each invocation separately") {
  CHECK_AS_GLSL(
    uint sum = 0;
    for (uint i = 0; i < x; ++i) {
      if (i % 3 == 1) continue;
      uint j = i;
      do {
        if (j == 17) return sum + 1000;
        if (j * i > 200) break;
        sum += j;
      } while (++j % 4 != 0);
      if (sum > 300 && x % 2 == 0) break;
    }
    return sum;
  );
}

TEST_CASE("values that swap around a loop keep their old values for each other") {
  CHECK_AS_GLSL(
    uint a = 1; uint b = 2; uint c = 3;
    while (true) {
      uint old = a; a = b; b = c; c = old;
      if (x-- == 0) return a * 100 + b * 10 + c;
    }
  );
}

// NOLINTBEGIN(bugprone-switch-missing-default-case): a switch without one is under test.
TEST_CASE("a switch inside a loop breaks, continues and returns") {
  CHECK_AS_GLSL(
    uint r = 0;
    for (uint i = 0; i < 4; ++i) {
      switch ((x + i) % 9) {
        case 0: case 7: r += 1; break;
        case 1: continue;
        case 2: if (x > 20) break; r += 50; break;
        case 3: if (i == 3) return r; r *= 2; break;
        case 4: switch (x % 2) { case 0: r += 7; break; default: continue; } break;
      }
      r += 100;
    }
    return r;
  );
}
// NOLINTEND(bugprone-switch-missing-default-case)
// clang-format on

TEST_CASE("cases fall through, into the default and out of it") {
  const shader::Spirv plain = glsl(R"(void main() {
    uint r = 0;
    switch (id % 8) {
      case 5: r += 1;
      case 1: r += 10; if (id > 16) break;
      default: r += 100;
      case 3: r += 1000; break;
      case 2: r = 7;
    }
    results[id] = r;
  })");
  const Words expected = tabulate([](uint id) {
    const Words whole{1100, 1110, 7, 1000, 1100, 1111, 1100, 1100};
    return id > 16 && id % 4 == 1 ? whole[id % 8] % 100 : whole[id % 8];
  });
  CHECK(run(plain) == expected);
  CHECK(run(shader::optimize(plain, {"--ssa-rewrite"})) == expected);
}

TEST_CASE("invocations that fall through meet those that enter the next case") {
  CHECK(run(glsl(R"(void main() {
    switch (id % 4) {
      case 0: results[id] = 9;
      case 1: results[id] = subgroupBallot(true).x; break;
      default: results[id] = subgroupBallot(true).x;
    }
  })")) == tabulate([](uint id) { return id % 4 < 2 ? 0x33333333U : 0xCCCCCCCCU; }));
}

TEST_CASE("a value and a pointer from inside a loop are those of each invocation's last round") {
  const Assembly parts{.body = R"(
    OpBranch %loop
    %loop = OpLabel
    %i = OpPhi %uint %c0 %entry %next %loop
    %next = OpIAdd %uint %i %c1
    %square = OpIMul %uint %i %i
    %pointer = OpAccessChain %wordPointer %results %c0 %i
    %again = OpULessThan %bool %i %id
    OpLoopMerge %done %loop None
    OpBranchConditional %again %loop %done
    %done = OpLabel
    OpStore %pointer %square
    %own = OpAccessChain %wordPointer %results %c0 %id
    %stored = OpLoad %uint %own
    %result = OpIAdd %uint %stored %i)"};
  CHECK(run(assembly(parts)) == tabulate([](uint id) { return id * id + id; }));
}

TEST_CASE("a switch takes 64-bit literals, and a selection may be left early") {
  const Assembly parts{.globals = "%ulong = OpTypeInt 64 0  %far = OpConstant %ulong 0x100000000", .body = R"(
    %wide = OpUConvert %ulong %id
    %selector = OpIMul %ulong %wide %far
    OpSelectionMerge %done None
    OpSwitch %selector %other 0x200000000 %done 2 %never
    %never = OpLabel
    OpUnreachable
    %other = OpLabel
    %small = OpULessThan %bool %id %c9
    OpSelectionMerge %inner None
    OpBranchConditional %small %first %inner
    %first = OpLabel
    %tiny = OpULessThan %bool %id %c4
    OpBranchConditional %tiny %inner %second
    %second = OpLabel
    OpBranch %inner
    %inner = OpLabel
    %chosen = OpPhi %uint %c3 %other %c4 %first %c5 %second
    OpBranch %done
    %done = OpLabel
    %result = OpPhi %uint %c1 %entry %chosen %inner)"};
  CHECK(run(assembly(parts)) == tabulate([](uint id) { return id == 2 ? 1 : id < 4 ? 4 : id < 9 ? 5 : 3; }));
}

TEST_CASE("each call has fresh variables, and passes composites in and out") {
  CHECK(run(glsl(R"(
    struct Pair { uint first; uvec2 rest[2]; };
    uint calls = 5;
    Pair grow(inout uint seed, uint slot) { Pair p; p.first += seed++; p.rest[slot].y = ++calls; return p; }
    void main() {
      uint seed = id;
      for (uint i = 0; i < 2; ++i) {
        Pair p = grow(seed, i);
        results[id] = results[id] * 1000 + p.first * 10 + p.rest[0].y;
      }
    })")) == tabulate([](uint id) { return (id * 10 + 6) * 1000 + (id + 1) * 10; }));
}

}  // namespace
}  // namespace lanewise::test
