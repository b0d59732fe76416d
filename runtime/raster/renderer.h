// The graphics pipeline's interface. docs/graphics.md describes what is behind it.
#pragma once

#include <memory>

#include "jit/abi/bindings.h"
#include "runtime/raster/draw_state.h"
#include "target/target.h"

namespace lanewise::raster {

/// Runs the commands of one pass after another, on the thread that owns the workers. A pass follows all the workers'
/// earlier tasks, and all its own have been started when `endPass` returns. Arguments are copied, but what they point
/// to (programs, descriptor records, dynamic buffer tables, memory, query counters) must stay as it is until those
/// finish.
///
/// Calls throw what the compiler throws, an ir::InputError for a draw that cannot be done, and std::bad_alloc;
/// `beginPass` starts afresh after that.
class Renderer {
 public:
  Renderer(exec::Workers& workers, compiler::ImageRoutines& routines, const target::Target& level = target::host());
  ~Renderer();
  Renderer(const Renderer&) = delete;
  Renderer& operator=(const Renderer&) = delete;

  void beginPass(const Pass& pass);
  void endPass();

  /// Needed before a pass's first draw, and after that only if the state has changed.
  void setState(const DrawState& state);
  void draw(const Draw& draw, const abi::Bindings& bindings);
  /// `attachment` indexes Pass::attachments. With a view mask, all of its views are cleared.
  void clear(uint32_t attachment, const ClearValue& value, const Rect& rect, uint32_t firstLayer, uint32_t layers);
  /// Starts all the tasks of earlier commands.
  void flush();
  /// Likewise. They leave the attachments in memory, and later commands see all that they write.
  void barrier();
  /// Waits for the tasks before the pass, or before its last barrier, that may write to a buffer.
  void awaitWrites();

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace lanewise::raster
