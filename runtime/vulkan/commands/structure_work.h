// Where a command on acceleration structures runs: on the queue, or at once on the host. The two differ in what an
// address means, and in the threads that they have.
#pragma once

#include <memory>

#include "runtime/rays/build/input.h"
#include "runtime/rays/build/loops.h"
#include "runtime/vulkan/commands/execution.h"

namespace lanewise::vulkan {

class StructureWork {
 public:
  /// Waits for what the commands before the last barrier write.
  explicit StructureWork(Execution& execution);
  explicit StructureWork(Device& parent);

  /// From an offset past an address to the end of its allocation. On the host nothing tells where that is.
  rays::Bytes bytesAt(uint64_t address, uint64_t offset = 0) const;
  /// The queue's workers. The host starts threads of its own for work that is long enough.
  rays::Loops loops(bool isLong = false);
  /// Tells checking mode what the context has found.
  void reportFaults() const;

  Device& device;
  rays::Context context;

 private:
  exec::Workers* workers_ = nullptr;
  std::unique_ptr<exec::Workers> ownWorkers_;
};

}  // namespace lanewise::vulkan
