#include "runtime/rays/launch.h"

#include <fmt/format.h>

#include "jit/abi/align.h"
#include "jit/compiler/running_shader.h"
#include "runtime/rays/wavefront.h"

namespace lanewise::rays {
namespace {

/// A larger wavefront finds more rays for each shader, until its frames no longer fit into a core's cache.
constexpr uint64_t kMostBlocks = 16;
/// Subgroup operations can tell which invocations share a wavefront, so its size must not depend on the number of
/// workers.
constexpr uint64_t kFewestWavefronts = 64;

/// Divides a launch into tiles of 64 invocations, which are as square as it allows, so that their rays are coherent.
class Tiling {
 public:
  explicit Tiling(const std::array<uint32_t, 3>& size) : size_(size) {
    std::array<uint32_t, 3> bits{};
    uint32_t left = std::countr_zero(abi::kRowLanes);
    const auto grow = [&](uint32_t axis) {
      const bool grows = left != 0 && size[axis] > 1U << bits[axis];
      if (grows) ++bits[axis], --left;
      return grows;
    };
    for (bool grew = true; grew;) {
      grew = grow(0);
      grew |= grow(1);
    }
    bits[2] = left;
    for (uint32_t axis = 0, shift = 0; axis < 3; shift += bits[axis++]) {
      extent_[axis] = 1 << bits[axis];
      tiles_[axis] = abi::divideUp(size[axis], extent_[axis]);
      for (uint32_t lane = 0; lane < abi::kRowLanes; ++lane) within_[axis][lane] = (lane >> shift) % extent_[axis];
    }
  }

  uint64_t count() const { return uint64_t{tiles_[0]} * tiles_[1] * tiles_[2]; }

  /// Starts the invocations of a tile in a block of frames.
  void fill(uint64_t tile, abi::Row* block) const {
    block[abi::kFrameSite].fill(abi::kEntrySite);
    for (uint32_t axis = 0; axis < 3; tile /= tiles_[axis++]) {
      const uint32_t first = tile % tiles_[axis] * extent_[axis];
      abi::Row ids = within_[axis];
      for (uint32_t& id : ids) id += first;
      block[abi::kFrameLaunchId + axis] = ids;
      if (first + extent_[axis] <= size_[axis]) continue;
      for (uint32_t lane = 0; lane < abi::kRowLanes; ++lane) {
        if (ids[lane] >= size_[axis]) block[abi::kFrameSite][lane] = abi::kEndSite;
      }
    }
  }

 private:
  std::array<uint32_t, 3> size_;
  std::array<uint32_t, 3> extent_{};
  std::array<uint32_t, 3> tiles_{};
  std::array<abi::Row, 3> within_{};
};

/// What the jobs of a launch share.
class LaunchTask {
 public:
  LaunchTask(const Launch& launch, uint32_t shader, unsigned workers)
      : launch_(launch),
        shader_(shader),
        tiling_(launch.size),
        blocks_(std::clamp<uint64_t>(tiling_.count() / kFewestWavefronts, 1, kMostBlocks)),
        wavefronts_(workers) {
    const Shader& generation = launch.program->shaders()[shader];
    blocks_ = std::min<uint64_t>(blocks_, Frames::mostBlocksOf(generation.interface.frameRows));
    description_ = generation.compiled->shader().description;
    if (!generation.interface.sites.empty()) description_ += ", with the shaders that it calls,";
  }

  uint32_t jobs() const { return abi::divideUp(tiling_.count(), blocks_); }

  void run(uint32_t job, exec::Worker& worker) {
    const compiler::TimedWork timed("trace rays", description_);
    const compiler::RunningShader running(description_);
    std::unique_ptr<Wavefront>& wavefront = wavefronts_[worker.index()];
    if (!wavefront) wavefront = std::make_unique<Wavefront>(launch_, worker, description_);
    const uint64_t first = job * blocks_;
    wavefront->generate(shader_, std::min(blocks_, tiling_.count() - first),
                        [&](uint32_t index, abi::Row* block) { tiling_.fill(first + index, block); });
  }

 private:
  const Launch launch_;
  const uint32_t shader_;
  const Tiling tiling_;
  uint64_t blocks_;  ///< Of a wavefront.
  std::string description_;
  std::vector<std::unique_ptr<Wavefront>> wavefronts_;  ///< By worker.
};

}  // namespace

void start(exec::Workers& workers, const Launch& launch) {
  const auto [width, height, depth] = launch.size;
  if (width == 0 || height == 0 || depth == 0) return;
  if (uint64_t{width} * height > abi::kMaxLaunchInvocations / depth) {
    throw std::runtime_error(fmt::format("a launch of {} rays is over the limit of {}", fmt::join(launch.size, " x "),
                                         abi::kMaxLaunchInvocations));
  }
  const Record record = Records(launch, ir::Stage::RayGeneration).find(0);
  if (record.shader == kNoShader) return;
  const auto task = std::make_shared<LaunchTask>(launch, record.shader, workers.count());
  workers.start({.jobs = task->jobs(), .after = workers.lastBarrier()},
                [task](uint32_t job, exec::Worker& worker) { task->run(job, worker); });
}

}  // namespace lanewise::rays
