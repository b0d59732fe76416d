// The image code that belongs to no shader, compiled when it is first needed: the routines that serve instructions
// which were not inlined, and the kernels of blits and resolves.
#pragma once

#include <atomic>
#include <exception>
#include <mutex>
#include <string>
#include <unordered_map>

#include "jit/abi/image_calls.h"
#include "jit/compiler/compiler.h"
#include "jit/stages/blit.h"

namespace lanewise::compiler {

/// Several threads may use it at once. It must outlive the kernels that are given its address.
class ImageRoutines : public abi::ImageCalls {
 public:
  explicit ImageRoutines(Options options);

  const Kernel& blit(const stages::BlitState& state);

  /// Generated code cannot be unwound, so a routine that fails to compile does nothing. This throws what went wrong.
  void rethrowFailure();

 private:
  struct RoutineKey {
    stages::ImageSite site;
    stages::ImageState state;
  };
  struct Entry {
    std::string_view key;
    std::once_flag compiled;
    Kernel kernel;
  };

  static void runRoutine(ImageCalls* self, const void* site, const void* view, const void* sampler, std::byte* values,
                         uint64_t lanes);
  const Kernel& routine(const RoutineKey& key);
  /// The entry that a key's bytes name, with the kernel that `build(width)` describes.
  const Entry& entryOf(std::string_view key, std::string_view name, const std::function<ir::Function(unsigned)>& build);

  Options options_;
  /// The routines that were used lately, by a hash of their key. These are found without a lock.
  std::array<std::atomic<const Entry*>, 1024> recent_{};
  std::mutex mutex_;
  std::unordered_map<std::string, Entry> entries_;
  std::exception_ptr failure_;
};

}  // namespace lanewise::compiler
