// Runs up to 1,024 invocations of a ray generation shader on one thread, with all the shaders that they call.
//
// Model. A kernel never calls a shader. It runs each invocation until that *waits* at a site, and returns. The
// wavefront then serves all that wait at one site together: it searches for their hits, sorts them by the shader that
// each needs, and runs each such shader on new frames that hold just its callers, side by side. So vectors stay full
// however the rays have scattered. Those shaders may wait in turn, and the wavefront recurses. Payloads are copied in
// and out.
//
// Example. Six rays, of which three hit wood, two hit glass and one misses:
//
//   ray generation, site 0   a b c d e f   all wait at site 1
//     closest hit (wood)     a c f
//     closest hit (glass)    b e           both wait at their site 1
//       miss                 b e
//     closest hit (glass), site 1
//     miss                   d
//   ray generation, site 1   a b c d e f
//
// wavefront.cpp calls shaders, and trace.cpp decides which ones a ray needs.
#pragma once

#include <chrono>

#include "runtime/rays/records.h"
#include "runtime/rays/sorter.h"

namespace lanewise::rays {

/// Shaders may call each other this deep, which holds every recursion that Vulkan's limit for rays allows.
inline constexpr uint32_t kMaxCallDepth = 256;

class Wavefront {
 public:
  /// All of them must outlive it. The description names the launch in messages.
  Wavefront(const Launch& launch, exec::Worker& worker, const std::string& description);

  /// `fill(index, block)` sets the site and the launch ids of each block. Throws if the wavefront runs past the
  /// timeout, or its calls nest too deep.
  void generate(uint32_t shader, uint32_t blocks, const std::function<void(uint32_t, abi::Row*)>& fill);

 private:
  /// What the invocations of one call have in common.
  struct Call {
    const Frames* callers = nullptr;  ///< Null for the ray generation shader.
    abi::RayArguments arguments;
    abi::Suspension site;                 ///< Of the callers.
    uint32_t hitRow = abi::kOutgoingHit;  ///< Where they have the hit that the shader is about.
    uint32_t anyHit = kNoShader;          ///< For an intersection shader, that of its group.
  };

  // In wavefront.cpp.
  void invoke(uint32_t shader, const Call& call, std::span<const Callee> callees);
  Frames allocate(uint32_t shader, uint32_t invocations);
  void run(uint32_t shader, const Call& call, Frames& frames);
  const compiler::Kernel& kernelOf(uint32_t shader, uint32_t site);
  void executeCallables(const Frames& frames, abi::Suspension site, const Places& places);
  void checkTime() const;

  // In trace.cpp.
  void trace(const Frames& frames, abi::Suspension site, const Places& places);
  void invokeOnHits(uint32_t shader, Call call, std::span<const Callee> callees);
  void findHits(const Frames& frames, const Places& places) const;
  Places decideCandidates(const Call& call, const Places& places, bool areFirst);
  void report(const Call& call, const Frames& frames, uint32_t attributeRows, const Places& places);
  const Record& hitRecordOf(const Frames& frames, Place place);

  const Launch& launch_;
  const Program& program_;
  exec::Worker& worker_;
  const std::string& description_;
  Records generation_{launch_, ir::Stage::RayGeneration};
  Records miss_{launch_, ir::Stage::Miss};
  Records hit_{launch_, ir::Stage::ClosestHit};
  Records callable_{launch_, ir::Stage::Callable};
  std::vector<std::vector<const compiler::Kernel*>> kernels_;  ///< By shader and site.
  std::vector<uint32_t> sortCounts_;
  std::vector<exec::HostMemory> stack_;  ///< The frames of each depth of calls.
  uint32_t depth_ = 0;
  std::chrono::steady_clock::time_point start_;
};

}  // namespace lanewise::rays
