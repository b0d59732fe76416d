// The state that commands act on while a batch of command buffers runs.
#pragma once

#include <vector>

#include "generated/api.h"
#include "jit/abi/bindings.h"
#include "runtime/raster/draw_state.h"

namespace lanewise::compiler {
class ComputeProgram;
}
namespace lanewise::raster {
class Renderer;
}

namespace lanewise::vulkan {

struct Query;

/// Graphics and compute, which are also the first two values of VkPipelineBindPoint.
inline constexpr size_t kBindPoints = 2;

/// Commands run one after another, and each is complete before the next. Only inside a pass is work put off.
struct Execution {
  explicit Execution(Device& parent);

  void beginPass(const raster::Pass& next);
  void endPass();
  void draw(const raster::Draw& parameters);
  /// Makes a query available as soon as the work before it is done, with the others of its views.
  void finishQuery(Query* first, bool isTimestamp);

  Device& device;
  exec::Workers& workers;
  compiler::ImageRoutines& imageRoutines;
  std::array<abi::Bindings, kBindPoints> bindings;
  const compiler::ComputeProgram* compute = nullptr;
  bool predicate = true;  ///< While it is false, draws, dispatches and clears of attachments are dropped.

  raster::DrawState drawState;
  bool drawStateChanged = true;
  raster::IndexBuffer indices;
  std::array<raster::FeedbackBuffer, raster::kMaxFeedbackBuffers> feedback;
  const raster::Pass* pass = nullptr;
  raster::Renderer* renderer = nullptr;  ///< Null outside a pass.

 private:
  struct FinishedQuery {
    Query* query;
    bool isTimestamp;
  };
  void publishQueries();

  std::vector<FinishedQuery> finishedQueries_;
};

}  // namespace lanewise::vulkan
