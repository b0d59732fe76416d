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

  Recorder& recorder() { return recorder_; }

  void beginPass(const Pass& pass) {
    const abi::FloatMode mode;
    pass_ = pass;
    framebuffer_ = Framebuffer(pass);
    recorder_.reset();
    bins_.reset(framebuffer_.grid, framebuffer_.words * framebuffer_.samples * abi::kPlaneBytes);
    owedClears_.assign(framebuffer_.grid.size(), framebuffer_.cleared);
    if (pass.readsOwnAttachments && framebuffer_.cleared != 0) render(SegmentEnd::Barrier);
  }

  /// Renders the batch, as many segments as it takes.
  void render(SegmentEnd end) {
    const Batch& batch = recorder_.batch();
    workers_.forEach(batch.uncompiled.size(), [&](uint32_t index, exec::Worker&) { batch.uncompiled[index]->get(); });
    Progress progress;
    do {
      geometry_.run(batch, progress);
      runTiles(progress.slot < batch.slots() ? SegmentEnd::Full : end);
    } while (progress.slot < batch.slots());
    recorder_.reset();
  }

  void renderIfFull() {
    if (recorder_.isFull()) render(SegmentEnd::Full);
  }

  /// Does the resolves that the tiles did not.
  void resolveFromMemory() {
    if (isEmpty(framebuffer_.area)) return;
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
  void runTiles(SegmentEnd end) {
    const Segment segment{framebuffer_, recorder_.batch(), bins_, owedClears_, end};
    workers_.forEachNearby(framebuffer_.grid.size(), [&](uint32_t bin, exec::Worker& worker) {
      std::unique_ptr<TileWorker>& own = tileWorkers_[worker.index()];
      if (!own) own = std::make_unique<TileWorker>(routines_);
      own->render(segment, bin, worker);
    });
  }

  exec::Workers& workers_;
  compiler::ImageRoutines& imageRoutines_;
  const Routines& routines_;
  Pass pass_;
  Framebuffer framebuffer_;
  Recorder recorder_{framebuffer_};
  Arena arena_;
  Bins bins_{arena_};
  std::vector<AttachmentSet> owedClears_;
  GeometryPhase geometry_{workers_, bins_, routines_};
  std::vector<std::unique_ptr<TileWorker>> tileWorkers_;
};

Renderer::Renderer(exec::Workers& workers, compiler::ImageRoutines& routines, abi::Isa isa)
    : implementation_(std::make_unique<Implementation>(workers, routines, isa)) {}

Renderer::~Renderer() = default;

void Renderer::beginPass(const Pass& pass) { implementation_->beginPass(pass); }

void Renderer::endPass() {
  implementation_->render(SegmentEnd::Pass);
  implementation_->resolveFromMemory();
}

void Renderer::setState(const DrawState& state) { implementation_->recorder().setState(state); }

void Renderer::draw(const Draw& draw, const abi::Bindings& bindings) {
  implementation_->recorder().draw(draw, bindings);
  implementation_->renderIfFull();
}

void Renderer::clear(uint32_t attachment, const ClearValue& value, const Rect& rect, uint32_t firstLayer,
                     uint32_t layers) {
  implementation_->recorder().clear(attachment, value, rect, firstLayer, layers);
  implementation_->renderIfFull();
}

void Renderer::flush() { implementation_->render(SegmentEnd::Full); }

void Renderer::barrier() { implementation_->render(SegmentEnd::Barrier); }

}  // namespace lanewise::raster
