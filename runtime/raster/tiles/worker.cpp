#include "runtime/raster/tiles/worker.h"

#include <utility>

#include "jit/compiler/timeline.h"

namespace lanewise::raster {
namespace {

/// The bits of a comparison say whether it holds for less, for equal and for greater.
void setComparison(RasterTarget& target, abi::Comparison comparison) {
  const auto failsFor = [&](unsigned bit) { return (static_cast<int32_t>(comparison) >> bit & 1) - 1; };
  target.failsIfLess = failsFor(0);
  target.failsIfEqual = failsFor(1);
  target.failsIfGreater = failsFor(2);
}

/// Whether a primitive may hide so much that its depth is worth writing before the next one is rasterized.
bool isLarge(const TileBox& box) { return (box.right - box.left) * (box.bottom - box.top) >= 256; }

}  // namespace

void TileWorker::render(const Segment& segment, const TileRows& rows, exec::Worker& worker) {
  const compiler::TimedWork timed("tile");
  const Framebuffer& framebuffer = segment.framebuffer;
  const TilePlace place = framebuffer.grid.placeOf(rows.bin);
  segment.bins.list(rows.bin, nodes_);
  rows_ = rows;
  tile_.moveTo(framebuffer, place, rows.top, rows.bottom);

  const AttachmentSet held = nodes_.empty() ? 0 : segment.drawList.used;
  const AttachmentSet owed = rows.owedClears;
  for (uint32_t index = 0; index < kAttachmentCount; ++index) {
    const RenderTarget& target = framebuffer.targets[index];
    if (contains(held & owed, index)) tile_.fill(target, target.clearWords, tile_.area());
    if (contains(held & ~owed, index)) tile_.load(target);
  }
  if (!nodes_.empty()) draw(segment, place, worker);
  for (uint32_t index = 0; index < kAttachmentCount; ++index) {
    if (!contains(segment.end == SegmentEnd::Full ? held : framebuffer.attachments, index)) continue;
    finish(segment, index, contains(held, index), contains(owed, index));
  }
}

void TileWorker::finish(const Segment& segment, uint32_t attachment, bool isHeld, bool owesClear) {
  const RenderTarget& target = segment.framebuffer.targets[attachment];
  const bool isWritten = contains(segment.drawList.written, attachment);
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
  queue_.beginTile(segment.drawList,
                   {.geometry = arena.base(),
                    .tile = tile_.words(),
                    .tileX = place.x,
                    .tileY = place.y,
                    .viewIndex = segment.framebuffer.viewMask != 0 ? place.layer : 0},
                   tile_, worker);
  target_.geometry = arena.base();
  target_.depth = tile_.words();
  target_.corner = {place.x * abi::kSubPixels, place.y * abi::kSubPixels};
  target_.depthSteps = static_cast<int32_t>(segment.framebuffer.depthSteps());
  state_ = nullptr;
  samplesPassed_ = 0;
  waitingCount_ = 0;

  // Bins are long out of the cache, so a node's primitives are fetched while the node before it is drawn.
  const BinNode* fetched = nullptr;
  for (const BinNode* node : nodes_) {
    for (; node; node = node->next != 0 ? &arena.at<BinNode>(node->next) : nullptr) {
      __builtin_prefetch(arena.base() + node->next);
      for (const BinEntry& entry : std::span(node->entries).first(node->count)) {
        __builtin_prefetch(arena.base() + entry.primitive);
        __builtin_prefetch(arena.base() + entry.primitive + sizeof(abi::Primitive) - 1);
      }
      if (fetched) drawNode(segment, *fetched);
      fetched = node;
    }
  }
  drawNode(segment, *fetched);
  rasterizeWaiting();
  queue_.flush();
  reportSamples();
}

void TileWorker::drawNode(const Segment& segment, const BinNode& node) {
  const std::byte* geometry = target_.geometry;
  const FragmentState* states = segment.drawList.fragmentStates.data();
  for (BinEntry entry : std::span(node.entries).first(node.count)) {
    entry.box.top = std::max(entry.box.top, rows_.top);
    entry.box.bottom = std::min(entry.box.bottom, rows_.bottom);
    if (entry.box.top > entry.box.bottom) continue;
    const auto& primitive = *reinterpret_cast<const abi::Primitive*>(geometry + entry.primitive);
    const FragmentState& state = states[primitive.state];
    const bool isParallelogram = (primitive.flags & abi::Primitive::kParallelogram) != 0;
    if (&state != state_ || isParallelogram != areParallelograms_) {
      rasterizeWaiting();
      setState(segment, state);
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
  if (state_->kernels.quads) queue_.add(fragments);
  if (state_->samplesPassed && !state_->kernelCounts) countSamples(fragments);
  if (state_->rejectsByKernelsDepth && queue_.fillsSeveralBatches()) queue_.flush();
}

void TileWorker::countSamples(const Fragments& fragments) {
  samplesPassed_ += countCovered({fragments.begin, fragments.end}, 0, state_->samples, true);
  for (const Fragments::Whole& whole : std::span(fragments.whole).first(fragments.wholeCount))
    samplesPassed_ += countCovered({}, whole.blocks, state_->samples, true);
}

void TileWorker::setState(const Segment& segment, const FragmentState& state) {
  reportSamples();
  const FragmentState* last = std::exchange(state_, &state);
  if (state.writesThrough != (last != nullptr && last->writesThrough)) {
    queue_.flush();
    const AttachmentSet newer = segment.drawList.used & (segment.drawList.written | rows_.owedClears);
    if (state.writesThrough) tile_.store(segment.framebuffer, newer, tile_.area());
  }
  if (state.clear || (queue_.hasPendingTests() && !state.earlyDepth.isEmpty())) queue_.flush();
  if (state.clear) return;
  if (state.kernels.quads) queue_.setState(state);
  rasterize_ = routines_.rasterize[std::countr_zero(state.samples)][state.earlyDepth.isEmpty() ? 0 : 1];
  target_.sampleMask = state.sampleMask;
  target_.pattern = state.pattern;
  target_.depthRange = state.constants.depthRange;
  target_.writesDepth = state.earlyDepth.write;
  setComparison(target_, state.earlyDepth.compare);
}

void TileWorker::reportSamples() {
  if (samplesPassed_ != 0) addTo(*state_->samplesPassed, std::exchange(samplesPassed_, 0));
}

}  // namespace lanewise::raster
