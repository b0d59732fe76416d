// Orders and scopes on their way from SPIR-V to machine code. A strongly ordered CPU would hide a lost one at run time.
#include <doctest/doctest.h>

#include "tests/support/compute.h"

namespace lanewise::test {
namespace {

std::string traceBody(const std::string& body, std::string_view step) {
  return traceOf(R"(#version 450
    #pragma use_vulkan_memory_model
    #extension GL_KHR_memory_scope_semantics : require
    #define DEVICE gl_ScopeQueueFamily
    #define GROUP gl_ScopeWorkgroup
    #define BUFFER gl_StorageSemanticsBuffer
    #define ACQUIRE BUFFER, gl_SemanticsAcquire
    #define RELEASE BUFFER, gl_SemanticsRelease
    #define BOTH BUFFER, gl_SemanticsAcquireRelease
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer A { uint a[]; };
    layout(binding = 1) buffer B { uint b[]; };
    shared uint s;
    void main() { uint i = gl_GlobalInvocationID.x; )" +
                     body + "}",
                 step, {.width = 16, .verify = true});
}

bool has(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }

struct Row {
  const char* glsl;
  const char* ir;
  const char* llvm;
};

constexpr Row kRows[] = {
    {"b[i] = atomicLoad(a[0], DEVICE, ACQUIRE);", "volatile acquire]", " acquire, align 4"},
    {"b[i] = atomicLoad(a[0], DEVICE, 0, 0);", "volatile relaxed]", " monotonic, align 4"},
    {"b[i] = atomicLoad(a[i], DEVICE, ACQUIRE);", "volatile acquire]", "fence acquire"},
    {"b[i] = atomicLoad(a[i], GROUP, ACQUIRE);", "acquire thread]", "fence syncscope(\"singlethread\") acquire"},
    {"atomicStore(a[0], 1u, DEVICE, RELEASE);", "volatile release]", " release, align 4"},
    {"atomicStore(a[i], 1u, DEVICE, RELEASE);", "volatile release]", "fence release"},
    {"b[i] = atomicAdd(a[i], 1u, DEVICE, 0, 0);", "add relaxed]", " monotonic, align 4"},
    {"b[i] = atomicAdd(a[0], i, DEVICE, BOTH);", "add acquirerelease]", " acq_rel, align 4"},
    {"b[i] = atomicCompSwap(a[i], 0u, 1u, DEVICE, RELEASE, 0, 0);", "compareexchange release]", " release monotonic"},
    {"b[i] = 1; memoryBarrier(DEVICE, RELEASE);", "fence [release]", "fence release"},
    {"b[i] = 1; memoryBarrier(GROUP, BOTH);", "fence [acquirerelease thread]", "\"singlethread\") acq_rel"},
    {"s = i; memoryBarrier(DEVICE, gl_StorageSemanticsShared, gl_SemanticsRelease);", "fence [release thread]",
     "\"singlethread\") release"},
    {"b[i] = 1; controlBarrier(GROUP, DEVICE, BOTH); a[i] = b[0];", "fence [acquire]", "fence release"},
};

TEST_CASE("an order and a scope reach the IR and LLVM, and need no fence instruction on x86-64") {
  for (const Row& row : kRows) {
    INFO(std::string(row.glsl));
    CHECK(has(traceBody(row.glsl, "shader"), row.ir));
    CHECK(has(traceBody(row.glsl, "llvm"), row.llvm));
    const std::string assembly = traceBody(row.glsl, "asm");
    CHECK_FALSE(has(assembly, "mfence"));
    if (!has(row.glsl, "atomicAdd") && !has(row.glsl, "atomicCompSwap")) {
      CHECK_FALSE((has(assembly, "\tlock") || has(assembly, "xchg")));
    }
  }
}

TEST_CASE("atomics on shared memory and a workgroup's barrier order nothing between threads") {
  const std::string llvm = traceBody("atomicAdd(s, i, DEVICE, BOTH); barrier(); b[i] = s;", "llvm");
  CHECK_FALSE(has(llvm, "atomicrmw"));
  CHECK_FALSE(has(llvm, "  fence "));
}

}  // namespace
}  // namespace lanewise::test
