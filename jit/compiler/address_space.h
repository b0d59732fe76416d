// The buffers that device addresses may point into, which checking mode has to know.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "jit/abi/supervisor.h"

namespace lanewise::compiler {

/// Several threads may use it at once. Buffers may overlap.
class AddressSpace {
 public:
  /// The buffers at one moment.
  class Snapshot {
   public:
    abi::AddressRange find(uint64_t address, uint64_t bytes) const;

   private:
    friend class AddressSpace;
    /// Starts and ends, both ascending: a buffer that lies inside another is left out.
    std::vector<std::pair<uint64_t, uint64_t>> buffers_;
  };

  void add(const void* owner, uint64_t address, uint64_t bytes);
  void remove(const void* owner);
  void removeAllIn(uint64_t address, uint64_t bytes);

  std::shared_ptr<const Snapshot> snapshot();

 private:
  std::mutex mutex_;
  std::map<const void*, std::pair<uint64_t, uint64_t>> buffers_;
  std::shared_ptr<const Snapshot> snapshot_;  ///< Null after a change.
};

}  // namespace lanewise::compiler
