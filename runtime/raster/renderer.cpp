#include "runtime/raster/renderer.h"

#include "jit/abi/float_mode.h"
#include "runtime/raster/geometry/phase.h"
#include "runtime/raster/recorder.h"
#include "runtime/raster/tiles/worker.h"

namespace lanewise::raster {

class Renderer::Implementation {
 public:
  Implementation(exec::Workers& workers, compiler::ImageRoutines& imageRoutines, abi::Isa isa)
      : workers_(workers),
        imageRoutines_(imageRoutines),
        routines_(routinesFor(isa)),
        arena_(workers.count()),
        tileWorkers_(workers.count()) {}

  void beginPass(const Pass& pass) {
    pass_ = pass;
    framebuffer = Framebuffer(pass);
    recorder.reset();
    bins_.reset(framebuffer.grid, framebuffer.words * framebuffer.samples * abi::kPlaneBytes);
    owedClears_.assign(framebuffer.grid.size(), framebuffer.cleared);
    if (pass.readsOwnAttachments && framebuffer.cleared != 0) render(SegmentEnd::Barrier);
  }

  /// Renders the batch, as many segments as it takes.
  void render(SegmentEnd end) {
    const Batch& batch = recorder.batch();
    workers_.forEach(batch.uncompiled.size(), [&](uint32_t index, exec::Worker&) { batch.uncompiled[index]->get(); });
    Progress progress;
    do {
      geometry_.run(batch, progress);
      runTiles(progress.slot < batch.slots() ? SegmentEnd::Full : end);
    } while (progress.slot < batch.slots());
    recorder.reset();
  }

  /// Does the resolves that the tiles did not.
  void resolveFromMemory() {
    if (isEmpty(framebuffer.area)) return;
    const auto [left, top, right, bottom] = framebuffer.area;
    const exec::Offset corner{left, top};
    const abi::Extent extent{uint32_t(right - left + 1), uint32_t(bottom - top + 1)};
    for (uint32_t index = 0; index < kAttachmentCount; ++index) {
      const Attachment& attachment = pass_.attachments[index];
      if (!attachment.isUsed() || !attachment.resolveTarget || framebuffer.targets[index].tileResolve) continue;
      exec::Subresource source = attachment.target;
      exec::Subresource target = *attachment.resolveTarget;
      for (uint32_t layer = 0; layer < framebuffer.grid.layers; ++layer, ++source.firstLayer, ++target.firstLayer) {
        if (!framebuffer.hasLayer(layer)) continue;
        exec::resolveImage(workers_, imageRoutines_, {source, corner, extent}, target, corner, attachment.resolveMode);
      }
    }
  }

  Framebuffer framebuffer;
  Recorder recorder{framebuffer};

 private:
  void runTiles(SegmentEnd end) {
    const Segment segment{framebuffer, recorder.batch(), bins_, owedClears_, end};
    workers_.forEachNearby(framebuffer.grid.size(), [&](uint32_t bin, exec::Worker& worker) {
      std::unique_ptr<TileWorker>& own = tileWorkers_[worker.index()];
      if (!own) own = std::make_unique<TileWorker>(routines_);
      own->render(segment, bin, worker);
    });
  }

  exec::Workers& workers_;
  compiler::ImageRoutines& imageRoutines_;
  const Routines& routines_;
  Pass pass_;
  Arena arena_;
  Bins bins_{arena_};
  std::vector<AttachmentSet> owedClears_;
  GeometryPhase geometry_{workers_, bins_, routines_};
  std::vector<std::unique_ptr<TileWorker>> tileWorkers_;
};

Renderer::Renderer(exec::Workers& workers, compiler::ImageRoutines& routines, abi::Isa isa)
    : implementation_(std::make_unique<Implementation>(workers, routines, isa)) {}

Renderer::~Renderer() = default;

void Renderer::beginPass(const Pass& pass) {
  const abi::FloatMode mode;
  implementation_->beginPass(pass);
}

void Renderer::endPass() {
  implementation_->render(SegmentEnd::Pass);
  implementation_->resolveFromMemory();
}

void Renderer::setState(const DrawState& state) { implementation_->recorder.setState(state); }

void Renderer::draw(const Draw& draw, const abi::Bindings& bindings) {
  implementation_->recorder.draw(draw, bindings);
  if (implementation_->recorder.isFull()) implementation_->render(SegmentEnd::Full);
}

void Renderer::clear(uint32_t attachment, const ClearValue& value, const Rect& rect, uint32_t firstLayer,
                     uint32_t layers) {
  const Framebuffer& framebuffer = implementation_->framebuffer;
  const Box box = intersect(boxOf(rect), framebuffer.area);
  if (attachment >= kAttachmentCount || !framebuffer.has(attachment) || isEmpty(box)) return;
  const abi::FloatMode mode;
  Clear clear{attachment, framebuffer.pack(attachment, value), box, 0, framebuffer.grid.layers};
  if (framebuffer.viewMask == 0) {
    clear.firstLayer = firstLayer;
    clear.endLayer = std::min<uint64_t>(uint64_t{firstLayer} + layers, clear.endLayer);
  }
  implementation_->recorder.clear(clear);
  if (implementation_->recorder.isFull()) implementation_->render(SegmentEnd::Full);
}

void Renderer::flush() { implementation_->render(SegmentEnd::Full); }

void Renderer::barrier() { implementation_->render(SegmentEnd::Barrier); }

}  // namespace lanewise::raster
