#include "runtime/raster/geometry/phase.h"

#include "jit/abi/align.h"
#include "jit/abi/float_mode.h"
#include "jit/compiler/timeline.h"
#include "runtime/raster/geometry/worker.h"

namespace lanewise::raster {

GeometryPhase::GeometryPhase(exec::Workers& workers, const Routines& routines)
    : workers_(workers), routines_(routines), arena_(workers.count()), own_(workers.count()) {}

GeometryPhase::~GeometryPhase() = default;

void GeometryPhase::begin(const Framebuffer& framebuffer, Progress& progress) {
  arena_.reset();
  bins_.reset(framebuffer.grid, framebuffer.words * framebuffer.samples * abi::kPlaneBytes);
  for (const std::unique_ptr<GeometryWorker>& own : own_) {
    if (own) own->beginSegment();
  }
  progress_ = &progress;
  tasks_.clear();
  nextSlot_ = progress.slot;
  firstCut_.reset();
  stipples_.clear();
  overflow_.reset();
}

void GeometryPhase::neverCut(DrawTiles drawTiles) {
  overflow_.emplace(arena_, [this, draw = std::move(drawTiles)](uint64_t chunk, Stipple stipple, exec::Worker& worker) {
    note(chunk, {std::nullopt, std::move(stipple)});
    followStipples(chunk);
    std::vector<uint32_t> later = bins_.takeAfter(chunk);
    draw(bins_, worker);
    bins_.replace(std::move(later));
  });
}

void GeometryPhase::extendTo(std::span<const Portion> portions, exec::Ticket after) {
  if (portions.empty() || arena_.isFull()) return;
  const uint64_t chunks = abi::divideUp(portions.back().endSlot() - nextSlot_, portions.back().chunkSlots);
  tasks_.push_back(workers_.start({static_cast<uint32_t>(std::min<uint64_t>(chunks, workers_.count())), after},
                                  [this, portions](uint32_t, exec::Worker& worker) { runChunks(portions, worker); }));
}

/// What was binned after a cut cannot be drawn yet.
void GeometryPhase::finish() {
  for (const exec::Ticket task : tasks_) workers_.await(task);
  progress_->countedSlots = std::max<uint64_t>(progress_->countedSlots, nextSlot_);
  progress_->slot = firstCut_ ? firstCut_->slot : nextSlot_.load();
  progress_->meshletsDrawn = firstCut_ ? firstCut_->meshletsBinned : 0;
  if (firstCut_) bins_.takeAfter(firstCut_->slot);
  if (!stipples_.empty()) followStipples(progress_->slot);
}

void GeometryPhase::followStipples(uint64_t chunk) {
  const abi::FloatMode mode;
  const std::lock_guard lock(mutex_);
  for (auto next = stipples_.begin(); next != stipples_.end() && next->first <= chunk; next = stipples_.erase(next))
    progress_->strip = next->second.follow(progress_->strip, arena_);
}

/// All of a segment's tasks take from one sequence, so that what has been taken is always the start of the list.
std::optional<Chunk> GeometryPhase::takeChunk(std::span<const Portion> portions) {
  for (uint64_t first = nextSlot_; first < portions.back().endSlot();) {
    const Portion& portion = *std::ranges::upper_bound(portions, first, {}, &Portion::endSlot);
    const uint64_t end = std::min(first + portion.chunkSlots, portion.endSlot());
    if (!nextSlot_.compare_exchange_weak(first, end)) continue;
    const bool isRepeated = first < progress_->countedSlots;
    return Chunk{.commands = portion.commands,
                 .firstSlot = first,
                 .endSlot = end,
                 .meshletsDrawn = first == progress_->slot ? progress_->meshletsDrawn : 0,
                 .isRepeated = isRepeated,
                 .order = portion.captures && !isRepeated ? &progress_->order : nullptr,
                 .overflow = overflow_ ? &*overflow_ : nullptr};
  }
  return std::nullopt;
}

void GeometryPhase::runChunks(std::span<const Portion> portions, exec::Worker& worker) try {
  std::unique_ptr<GeometryWorker>& own = own_[worker.index()];
  const auto take = [&] { return arena_.isFull() ? std::nullopt : takeChunk(portions); };
  TaskTimer timer;
  while (const std::optional<Chunk> chunk = overflow_ ? overflow_->beginChunk(take) : take()) {
    const compiler::TimedWork timed("geometry");
    if (!own) own = std::make_unique<GeometryWorker>(bins_, routines_);
    note(chunk->firstSlot, own->runChunk(*chunk, worker, timer));
    if (overflow_) overflow_->endChunk(chunk->firstSlot);
  }
} catch (...) {
  // Later chunks may be waiting for this one.
  if (overflow_) overflow_->fail(std::current_exception());
  progress_->order.abandon();
  throw;
}

void GeometryPhase::note(uint64_t chunk, ChunkOutcome outcome) {
  if (!outcome.meshletsBinned && outcome.stipple.isEmpty()) return;
  const std::lock_guard lock(mutex_);
  if (outcome.meshletsBinned && (!firstCut_ || chunk < firstCut_->slot)) {
    firstCut_ = Cut{chunk, *outcome.meshletsBinned};
  }
  if (!outcome.stipple.isEmpty()) stipples_.emplace(chunk, std::move(outcome.stipple));
}

}  // namespace lanewise::raster
