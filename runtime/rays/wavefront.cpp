#include "runtime/rays/wavefront.h"

#include <fmt/core.h>

#include "jit/compiler/monitor.h"

namespace lanewise::rays {
namespace {

using abi::kRowLanes;
using abi::Suspension;

constexpr uint32_t kNoRow = UINT32_MAX;

/// The callers' row that a row of the called shader comes from.
uint32_t callersRowOf(uint32_t row, Suspension site, uint32_t hitRow) {
  if (row >= abi::kIncomingPayload)
    return row - abi::kIncomingPayload < site.payloadRows ? site.payload + (row - abi::kIncomingPayload) : kNoRow;
  if (row >= abi::kIncomingHit) return hitRow + (row - abi::kIncomingHit);
  return row >= abi::kIncomingRay ? abi::kOutgoingRay + (row - abi::kIncomingRay) : row;
}

/// Whether the callers of a block are all the lanes of one block too, so that whole rows can be copied.
bool isWholeBlock(const abi::Row& callers) {
  uint32_t differences = callers[0] % kRowLanes;
  for (uint32_t lane = 0; lane < kRowLanes; ++lane) differences |= callers[lane] ^ (callers[0] + lane);
  return differences == 0;
}

void copyIn(const Shader& shader, const Frames& callers, Suspension site, uint32_t hitRow,
            std::span<const Callee> callees, abi::Row* block) {
  abi::Row places;
  places.fill(abi::kNoCaller);
  block[abi::kFrameSite].fill(abi::kEndSite);
  for (uint32_t lane = 0; lane < callees.size(); ++lane) {
    places[lane] = callees[lane].caller;
    block[abi::kFrameRecord][lane] = callees[lane].record;
    block[abi::kFrameSite][lane] = abi::kEntrySite;
  }
  block[abi::kFrameCaller] = places;
  const bool isWhole = isWholeBlock(places);
  for (const uint32_t row : shader.interface.inputs) {
    const uint32_t source = callersRowOf(row, site, hitRow);
    if (source == kNoRow) {
      block[row].fill(0);
    } else if (isWhole) {
      block[row] = callers.blockOf(places[0])[source];
    } else {
      const uint32_t* from = callers.row(source);
      for (uint32_t lane = 0; lane < callees.size(); ++lane) block[row][lane] = from[places[lane]];
    }
  }
}

/// Gives their callers the results of the invocations that have ended.
void copyOut(const Shader& shader, const Frames& callers, Suspension site, abi::Row* block) {
  abi::Row places;
  abi::Row lanes;
  uint32_t count = 0;
  for (uint32_t lane = 0; lane < kRowLanes; ++lane) {
    const bool hasEnded = block[abi::kFrameSite][lane] == abi::kEndSite;
    places[count] = block[abi::kFrameCaller][lane];
    lanes[count] = lane;
    count += hasEnded && places[count] != abi::kNoCaller ? 1 : 0;
  }
  const bool isWhole = count == kRowLanes && isWholeBlock(places);
  const auto copyRow = [&](uint32_t target, uint32_t row) {
    if (isWhole) return void(callers.blockOf(places[0])[target] = block[row]);
    uint32_t* to = callers.row(target);
    for (uint32_t i = 0; i < count; ++i) to[places[i]] = block[row][lanes[i]];
  };
  for (const uint32_t row : shader.interface.outputs) {
    if (const uint32_t target = callersRowOf(row, site, 0); target != kNoRow) copyRow(target, row);
  }
  if (shader.stage() == ir::Stage::AnyHit) copyRow(abi::kFrameVerdict, abi::kFrameVerdict);
}

/// All that an invocation needs while it waits to trace or to call.
std::vector<uint32_t> liveRowsOf(const Shader& shader) {
  std::vector<uint32_t> rows{abi::kFrameSite, abi::kFrameCaller, abi::kFrameRecord};
  for (const uint32_t row : shader.interface.inputs) {
    if (row < abi::kFrameInputRows) rows.push_back(row);
  }
  for (uint32_t row = abi::kOutgoingRecord; row < abi::kOutgoingHit; ++row) rows.push_back(row);
  for (uint32_t row = abi::kIncomingPayload; row < shader.interface.frameRows; ++row) rows.push_back(row);
  return rows;
}

/// Subgroup operations could tell that an invocation has moved, and an intersection shader is too short to gain.
bool isWorthCompacting(const Shader& shader, const Frames& frames, uint32_t waiting) {
  return 2 * abi::divideUp(waiting, kRowLanes) <= frames.blocks() && shader.compiled->shader().subgroupSize == 0 &&
         shader.stage() != ir::Stage::Intersection;
}

}  // namespace

Wavefront::Wavefront(const Launch& launch, exec::Worker& worker, const std::string& description)
    : launch_(launch),
      program_(*launch.program),
      worker_(worker),
      description_(description),
      kernels_(program_.shaders().size()),
      sortCounts_(std::max(program_.shaders().size(), 2 * program_.groups().size())) {}

void Wavefront::generate(uint32_t shader, uint32_t blocks, const std::function<void(uint32_t, abi::Row*)>& fill) {
  if (launch_.monitor != nullptr) start_ = std::chrono::steady_clock::now();
  Frames frames = allocate(shader, blocks * kRowLanes);
  for (uint32_t index = 0; index < blocks; ++index) {
    fill(index, frames.block(index));
    frames.block(index)[abi::kFrameRecord].fill(abi::kGroupHandleBytes);
  }
  run(shader, {.arguments = generation_.arguments()}, frames);
}

void Wavefront::invoke(uint32_t shader, const Call& call, std::span<const Callee> callees) {
  const Shader& called = program_.shaders()[shader];
  const size_t most = size_t{Frames::mostBlocksOf(called.interface.frameRows)} * kRowLanes;
  while (!callees.empty()) {
    Frames frames = allocate(shader, std::min(callees.size(), most));
    for (uint32_t index = 0; index < frames.blocks(); ++index) {
      const std::span some = callees.first(std::min<size_t>(callees.size(), kRowLanes));
      copyIn(called, *call.callers, call.site, call.hitRow, some, frames.block(index));
      callees = callees.subspan(some.size());
    }
    run(shader, call, frames);
  }
}

Frames Wavefront::allocate(uint32_t shader, uint32_t invocations) {
  if (depth_ == kMaxCallDepth) {
    throw std::runtime_error(
        fmt::format("{} was stopped, since its calls were nested {} deep", description_, kMaxCallDepth));
  }
  if (depth_ == stack_.size()) stack_.emplace_back();
  const uint32_t rows = program_.shaders()[shader].interface.frameRows;
  const size_t bytes = size_t{abi::divideUp(invocations, kRowLanes)} * rows * sizeof(abi::Row);
  exec::HostMemory& memory = stack_[depth_];
  if (bytes > memory.size()) memory = exec::HostMemory(std::max(bytes, 2 * memory.size()));
  return {memory.data(), rows, invocations};
}

void Wavefront::run(uint32_t shader, const Call& call, Frames& frames) {
  const Shader& running = program_.shaders()[shader];
  const std::vector<Suspension>& sites = running.interface.sites;
  const auto deliver = [&] {
    if (call.callers == nullptr || (running.interface.outputs.empty() && running.stage() != ir::Stage::AnyHit)) return;
    for (uint32_t index = 0; index < frames.blocks(); ++index)
      copyOut(running, *call.callers, call.site, frames.block(index));
  };

  ++depth_;
  for (uint32_t site = abi::kEntrySite;;) {
    const compiler::Kernel& kernel = kernelOf(shader, site);
    kernel.run(worker_.scratch(kernel.scratchBytes), &call.arguments, reinterpret_cast<uintptr_t>(frames.row(0)),
               frames.count());
    if (sites.empty()) break;
    const Frames::Census census = frames.takeCensus(site);
    if (census.waiting == 0) break;
    checkTime();
    if (isWorthCompacting(running, frames, census.waiting)) {
      deliver();
      frames.compact(liveRowsOf(running));
    }

    site = census.nextSite;
    const auto waiting = [&] { return frames.waitingAt(site); };
    switch (const Suspension suspension = sites[site - 1]; suspension.kind) {
      case Suspension::Join: break;
      case Suspension::Trace: trace(frames, suspension, waiting()); break;
      case Suspension::Call: executeCallables(frames, suspension, waiting()); break;
      case Suspension::Report: report(call, frames, running.compiled->shader().frame.attributeRows, waiting()); break;
    }
  }
  deliver();
  --depth_;
}

const compiler::Kernel& Wavefront::kernelOf(uint32_t shader, uint32_t site) {
  const Shader& wanted = program_.shaders()[shader];
  kernels_[shader].resize(wanted.interface.sites.size() + 1);
  const compiler::Kernel*& kernel = kernels_[shader][site];
  if (kernel != nullptr) return *kernel;
  // Compiling does not count against the timeout.
  const auto before = std::chrono::steady_clock::now();
  kernel = &wanted.compiled->kernel({.images = wanted.compiled->imagesOf(launch_.bindings), .form = site}).get();
  start_ += std::chrono::steady_clock::now() - before;
  return *kernel;
}

void Wavefront::executeCallables(const Frames& frames, Suspension site, const Places& places) {
  Sorter sorter(sortCounts_, places.size());
  for (const Place place : places) {
    const Record& record = callable_.find(frames.row(abi::kOutgoingRecord)[place]);
    if (record.shader != kNoShader) sorter.add(record.shader, {place, record.data});
  }
  sorter.forEachKey([&](uint32_t shader, std::span<const Callee> callees) {
    invoke(shader, {&frames, callable_.arguments(), site}, callees);
  });
}

/// A loop around a site returns from its kernel in each iteration, so the kernel's own timeout never sees it.
void Wavefront::checkTime() const {
  if (launch_.monitor != nullptr) launch_.monitor->checkTime(start_, description_);
}

}  // namespace lanewise::rays
