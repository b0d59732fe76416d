// The graphics pipeline's door. docs/graphics.md describes what is behind it.
#pragma once

#include <memory>

#include "jit/abi/bindings.h"
#include "jit/abi/isa.h"
#include "runtime/raster/draw_state.h"

namespace lanewise::raster {

/// Runs the commands of one pass after another, on the thread that owns the workers. Work is put off until `barrier`
/// or `endPass` at the latest. Arguments are copied, but what they point to (programs, descriptor records, dynamic
/// buffer tables, memory, query counters) must stay as it is until then.
///
/// Calls throw what the compiler throws, and std::bad_alloc; `beginPass` starts afresh after that.
class Renderer {
 public:
  Renderer(exec::Workers& workers, compiler::ImageRoutines& routines, abi::Isa isa = abi::hostIsa());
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
  /// Finishes all earlier commands.
  void flush();
  /// Finishes all earlier commands, and leaves the attachments in memory.
  void barrier();

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace lanewise::raster
