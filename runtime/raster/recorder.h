// Turns draws and clears into a DrawList. It derives only what has changed since the last draw.
#pragma once

#include "runtime/raster/draw_list.h"

namespace lanewise::raster {

class Recorder {
 public:
  explicit Recorder(exec::Workers& workers) : workers_(workers) {}

  /// Goes on in an empty draw list, which has its framebuffer. The state stays set.
  void begin(DrawList& drawList);
  /// Whether it is time to render, so that recording takes bounded memory.
  bool isFull() const { return list_->commands.size() >= DrawList::kMaxCommands || list_->slots() >= kMaxSlots; }
  /// Whether `draw` reads the draw's indices.
  bool scansIndices(const Draw& draw) const { return state_.input.primitiveRestart && draw.indices.indexBytes != 0; }

  void setState(const DrawState& state);
  void draw(const Draw& draw, const abi::Bindings& bindings);
  void clear(uint32_t attachment, const ClearValue& value, const Rect& rect, uint32_t firstLayer, uint32_t layers);

 private:
  static constexpr uint64_t kMaxSlots = uint64_t{1} << 32;

  /// For a draw of vertices. Gives the number of its slots.
  uint64_t assemble(const Draw& draw, Assembly& assembly) const;
  void prepareState();
  void noteTraits();
  void prepareBindings(const abi::Bindings& bindings);
  void prepareFragmentStates(const abi::Bindings& bindings);
  bool fragmentShaderSeesSame(const abi::Bindings& a, const abi::Bindings& b) const;
  /// Lists a kernel, so that the workers can compile all of a draw list's at once.
  void willNeed(compiler::KernelHandle& kernel);
  void append(Command command, uint64_t slots);

  exec::Workers& workers_;
  DrawList* list_ = nullptr;
  DrawState state_;
  bool isPrepared_ = false;  ///< Whether the draw list, and the members below, have caught up with the state.
  stages::VertexKey vertexKey_;
  FragmentPlan plan_;
  compiler::GeometryKernels geometryKernels_;  ///< Null until the kernels have been chosen for the state.
  compiler::FragmentKernels fragmentKernels_;
  uint32_t fragmentState_ = 0;
};

}  // namespace lanewise::raster
