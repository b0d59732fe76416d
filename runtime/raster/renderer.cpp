// Orders the phases of segments. The caller's thread records a draw list, waits for each segment's geometry, since only
// that tells where the segment ends, and starts its tiles without waiting for them. So with three segments:
//
//   caller    record 1 ... record 2 ... record 3
//   workers      geometry 1 | tiles 1     | tiles 2     | tiles 3
//                             geometry 2    geometry 3
//
// Tiles follow all earlier tasks. Geometry can overlap earlier tiles, even across a barrier, wherever neither touches
// what the other writes. Tiles write attachments, which geometry can read only as images, and nothing else unless a
// shader has side effects.
//
// The geometry of a list whose shaders must run once may have to draw tiles itself (see Overflow). So it overlaps
// neither the recording nor earlier tiles.
#include "runtime/raster/renderer.h"

#include <utility>

#include "jit/abi/float_mode.h"
#include "runtime/raster/geometry/phase.h"
#include "runtime/raster/recorder.h"
#include "runtime/raster/tiles/phase.h"

namespace lanewise::raster {
namespace {

/// Small enough to share a short draw list out. It does not depend on the number of workers, so neither do the
/// statistics.
uint32_t chunkSlotsFor(uint64_t slots, const TileGrid& grid) {
  const uint64_t wanted = std::clamp<uint64_t>(std::bit_floor(slots / 64), 128, kMaxChunkPrimitives);
  return std::min<uint64_t>(wanted, mostPrimitivesOver(grid));
}

/// Two of something that tiles read, so that one can be filled meanwhile. The second is made only once that happens.
template <typename T>
class DoubleBuffer {
 public:
  /// Gives one that no task reads, which replaces the last.
  template <typename... Arguments>
  T& next(exec::Workers& workers, Arguments&... arguments) {
    current_ = workers.hasFinishedUpTo(readers_[0]) || readers_[0] < readers_[1] ? 0 : 1;
    try {
      if (!values_[current_]) values_[current_] = std::make_unique<T>(arguments...);
    } catch (const std::bad_alloc&) {
      if (std::exchange(current_, 0) == 0) throw;
    }
    workers.finishUpTo(readers_[current_]);
    return *values_[current_];
  }
  void readUntil(exec::Ticket task) { readers_[current_] = std::max(readers_[current_], task); }

 private:
  std::array<std::unique_ptr<T>, 2> values_;
  std::array<exec::Ticket, 2> readers_{};
  unsigned current_ = 0;
};

}  // namespace

class Renderer::Implementation {
 public:
  Implementation(exec::Workers& workers, compiler::ImageRoutines& imageRoutines, const target::Target& level)
      : workers_(workers), imageRoutines_(imageRoutines), routines_(routinesFor(level)) {}
  ~Implementation() { workers_.abandon(); }
  Implementation(const Implementation&) = delete;
  Implementation& operator=(const Implementation&) = delete;

  Recorder& recorder() { return recorder_; }
  bool isEmpty() const { return list_->commands.empty(); }
  void awaitWrites() { workers_.finishUpTo(bufferWriters_); }

  void beginPass(const Pass& pass) {
    if (std::exchange(geometry_, nullptr)) workers_.abandon();  // The last pass has failed.
    const abi::FloatMode mode;
    pass_ = pass;
    framebuffer_ = Framebuffer(pass);
    // Tasks of others, such as dispatches and copies, may write anything.
    if (workers_.lastTask() != beforeBarrier_) bufferWriters_ = beforeBarrier_ = workers_.lastTask();
    beginList();
    tiles_.beginPass(framebuffer_);
    if (pass.readsOwnAttachments && framebuffer_.cleared != 0) render(SegmentEnd::Barrier);
  }

  void afterCommand() {
    if (recorder_.isFull()) return render(SegmentEnd::Full);
    if (list_->openCommands().size() < DrawList::kPortionCommands) return;
    closePortion();
    if (!list_->traits.runsOnce) extendGeometry();
  }

  /// Starts the tasks of the draw list, as many segments as it takes.
  void render(SegmentEnd end) {
    closePortion();
    workers_.finishUpTo(beforeGeometry());  // Which may free the first arena.
    for (bool isLast = false; !isLast;) {
      if (list_->traits.runsOnce) workers_.finish();
      // A segment that began before such a shader was recorded may be cut, so it ends without that.
      if (!list_->traits.runsOnce || !geometry_) extendGeometry();
      geometry_->finish();
      isLast = progress_->slot == list_->slots();
      const exec::Ticket task =
          tiles_.start({list_->framebuffer, *list_, geometry_->bins(), isLast ? end : SegmentEnd::Full});
      lists_.readUntil(task);
      geometries_.readUntil(task);
      geometry_ = nullptr;
    }
    writesBuffers_ |= list_->traits.tilesWriteBuffers || hasLinearTarget();
    if (end != SegmentEnd::Full) {
      beforeBarrier_ = workers_.lastTask();
      if (std::exchange(writesBuffers_, false)) bufferWriters_ = beforeBarrier_;
    }
    if (end != SegmentEnd::Pass) beginList();
  }

