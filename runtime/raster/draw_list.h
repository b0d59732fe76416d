// The commands that wait to be rendered.
#pragma once

#include <deque>
#include <span>

#include "runtime/raster/geometry/assembly.h"
#include "runtime/raster/geometry/mesh_draw.h"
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
  const abi::Bindings* bindings = nullptr;
  const Clear* clear = nullptr;
  uint32_t fragmentState = 0;
  std::optional<uint32_t> view;
  Assembly assembly;
  MeshDraw meshes;  ///< In place of the assembly, for a mesh shader.
};

/// Consecutive commands, whose geometry can run while later ones are recorded.
struct Portion {
  uint64_t firstSlot() const { return commands.front().firstSlot; }
  uint64_t endSlot() const { return commands.back().endSlot; }

  std::span<const Command> commands;
  uint32_t chunkSlots = 0;
  bool captures = false;  ///< Whether any of its draws is under transform feedback.
};

/// Nothing that a Portion reaches ever moves, since workers read it while the list grows.
struct DrawList {
  static constexpr size_t kMaxCommands = 16384;
  static constexpr size_t kPortionCommands = 1024;

  DrawList() {
    commands.reserve(kMaxCommands + kMaxViews);
    bindings.reserve(kMaxCommands);
    portions.reserve(kMaxCommands / kPortionCommands + 1);
  }

  uint64_t slots() const { return commands.empty() ? 0 : commands.back().endSlot; }
  /// Those that are in no portion yet.
  std::span<const Command> openCommands() const {
    return {portions.empty() ? commands.data() : std::to_address(portions.back().commands.end()),
            std::to_address(commands.end())};
  }

  /// Keeps the memory.
  void reset() {
    commands.clear();
    portions.clear();
    bindings.clear();
    geometryStates.clear();
    fragmentStates.clear();
    clears.clear();
    unbuilt.clear();
    used = written = 0;
    traits = {};
  }

  Framebuffer framebuffer;
  std::vector<Command> commands;
  std::vector<Portion> portions;
  std::vector<abi::Bindings> bindings;
  std::deque<GeometryState> geometryStates;
  std::vector<FragmentState> fragmentStates;
  std::deque<Clear> clears;
  std::vector<compiler::KernelHandle*> unbuilt;
  AttachmentSet used = 0;
  AttachmentSet written = 0;
  /// What holds for any of its draws.
  struct Traits {
    bool captures = false;
    bool geometryMeetsTiles = false;  ///< Its geometry reads images or writes memory, as earlier tiles may.
    bool runsOnce = false;            ///< It has a shader that must not run again, so no chunk may be cut short.
    bool tilesWriteBuffers = false;
    bool needsWholeTiles = false;  ///< It can tell which fragments share a batch, or how many were shaded.
  } traits;

 private:
  static constexpr size_t kMaxViews = 32;
};

}  // namespace lanewise::raster
