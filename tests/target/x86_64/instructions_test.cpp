// Which x86-64 instructions come out. Any CPU of the family can compile for any level.
#include <doctest/doctest.h>

#include "tests/compiler/listings.h"

namespace lanewise::test {
namespace {

TEST_CASE("regular accesses use whole registers, and no gather or scatter") {
  for (const std::string& glsl : regularShaders()) {
    for (const auto& [isa, registers] :
         {std::pair(target::find("avx512"), "zmm"), std::pair(target::find("avx2"), "ymm")}) {
      const std::string assembly = traceOf(glsl, "asm", {.target = isa, .verify = true});
      CHECK(has(assembly, registers));
      CHECK(has(assembly, "zmm") == (isa == target::find("avx512")));
      CHECK_FALSE(has(assembly, "gather"));
      CHECK_FALSE(has(assembly, "scatter"));
    }
  }
}

TEST_CASE("an index that was loaded takes a gather instruction") {
  for (const target::Target* isa : {target::find("avx512"), target::find("avx2")})
    CHECK(has(traceOf(gatheringShader(), "asm", {.target = isa}), "gather"));
}

TEST_CASE("no order needs a fence instruction") {
  for (const OrderRow& row : kOrderRows) {
    INFO(std::string(row.glsl));
    const std::string assembly = traceOrdered(row.glsl, "asm");
    CHECK_FALSE(has(assembly, "mfence"));
    if (!has(row.glsl, "atomicAdd") && !has(row.glsl, "atomicCompSwap")) {
      CHECK_FALSE((has(assembly, "\tlock") || has(assembly, "xchg")));
    }
  }
}

TEST_CASE("nibbles are multiplied by bytes in one instruction where the CPU has it, and otherwise in two") {
  const std::string glsl = R"(#version 450
    #extension GL_EXT_integer_dot_product : require
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer A { int a[]; };
    layout(binding = 1) buffer B { int b[]; };
    void main() { uint i = gl_GlobalInvocationID.x; a[i] = dotPacked4x8EXT(b[i], a[i] & 0x0F0F0F0F); })";
  for (const char* name : {"avx2", "avx512"}) {
    target::Target level = *target::find(name);
    CHECK(has(traceOf(glsl, "asm", {.target = &level}), "vpmaddubsw"));
    level.hasByteDot = true;
    CHECK(has(traceOf(glsl, "asm", {.target = &level}), "vpdpbusd"));
  }
}

}  // namespace
}  // namespace lanewise::test
