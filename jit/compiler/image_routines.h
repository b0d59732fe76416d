// The image code that belongs to no shader, compiled when it is first needed: the routines that serve instructions
// which were not inlined, and the kernels of blits and resolves.
#pragma once

#include <atomic>
#include <exception>
#include <mutex>

#include "jit/abi/image_calls.h"
#include "jit/compiler/service.h"
#include "jit/stages/blit.h"

namespace lanewise::compiler {

/// Several threads may use it at once. It must outlive the kernels that are given its address.
class ImageRoutines : public abi::ImageCalls {
 public:
  explicit ImageRoutines(const Options& options);

  const Kernel& blit(const stages::BlitState& state);

  /// Generated code cannot be unwound, so a routine that fails to compile does nothing. This throws what went wrong.
  void rethrowFailure();

 private:
  /// A key that is compared and hashed as bytes.
  template <typename State>
  struct Bytewise {
    static_assert(std::has_unique_object_representations_v<State>);
    std::string_view bytes() const { return {reinterpret_cast<const char*>(&state), sizeof state}; }
    size_t hash() const { return std::hash<std::string_view>()(bytes()); }
    bool operator==(const Bytewise& other) const { return bytes() == other.bytes(); }
    State state;
  };
  struct RoutineKey {
    stages::ImageSite site;
    stages::ImageState state;
  };
  using Routines = KernelTable<Bytewise<RoutineKey>>;

  static void runRoutine(ImageCalls* self, const void* site, const void* view, const void* sampler, std::byte* values,
                         uint64_t lanes);
  const Kernel& routine(const RoutineKey& key);

  KernelTable<Bytewise<stages::BlitState>> blits_;
  Routines routines_;
  /// The routines that were used lately, by a hash of their key. These are found without a lock.
  std::array<std::atomic<const Routines::Entry*>, 1024> recent_{};
  std::mutex mutex_;
  std::exception_ptr failure_;
};

}  // namespace lanewise::compiler
