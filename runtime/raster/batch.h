// The commands that wait to be rendered.
#pragma once

#include <deque>

#include "runtime/raster/geometry/assembly.h"
#include "runtime/raster/geometry/state.h"
#include "runtime/raster/tiles/state.h"

namespace lanewise::raster {

/// One view of a draw, or a clear, which has one slot and no geometry state.
struct Command {
  /// Slots are numbered through all instances of all commands, so that any range of them can be a chunk.
  uint64_t firstSlot = 0;
  uint64_t endSlot = 0;
  const GeometryState* geometry = nullptr;
  compiler::GeometryKernels kernels;
  uint32_t bindings = 0;
  uint32_t fragmentState = 0;
  std::optional<uint32_t> view;
  Assembly assembly;
};

struct Batch {
  uint64_t slots() const { return commands.empty() ? 0 : commands.back().endSlot; }

  /// Keeps the memory.
  void reset() {
    commands.clear();
    bindings.clear();
    geometryStates.clear();
    fragmentStates.clear();
    uncompiled.clear();
    used = written = 0;
    captures = stipplesStrips = false;
  }

  std::vector<Command> commands;
  std::vector<abi::Bindings> bindings;
  std::deque<GeometryState> geometryStates;
  std::vector<FragmentState> fragmentStates;
  std::vector<compiler::LazyKernel*> uncompiled;
  AttachmentSet used = 0;
  AttachmentSet written = 0;
  bool captures = false;        ///< Whether any draw is under transform feedback.
  bool stipplesStrips = false;  ///< If so, one worker runs all chunks, since the pattern goes on from one to the next.
};

}  // namespace lanewise::raster
