// Compiled kernels at rest. A cache that is missing, damaged or from another build costs time and nothing else.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "jit/compiler/compiler.h"
#include "jit/compiler/digest.h"

namespace lanewise::compiler {

/// A kernel before it is linked, or a serialized shader.
struct Binary {
  Digest key{};
  uint32_t scratchBytes = 0;
  uint32_t cost = 0;
  std::string object;
  uint64_t frameBytes = 0;
};

/// A binary as bytes, with its length and a checksum.
std::string pack(const Binary& binary);
/// Takes a packed binary from the front of `bytes`, if a whole and undamaged one stands there.
std::optional<Binary> unpack(std::string_view& bytes);

/// Several threads may use one at once.
class KernelCache {
 public:
  virtual ~KernelCache() = default;
  virtual std::optional<Binary> find(const Digest& key) const = 0;
  virtual void insert(const Binary& binary) = 0;
};

struct Hit {
  Binary binary;
  const KernelCache* origin;
};
/// Asks the caches of the options in order, and gives what it finds to those that were asked in vain.
std::optional<Hit> findAndShare(const Digest& key, const Options& options);
/// Whether the options verify or trace passes, which a cache would skip.
bool watchesPasses(const Options& options);

/// Without a cache nothing is hashed, and the key is all zeros.
Digest keyOf(const ir::Function& function, const Options& options);
/// These are for kernels, and count for the trace of "cache".
std::optional<Binary> findInCaches(const Digest& key, std::string_view name, const Options& options);
void addToCaches(const Binary& compiled, std::string_view name, const Options& options);

/// What a VkPipelineCache holds.
class MemoryCache : public KernelCache {
 public:
  std::optional<Binary> find(const Digest& key) const override;
  void insert(const Binary& binary) override;

  /// All binaries, packed in the order in which they came. So what was saved earlier is the start of this.
  std::string save() const;
  /// Adds the binaries up to the first that is cut short or damaged.
  void restore(std::string_view saved);

 private:
  mutable std::mutex mutex_;
  std::string packed_;
  std::map<Digest, size_t> offsets_;
};

}  // namespace lanewise::compiler
