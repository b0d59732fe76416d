// Which AArch64 instructions come out. Any CPU of the family can compile for any level.
#include <doctest/doctest.h>

#include <regex>

#include "tests/compiler/listings.h"
#include "tests/compiler/run_kernel.h"

namespace lanewise::test {
namespace {

bool matches(const std::string& assembly, const char* pattern) {
  return std::regex_search(assembly, std::regex(pattern));
}

TEST_CASE("ldexp on arrays of vec4 is NEON code on whole registers, between interleaved loads and stores") {
  for (const target::Target& level : target::levels()) {
    const std::string assembly = traceOf(ldexpShader(), "asm", {.target = &level, .verify = true});
    INFO(assembly);
    CHECK(matches(assembly, R"(\tld4\t\{ v\d+\.4s)"));
    CHECK(matches(assembly, R"(\tst4\t\{ v\d+\.4s)"));
    CHECK(matches(assembly, R"(\tfmul\tv\d+\.4s)"));
    CHECK_FALSE(matches(assembly, R"(\tfmul\t(s|v\d+\.2s))"));
    CHECK_FALSE(matches(assembly, R"(\tld1\t.*\}\[)"));  // Of one lane.
  }
}

TEST_CASE("a small constant table is looked up in registers") {
  const std::string glsl = shaderOnArrays("local_size_x = 64", R"(
      const float kTable[8] = {3, 1, 4, 1, 5, 9, 2, 6};
      scalars[id.x] = kTable[uint(scalars[id.x]) & 7];)");
  CHECK(has(traceOf(glsl, "asm", {}), "\ttbl\t"));
}

TEST_CASE("acquires, releases and fences between threads are instructions, and those within a thread are none") {
  struct Row {
    const char* glsl;
    const char* baseline;  ///< Null if nothing may be ordered.
    const char* dotprod = baseline;
  };
  const Row rows[] = {
      {"b[i] = atomicLoad(a[0], DEVICE, ACQUIRE);", "\tldar\t"},
      {"b[i] = atomicLoad(a[i], DEVICE, ACQUIRE);", "\tdmb\tishld\n"},
      {"atomicStore(a[0], 1u, DEVICE, RELEASE);", "\tstlr\t"},
      {"atomicStore(a[i], 1u, DEVICE, RELEASE);", "\tdmb\tish\n"},
      {"b[i] = atomicAdd(a[i], 1u, DEVICE, ACQUIRE);", "\tldaxr\t", "\tldadda\t"},
      {"b[i] = atomicAdd(a[0], i, DEVICE, BOTH);", "\tstlxr\t", "\tldaddal\t"},
      {"b[i] = atomicCompSwap(a[i], 0u, 1u, DEVICE, RELEASE, 0, 0);", "\tstlxr\t", "\tcasl\t"},
      {"b[i] = 1; memoryBarrier(DEVICE, RELEASE);", "\tdmb\tish\n"},
      {"b[i] = 1; controlBarrier(GROUP, DEVICE, BOTH); a[i] = b[0];", "\tdmb\tishld\n"},
      {"b[i] = atomicLoad(a[0], DEVICE, 0, 0);", nullptr},
      {"b[i] = atomicLoad(a[i], GROUP, ACQUIRE);", nullptr},
      {"b[i] = 1; memoryBarrier(GROUP, BOTH);", nullptr},
      {"atomicAdd(s, i, DEVICE, BOTH); barrier(); b[i] = s;", nullptr},
  };
  for (const Row& row : rows) {
    for (const auto& [level, wanted] : {std::pair("baseline", row.baseline), std::pair("dotprod", row.dotprod)}) {
      const std::string assembly = traceOrdered(row.glsl, "asm", *target::find(level));
      INFO(std::string(row.glsl), "\n", assembly);
      CHECK((wanted ? has(assembly, wanted) : !matches(assembly, "\t(dmb|ldar|stlr|ldaxr|stlxr)")));
    }
  }
}

/// Of a kernel that stores a function of three words.
std::string assemblyOf(const char* level, const std::function<ir::Value(ir::UInt, ir::UInt, ir::UInt)>& function) {
  std::string assembly;
  const compiler::Options options{.target = target::find(level),
                                  .width = 8,
                                  .trace = [&](std::string_view, const std::string& text) { assembly = text; },
                                  .traced = "asm"};
  buildKernel(options, [&](ir::Builder& b) {
    const auto row = [&](uint32_t i) {
      return ir::UInt(b, b.load(ir::Type::I32, trusted(b, 1), (laneIndex(b) + 8 * i) * 4));
    };
    b.store(trusted(b, 2), laneIndex(b) * 4, function(row(0), row(1), row(2)));
  });
  return assembly;
}

TEST_CASE("a dot product of bytes is one instruction where the level has it") {
  const auto productAt = [](const char* level, ir::ByteSigns signs) {
    return assemblyOf(level, [&](ir::UInt x, ir::UInt y, ir::UInt sum) {
      return x.builder().emit(ir::Op::DotBytes, ir::Type::I32, {x, y, sum}, signs);
    });
  };
  CHECK(has(productAt("dotprod", ir::kBothSigned), "\tsdot\t"));
  CHECK(has(productAt("dotprod", ir::kUnsignedBytes), "\tudot\t"));
  CHECK(has(productAt("baseline", ir::kBothSigned), "\tsmull\t"));
  CHECK_FALSE(has(productAt("baseline", ir::kBothSigned), "\tsdot\t"));
}

TEST_CASE("a conversion to an integer tests its operand only if that may be out of range") {
  const auto compares = [](float scale) {
    const auto blend = [&](ir::UInt source, ir::UInt destination, ir::UInt) {
      return roundToInt(fma(clamp(asFloat(source) * 0.5F, 0.0F, 1.0F), scale, toFloat(destination & 255)));
    };
    return has(assemblyOf("baseline", blend), "\tfcmgt\t");
  };
  CHECK_FALSE(compares(255));
  CHECK(compares(0x1p31F));
}

}  // namespace
}  // namespace lanewise::test
