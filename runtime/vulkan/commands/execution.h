// The state that commands act on while a submission runs.
#pragma once

#include <vector>

#include "generated/api.h"
#include "jit/abi/bindings.h"
#include "runtime/exec/dispatch.h"
#include "runtime/raster/draw_state.h"
#include "runtime/raster/pass.h"
#include "runtime/vulkan/commands/bind_point.h"
#include "runtime/vulkan/pipelines/shader_programs.h"

namespace lanewise::raster {
class Renderer;
}

namespace lanewise::vulkan {

struct Query;
class RayTracingPipeline;

/// Commands are read in order, on one thread. Their work becomes tasks of the workers, which may finish much later.
struct Execution {
  explicit Execution(Device& parent);
  /// Drops the work that has not started, which is none unless something has failed.
  ~Execution();
  Execution(const Execution&) = delete;
  Execution& operator=(const Execution&) = delete;

  /// Call it wherever earlier writes become visible to later commands.
  void barrier();
  /// Call it before reading what commands before a barrier may have written to a buffer.
  void awaitWrites() const;
  /// Waits for all earlier work, but for the draws that a pass has yet to render.
  void finish() const { workers.finish(); }
  /// For a part of a command, read from memory, that is left out because it is invalid. Checking mode reports it.
  void reportSkipped(std::string_view fault) const;
  void pushConstants(VkShaderStageFlags stages, uint32_t offset, std::span<const std::byte> bytes);
  void dispatch(const exec::Grid& grid);
  void beginPass(const raster::Pass& next);
  void endPass();
  void draw(const raster::Draw& parameters);
  /// Throws if no pass has begun.
  raster::Renderer& activeRenderer() const;
  /// Makes a query available as soon as the work before it is done, with the others of its views.
  void finishQuery(Query* first);
  /// Finishes the work before it, also inside a pass, and then reads the clock.
  void writeTimestamp(Query* first);

  Device& device;
  exec::Workers& workers;
  compiler::ImageRoutines& imageRoutines;
  PerBindPoint<abi::Bindings> bindings;
  bool hasDescriptorsInBuffers = false;  ///< If so, commands may write the descriptors that kernels are chosen by.
  compiler::CompiledStage* compute = nullptr;
  const RayTracingPipeline* rayTracing = nullptr;
  bool predicate = true;  ///< While it is false, draws, dispatches and clears of attachments are dropped.

  BoundShaders shaders{};  ///< They are linked by the next draw that finds no program.
  raster::DrawState drawState;
  bool drawStateChanged = true;
  raster::IndexBuffer indices;
  std::array<raster::FeedbackBuffer, raster::kMaxFeedbackBuffers> feedback;
  const raster::Pass* pass = nullptr;
  raster::Renderer* renderer = nullptr;  ///< Null outside a pass.

 private:
  void publishQueries();

  exec::Dispatcher dispatcher_{workers};
  std::vector<Query*> finishedQueries_;
};

}  // namespace lanewise::vulkan
