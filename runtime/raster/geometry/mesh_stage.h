// Runs the task and mesh shaders of a chunk, and gathers their meshes into meshlets.
//
// Model. The mesh workgroups of a draw are one sequence: by task, and within a task by z, y and x. They wait in a list
// until it holds a meshlet's worth, whichever tasks they come from. One call of the kernel then leaves their outputs
// in rows (stages::MeshRows), from which the vertices and the valid primitives are packed into the meshlet.
//
// A task whose slots lie in several chunks runs in each, and each takes the share of its grid that it has of its slots:
//
//   slots of the task    0 ........ 1024 ........ 4096
//   its 1,000 meshes     0 ........  250 ........ 1000
//
// That needs a task to give the same each time. If any shader has side effects, or the task prints or reads the clock,
// the first of those chunks takes it all.
//
// Which workgroups make a meshlet does not depend on what the mesh shader gives. So a chunk that the arena has cut
// short goes on where it stopped, without shading again what is drawn.
#pragma once

#include "runtime/raster/geometry/outlet.h"
#include "runtime/raster/geometry/task_timer.h"

namespace lanewise::raster {

class MeshStage {
 public:
  MeshStage(Outlet& outlet, const Routines& routines) : outlet_(outlet), routines_(routines) {}

  /// Runs some slots of the outlet's draw.
  void run(uint64_t firstSlot, uint64_t endSlot, const TaskTimer& timer);

 private:
  /// Where the elements of each workgroup are, once packed.
  using Starts = std::array<uint32_t, abi::GroupList::kCapacity>;

  void runTasks(uint64_t firstSlot, uint64_t endSlot);
  void shadeTasks(uint32_t first, uint32_t count);
  /// Lists some workgroups of a grid, which have the payload at this offset.
  void launch(const abi::MeshGrid& grid, uint32_t first, uint32_t end, uint32_t payload);
  /// Makes a meshlet of those that are listed.
  void flush();
  void shade(const compiler::Kernel& kernel, abi::GroupList& groups, uint32_t count);
  void shadeMeshes(uint32_t count);
  /// Gives the number of bytes that their records take.
  uint32_t packOutputs(uint32_t count);
  /// Lists in the meshlet the valid primitives among those from `first` to `end` of each workgroup.
  void listPrimitives(uint32_t count, uint32_t first, uint32_t end);

  Outlet& outlet_;
  const Routines& routines_;
  const TaskTimer* timer_ = nullptr;
  const stages::MeshLinkage* linkage_ = nullptr;
  uint32_t groupsPerMeshlet_ = 1;
  uint32_t parts_ = 1;  ///< A workgroup of more primitives than the outlet takes at once is sent in this many.
  uint32_t waiting_ = 0;
  abi::GroupList tasks_{};
  abi::GroupList meshes_{};
  StageRecords payloadMemory_;
  StageRecords outputMemory_;
  std::byte* payloads_ = nullptr;
  uint32_t* outputs_ = nullptr;
  Starts vertexStarts_{};
  Starts primitiveStarts_{};
  uint32_t primitiveRecords_ = 0;  ///< An offset in the arena.
};

}  // namespace lanewise::raster