  /// Does the resolves that the tiles did not.
  void resolveFromMemory() {
    if (raster::isEmpty(framebuffer_.area)) return;
    workers_.barrier();
    const auto [left, top, right, bottom] = framebuffer_.area;
    const exec::Offset corner{left, top};
    const abi::Extent extent{uint32_t(right - left + 1), uint32_t(bottom - top + 1)};
    for (uint32_t index = 0; index < kAttachmentCount; ++index) {
      const Attachment& attachment = pass_.attachments[index];
      if (!attachment.isUsed() || !attachment.resolveTarget || framebuffer_.targets[index].tileResolve) continue;
      exec::Subresource source = attachment.target;
      exec::Subresource target = *attachment.resolveTarget;
      for (uint32_t layer = 0; layer < framebuffer_.grid.layers; ++layer, ++source.firstLayer, ++target.firstLayer) {
        if (!framebuffer_.hasLayer(layer)) continue;
        exec::resolveImage(workers_, imageRoutines_, {source, corner, extent}, target, corner, attachment.resolveMode);
      }
    }
  }

 private:
  void beginList() {
    list_ = &lists_.next(workers_);
    list_->reset();
    list_->framebuffer = framebuffer_;
    recorder_.begin(*list_);
    progress_.emplace();
  }

  void closePortion() {
    const std::span commands = list_->openCommands();
    if (commands.empty()) return;
    const std::vector<compiler::KernelHandle*>& unbuilt = list_->unbuilt;
    workers_.forEach(unbuilt.size(), [&](uint32_t index, exec::Worker&) { unbuilt[index]->get(); });
    list_->unbuilt.clear();
    const bool captures = list_->traits.captures;
    const bool isFirstToCapture = captures && !list_->portions.empty() && !list_->portions.back().captures;
    if (isFirstToCapture) progress_->order.pass(0, commands.front().firstSlot);
    list_->portions.push_back({commands, chunkSlotsFor(list_->slots(), framebuffer_.grid), captures});
  }

  exec::Ticket beforeGeometry() const { return list_->traits.geometryMeetsTiles ? beforeBarrier_ : bufferWriters_; }

  void extendGeometry() {
    if (!geometry_) {
      geometry_ = &geometries_.next(workers_, workers_, routines_);
      geometry_->begin(framebuffer_, *progress_);
      if (list_->traits.runsOnce) {
        geometry_->neverCut([this, list = list_](const Bins& bins, exec::Worker& worker) {
          tiles_.drawHere({list->framebuffer, *list, bins, SegmentEnd::Full}, worker);
        });
      }
    }
    geometry_->extendTo(list_->portions, beforeGeometry());
  }

  /// A buffer may alias such an image.
  bool hasLinearTarget() const {
    return std::ranges::any_of(pass_.attachments, [](const Attachment& each) {
      return each.target.image.shape.isLinear || (each.resolveTarget && each.resolveTarget->image.shape.isLinear);
    });
  }

  exec::Workers& workers_;
  compiler::ImageRoutines& imageRoutines_;
  const Routines& routines_;
  Pass pass_;
  Framebuffer framebuffer_;
  Recorder recorder_{workers_};
  DoubleBuffer<DrawList> lists_;
  DrawList* list_ = nullptr;
  std::optional<Progress> progress_;
  DoubleBuffer<GeometryPhase> geometries_;
  GeometryPhase* geometry_ = nullptr;  ///< Null between segments.
  TilePhase tiles_{workers_, routines_};
  exec::Ticket beforeBarrier_ = 0;  ///< The last task before this pass, or before its last barrier.
  exec::Ticket bufferWriters_ = 0;  ///< The last of those that may write to a buffer.
  bool writesBuffers_ = false;      ///< Whether any task since may.
};

Renderer::Renderer(exec::Workers& workers, compiler::ImageRoutines& routines, const target::Target& level)
    : implementation_(std::make_unique<Implementation>(workers, routines, level)) {}

Renderer::~Renderer() = default;

void Renderer::beginPass(const Pass& pass) { implementation_->beginPass(pass); }

void Renderer::endPass() {
  implementation_->render(SegmentEnd::Pass);
  implementation_->resolveFromMemory();
}

void Renderer::setState(const DrawState& state) { implementation_->recorder().setState(state); }

void Renderer::draw(const Draw& draw, const abi::Bindings& bindings) {
  if (implementation_->recorder().scansIndices(draw)) awaitWrites();
  implementation_->recorder().draw(draw, bindings);
  implementation_->afterCommand();
}

void Renderer::clear(uint32_t attachment, const ClearValue& value, const Rect& rect, uint32_t firstLayer,
                     uint32_t layers) {
  implementation_->recorder().clear(attachment, value, rect, firstLayer, layers);
  implementation_->afterCommand();
}

void Renderer::flush() {
  if (!implementation_->isEmpty()) implementation_->render(SegmentEnd::Full);
}

void Renderer::barrier() { implementation_->render(SegmentEnd::Barrier); }

void Renderer::awaitWrites() { implementation_->awaitWrites(); }

}  // namespace lanewise::raster
