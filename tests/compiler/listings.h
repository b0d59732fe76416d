// Small shaders whose code is read, both by the tests here and by those of each family in tests/target/.
#pragma once

#include <string>

#include "tests/support/compute.h"

namespace lanewise::test {

inline bool has(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }

inline std::string shaderOnArrays(const std::string& size, const std::string& body) {
  return "#version 450\nlayout(" + size + R"() in;
    layout(push_constant) uniform Push { uint count; };
    layout(binding = 0) buffer A { vec4 vectors[]; };
    layout(binding = 1) buffer B { ivec4 powers[]; };
    layout(binding = 2) buffer C { float scalars[]; };
    void main() { uvec3 id = gl_GlobalInvocationID; )" +
         body + "}";
}

inline std::string ldexpShader() {
  return shaderOnArrays("local_size_x = 64", "if (id.x < count) vectors[id.x] = ldexp(vectors[id.x], powers[id.x]);");
}

/// None of these needs an access for each lane.
inline std::vector<std::string> regularShaders() {
  return {ldexpShader(), shaderOnArrays("local_size_x = 8, local_size_y = 8", "scalars[id.y * count + id.x] *= 3.0;"),
          shaderOnArrays("local_size_x = 1", "scalars[id.x] = sqrt(scalars[id.x]);")};
}

inline std::string gatheringShader() {
  return shaderOnArrays("local_size_x = 64", "if (powers[id.x].y > 0) vectors[id.x].x = scalars[powers[id.x].x];");
}

/// One step's text for statements with memory orders.
inline std::string traceOrdered(const std::string& body, std::string_view step,
                                const target::Target& level = target::host()) {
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
                 step, {.target = &level, .width = 16, .verify = true});
}

struct OrderRow {
  const char* glsl;
  const char* ir;
  const char* llvm;
};

inline constexpr OrderRow kOrderRows[] = {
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

}  // namespace lanewise::test
