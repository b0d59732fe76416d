#include "runtime/vulkan/execution.h"

#include <bit>

#include "runtime/vulkan/clocks.h"
#include "runtime/vulkan/device.h"
#include "runtime/vulkan/query_pool.h"

namespace lanewise::vulkan {

Execution::Execution(Device& parent) : device(parent), workers(device.workers), imageRoutines(device.imageRoutines) {
  for (abi::Bindings& bindPoint : bindings) bindPoint.imageCalls = &imageRoutines;
}

void Execution::beginPass(const raster::Pass& next) {
  std::optional<raster::Renderer>& kept = device.renderer;
  renderer = kept ? &*kept : &kept.emplace(workers, imageRoutines, device.settings.compiler.isa);
  pass = &next;
  drawStateChanged = true;
  renderer->beginPass(next);
}

void Execution::endPass() {
  renderer->endPass();
  renderer = nullptr;
  pass = nullptr;
  publishQueries();
}

void Execution::draw(const raster::Draw& parameters) {
  if (!predicate) return;
  if (drawStateChanged) renderer->setState(drawState);
  drawStateChanged = false;
  renderer->draw(parameters, bindings[VK_PIPELINE_BIND_POINT_GRAPHICS]);
}

void Execution::finishQuery(Query* first, bool isTimestamp) {
  // With several views a query takes up one for each. The first holds the total, and the others stay zero.
  const int views = pass != nullptr ? std::max(std::popcount(pass->viewMask), 1) : 1;
  for (int view = 0; view < views; ++view) finishedQueries_.push_back({first + view, isTimestamp && view == 0});
  if (pass == nullptr) publishQueries();
}

void Execution::publishQueries() {
  if (finishedQueries_.empty()) return;
  const uint64_t now = deviceTime();
  device.queue.tasks.signal([&] {
    for (const auto [query, isTimestamp] : finishedQueries_) {
      if (isTimestamp) query->counters[0] = now;
      query->available = true;
    }
  });
  finishedQueries_.clear();
}

}  // namespace lanewise::vulkan
