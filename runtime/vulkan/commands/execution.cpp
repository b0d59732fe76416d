#include "runtime/vulkan/commands/execution.h"

#include <bit>

#include "jit/compiler/stage.h"
#include "runtime/rays/search.h"
#include "runtime/vulkan/commands/query_pool.h"
#include "runtime/vulkan/device/clocks.h"
#include "runtime/vulkan/device/device.h"

namespace lanewise::vulkan {

Execution::Execution(Device& parent) : device(parent), workers(device.workers), imageRoutines(device.imageRoutines) {
  for (const BindPointInfo& info : kBindPoints) {
    bindings[info.point] = {.imageCalls = &imageRoutines,
                            .addresses = &device.addresses.table(),
                            .findHits = rays::findHitsFor(*device.settings.compiler.target)};
  }
  drawState.raster.hasUnrestrictedDepth = device.has(Extension::EXT_depth_range_unrestricted);
  barrier();
}

Execution::~Execution() { workers.abandon(); }

void Execution::barrier() {
  workers.barrier();
  if (!device.textures.needsUpkeep()) return;
  finish();
  device.textures.invalidateUntracked();
  if (renderer == nullptr) device.textures.evict();
}

void Execution::awaitWrites() const {
  renderer != nullptr ? renderer->awaitWrites() : workers.finishUpTo(workers.lastBarrier());
}

void Execution::reportSkipped(std::string_view fault) const { device.reportSkipped(fault); }

void Execution::pushConstants(VkShaderStageFlags stages, uint32_t offset, std::span<const std::byte> bytes) {
  for (const BindPointInfo& info : kBindPoints) {
    if ((stages & info.stages) != 0)
      std::memcpy(bindings[info.point].pushConstants.data() + offset, bytes.data(), bytes.size());
  }
}

void Execution::dispatch(const exec::Grid& grid) {
  constexpr int kInvocations = std::countr_zero<uint32_t>(VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT);
  if (!predicate) return;
  if (compute == nullptr) throw Error(VK_ERROR_UNKNOWN, "a dispatch has no compute pipeline");
  if (hasDescriptorsInBuffers) awaitWrites();
  const compiler::Kernel& kernel = compute->kernelFor(bindings[BindPoint::Compute]);
  dispatcher_.start(kernel, bindings[BindPoint::Compute], grid);
  if (uint64_t* statistics = drawState.queries.statistics) {
    statistics[kInvocations] += uint64_t{kernel.invocations} * grid.count[0] * grid.count[1] * grid.count[2];
  }
}

void Execution::beginPass(const raster::Pass& next) {
  barrier();
  std::optional<raster::Renderer>& kept = device.renderer;
  renderer = kept ? &*kept : &kept.emplace(workers, imageRoutines, *device.settings.compiler.target);
  pass = &next;
  drawState.color.locations = raster::ColorState().locations;
  drawStateChanged = true;
  renderer->beginPass(next);
}

void Execution::endPass() {
  activeRenderer().endPass();
  renderer = nullptr;
  pass = nullptr;
  barrier();
  publishQueries();
}

void Execution::draw(const raster::Draw& parameters) {
  if (!predicate) return;
  raster::Renderer& active = activeRenderer();
  if (hasDescriptorsInBuffers) awaitWrites();
  if (drawState.program == nullptr) drawState.program = &device.shaderPrograms.programOf(shaders);
  if (drawStateChanged) active.setState(drawState);
  drawStateChanged = false;
  active.draw(parameters, bindings[BindPoint::Graphics]);
}

raster::Renderer& Execution::activeRenderer() const {
  if (renderer == nullptr) throw Error(VK_ERROR_UNKNOWN, "a command that needs a render pass was run outside one");
  return *renderer;
}

void Execution::finishQuery(Query* first) {
  // With several views a query takes up one for each. The first holds the total, and the others stay zero.
  const int views = pass != nullptr ? std::max(std::popcount(pass->viewMask), 1) : 1;
  for (int view = 0; view < views; ++view) finishedQueries_.push_back(first + view);
  if (pass == nullptr) publishQueries();
}

void Execution::writeTimestamp(Query* first) {
  if (renderer != nullptr) renderer->flush();
  finish();
  first->counters[0] = deviceTime();
  finishQuery(first);
  publishQueries();
}

void Execution::publishQueries() {
  if (finishedQueries_.empty()) return;
  finish();
  device.queue.tasks.signal([&] {
    for (Query* query : finishedQueries_) query->available = true;
  });
  finishedQueries_.clear();
}

}  // namespace lanewise::vulkan
