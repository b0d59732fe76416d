// Kernels in a folder that any number of processes share, one file each. They are code that will run, so files are
// private to their user, and those that anyone else could have written are ignored.
#pragma once

#include "jit/compiler/kernel_cache.h"

namespace lanewise::compiler {

class DiskCache : public KernelCache {
 public:
  /// Nothing is touched before the first use.
  DiskCache(std::string folder, uint64_t capacityBytes) : folder_(std::move(folder)), capacityBytes_(capacityBytes) {}

  std::optional<Binary> find(const Digest& key) const override;
  void insert(const Binary& binary) override;

 private:
  std::string folder_;
  uint64_t capacityBytes_;
};

}  // namespace lanewise::compiler
