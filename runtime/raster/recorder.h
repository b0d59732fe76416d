// Turns draws and clears into a Batch. It derives only what has changed since the last draw.
#pragma once

#include "runtime/raster/batch.h"

namespace lanewise::raster {

class Recorder {
 public:
  explicit Recorder(const Framebuffer& framebuffer) : framebuffer_(framebuffer) {}

  const Batch& batch() const { return batch_; }
  /// Whether it is time to render, so that recording takes bounded memory.
  bool isFull() const { return batch_.commands.size() >= kMaxCommands || batch_.slots() >= kMaxSlots; }
  /// Starts an empty batch. The state stays set.
  void reset();

  void setState(const DrawState& state);
  void draw(const Draw& draw, const abi::Bindings& bindings);
  void clear(uint32_t attachment, const ClearValue& value, const Rect& rect, uint32_t firstLayer, uint32_t layers);

 private:
  static constexpr size_t kMaxCommands = 16384;
  static constexpr uint64_t kMaxSlots = uint64_t{1} << 32;

  void prepareState();
  void prepareBindings(const abi::Bindings& bindings);
  void prepareFragmentStates(const abi::Bindings& bindings);
  bool fragmentShaderSeesSame(const abi::Bindings& a, const abi::Bindings& b) const;
  /// Lists a kernel, so that the workers can compile all of a batch's at once.
  void willNeed(compiler::LazyKernel& kernel);
  void append(Command command, uint64_t slots);

  const Framebuffer& framebuffer_;
  Batch batch_;
  DrawState state_;
  bool isPrepared_ = false;  ///< Whether the batch, and the members below, have caught up with the state.
  stages::VertexKey vertexKey_;
  FragmentPlan plan_;
  compiler::GeometryKernels geometryKernels_;  ///< Null until the kernels have been chosen for the state.
  compiler::FragmentKernels* fragmentKernels_ = nullptr;
  uint32_t fragmentState_ = 0;
};

}  // namespace lanewise::raster
