#include "runtime/raster/tiles/worker.h"

#include <limits>
#include <utility>

namespace lanewise::raster {
namespace {

/// Restates a comparison as `incoming - stored + bias <= limit`, with wrapping, so that one loop does them all.
void setComparison(RasterTarget& target, abi::Comparison comparison) {
  constexpr int32_t kLeast = std::numeric_limits<int32_t>::min();
  constexpr int32_t kGreatest = std::numeric_limits<int32_t>::max();
  // The differences that pass, from the first upwards and round to the last. Never is left to the sample mask.
  constexpr std::array<std::pair<int32_t, int32_t>, 8> kPassing{{
      {0, 0},               // Never
      {kLeast, -1},         // Less
      {0, 0},               // Equal
      {kLeast, 0},          // LessOrEqual
      {1, kGreatest},       // Greater
      {1, -1},              // NotEqual
      {0, kGreatest},       // GreaterOrEqual
      {kLeast, kGreatest},  // Always
  }};
  const auto [first, last] = kPassing[static_cast<size_t>(comparison)];
  target.depthBias = static_cast<int32_t>(uint32_t(kLeast) - uint32_t(first));
  target.depthLimit = static_cast<int32_t>(uint32_t(last) + uint32_t(target.depthBias));
  if (comparison == abi::Comparison::Never) target.sampleMask = 0;
}

/// Whether a primitive may hide so much that its depth is worth writing before the next one is rasterized.
bool isLarge(const TileBox& box) { return (box.right - box.left) * (box.bottom - box.top) >= 256; }

}  // namespace

void TileWorker::render(const Segment& segment, uint32_t bin, exec::Worker& worker) {
  const Framebuffer& framebuffer = segment.framebuffer;
  const TilePlace place = framebuffer.grid.placeOf(bin);
  segment.bins.take(bin, runs_);
  if (!framebuffer.hasLayer(place.layer) || (runs_.empty() && segment.end == SegmentEnd::Full)) return;
  tile_.moveTo(framebuffer, place);

  const AttachmentSet held = runs_.empty() ? 0 : segment.batch.used;
  const AttachmentSet owed = segment.owedClears[bin];
  for (uint32_t index = 0; index < kAttachmentCount; ++index) {
    const Target& target = framebuffer.targets[index];
    if (contains(held & owed, index)) tile_.fill(target, target.clearWords, tile_.area());
    if (contains(held & ~owed, index)) tile_.load(target);
  }
  if (!runs_.empty()) draw(segment, place, worker);
  for (uint32_t index = 0; index < kAttachmentCount; ++index) {
    if (!contains(segment.end == SegmentEnd::Full ? held : framebuffer.attachments, index)) continue;
    finish(segment, index, contains(held, index), contains(owed, index));
  }
  if (owed != 0) segment.owedClears[bin] = segment.end == SegmentEnd::Full ? owed & ~held : 0;
}

void TileWorker::finish(const Segment& segment, uint32_t attachment, bool isHeld, bool owesClear) {
  const Target& target = segment.framebuffer.targets[attachment];
  const bool isWritten = contains(segment.batch.written, attachment);
  const bool isLast = segment.end == SegmentEnd::Pass;
  if (!isLast || target.isKept) {
    if (isHeld && (isWritten || owesClear)) tile_.store(target, isLast && owesClear);
    if (!isHeld && owesClear) tile_.clearMemory(target, target.surface, segment.framebuffer.samples);
  }
  if (!isLast || !target.tileResolve) return;
  if (!isHeld && owesClear) return tile_.clearMemory(target, *target.tileResolve, 1);
  if (!isHeld) tile_.load(target);
  tile_.resolve(target);
}

void TileWorker::draw(const Segment& segment, const TilePlace& place, exec::Worker& worker) {
  const Arena& arena = segment.bins.arena();
  queue_.beginTile(segment.batch,
                   {.geometry = arena.base(),
                    .tile = tile_.words(),
                    .tileX = place.x,
                    .tileY = place.y,
                    .viewIndex = segment.framebuffer.viewMask != 0 ? place.layer : 0},
                   worker);
  target_.geometry = arena.base();
  target_.depth = tile_.words();
  target_.corner = {place.x * abi::kSubPixels, place.y * abi::kSubPixels};
  target_.depthSteps = static_cast<int32_t>(segment.framebuffer.depthSteps());
  state_ = nullptr;
  samplesPassed_ = 0;
  waitingCount_ = 0;

  // Bins are long out of the cache, so a run's primitives are fetched while the run before it is drawn.
  const BinRun* fetched = nullptr;
  for (const BinRun* run : runs_) {
    for (; run; run = run->next != 0 ? &arena.at<BinRun>(run->next) : nullptr) {
      __builtin_prefetch(arena.base() + run->next);
      for (const BinEntry& entry : std::span(run->entries).first(run->count)) {
        __builtin_prefetch(arena.base() + entry.primitive);
        __builtin_prefetch(arena.base() + entry.primitive + sizeof(abi::Primitive) - 1);
      }
      if (fetched) drawRun(segment, *fetched);
      fetched = run;
    }
  }
  drawRun(segment, *fetched);
  rasterizeWaiting();
  queue_.flush();
  reportSamples();
}

void TileWorker::drawRun(const Segment& segment, const BinRun& run) {
  const std::byte* geometry = target_.geometry;
  const FragmentState* states = segment.batch.fragmentStates.data();
  for (const BinEntry& entry : std::span(run.entries).first(run.count)) {
    const auto& primitive = *reinterpret_cast<const abi::Primitive*>(geometry + entry.primitive);
    const FragmentState& state = states[primitive.state];
    const bool isParallelogram = (primitive.flags & abi::Primitive::kParallelogram) != 0;
    if (&state != state_ || isParallelogram != areParallelograms_) {
      rasterizeWaiting();
      setState(state);
      areParallelograms_ = isParallelogram;
    }
    if (state.clear) {
      tile_.fill(segment.framebuffer.targets[state.clear->attachment], state.clear->words, entry.box);
      continue;
    }
    for (const abi::Primitive::Vertex& vertex : primitive.vertices) __builtin_prefetch(geometry + vertex.varyings);
    waiting_[waitingCount_++] = entry;
    if (waitingCount_ == waiting_.size() || (state.rejectsByKernelsDepth && isLarge(entry.box))) rasterizeWaiting();
  }
}

void TileWorker::rasterizeWaiting() {
  if (waitingCount_ == 0) return;
  Fragments fragments = queue_.reserve();
  rasterize_[areParallelograms_ ? 1 : 0](target_, {waiting_.data(), std::exchange(waitingCount_, 0)}, fragments);
  if (state_->kernels) queue_.add(fragments);
  if (state_->samplesPassed && !state_->kernelCounts) countSamples(fragments);
  if (state_->rejectsByKernelsDepth && queue_.fillsSeveralBatches()) queue_.flush();
}

void TileWorker::countSamples(const Fragments& fragments) {
  samplesPassed_ += countCovered({fragments.begin, fragments.end}, 0, state_->samples, true);
  for (const Fragments::Whole& whole : std::span(fragments.whole).first(fragments.wholeCount))
    samplesPassed_ += countCovered({}, whole.blocks, state_->samples, true);
}

void TileWorker::setState(const FragmentState& state) {
  reportSamples();
  state_ = &state;
  if (state.clear || (queue_.hasPendingTests() && !state.earlyDepth.isEmpty())) queue_.flush();
  if (state.clear) return;
  if (state.kernels) queue_.setState(state);
  rasterize_ = routines_.rasterize[std::countr_zero(state.samples)][state.earlyDepth.isEmpty() ? 0 : 1];
  target_.sampleMask = state.sampleMask;
  target_.depthRange = state.constants.depthRange;
  target_.writesDepth = state.earlyDepth.write;
  setComparison(target_, state.earlyDepth.compare);
}

void TileWorker::reportSamples() {
  if (samplesPassed_ != 0) addTo(*state_->samplesPassed, std::exchange(samplesPassed_, 0));
}

}  // namespace lanewise::raster
