#include "jit/compiler/image_routines.h"

#include <cstring>
#include <utility>

#include "jit/codecs/blocks.h"
#include "jit/ir/error.h"

namespace lanewise::compiler {
namespace {

/// Wider routines take much longer to compile, and gain little.
constexpr unsigned kRoutineWidth = 16;
/// A routine's scratch memory is on the stack, since the kernel that calls it is using the worker's.
constexpr size_t kRoutineScratchBytes = 16 << 10;

}  // namespace

ImageRoutines::ImageRoutines(const Options& options)
    : ImageCalls{runRoutine, codecs::decodeLanes}, blits_(options), routines_(options) {}

const Kernel& ImageRoutines::blit(const stages::BlitState& state) {
  const auto recipe = [&] {
    return
        [state](const Options& options) { return compile(stages::buildBlit(state, kRoutineWidth), "blit", options); };
  };
  return blits_.find({state}, recipe).second->get();
}

const Kernel& ImageRoutines::routine(const RoutineKey& key) {
  uint64_t hash = key.site.hash;
  for (const uint64_t word : std::bit_cast<std::array<uint64_t, 3>>(key.state))
    hash = (hash ^ word) * 0x9E3779B97F4A7C15;
  std::atomic<const Routines::Entry*>& slot = recent_[hash >> (64 - std::countr_zero(recent_.size()))];
  const Routines::Entry* entry = slot.load(std::memory_order_acquire);
  if (entry && std::memcmp(&entry->first.state, &key, sizeof key) == 0) return entry->second->get();

  entry = &routines_.find({key}, [&] {
    return [key](const Options& options) {
      Kernel kernel = compile(stages::buildImageRoutine(key.site.op, key.state, kRoutineWidth), "image", options);
      ir::ensure(kernel.scratchBytes <= kRoutineScratchBytes, "an image routine needs too much scratch memory");
      return kernel;
    };
  });
  slot.store(entry, std::memory_order_release);
  return entry->second->get();
}

void ImageRoutines::runRoutine(ImageCalls* self, const void* site, const void* view, const void* sampler,
                               std::byte* values, uint64_t lanes) {
  auto& routines = *static_cast<ImageRoutines*>(self);
  RoutineKey key{.state = {.view = static_cast<const abi::TexelBufferDescriptor*>(view)->state}};
  std::memcpy(&key.site, site, sizeof key.site);
  if (sampler) key.state.sampler = static_cast<const abi::SamplerDescriptor*>(sampler)->state;
  try {
    alignas(64) std::array<std::byte, kRoutineScratchBytes> scratch;
    const auto address = [](const void* pointer) { return reinterpret_cast<uint64_t>(pointer); };
    routines.routine(key).run(scratch.data(), self, address(view), address(sampler), address(values), lanes);
  } catch (...) {
    const std::lock_guard lock(routines.mutex_);
    routines.failure_ = std::current_exception();
  }
}

void ImageRoutines::rethrowFailure() {
  const std::lock_guard lock(mutex_);
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

}  // namespace lanewise::compiler
