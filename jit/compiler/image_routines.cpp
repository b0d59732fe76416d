#include "jit/compiler/image_routines.h"

#include <cstring>
#include <utility>

#include "jit/ir/error.h"
#include "jit/stages/blocks/blocks.h"

namespace lanewise::compiler {
namespace {

/// Wider routines take much longer to compile, and gain little.
constexpr unsigned kRoutineWidth = 16;
/// A routine's scratch memory is on the stack, since the kernel that calls it is using the worker's.
constexpr size_t kRoutineScratchBytes = 16 << 10;

template <typename Key>
std::string_view bytesOf(const Key& key) {
  static_assert(std::has_unique_object_representations_v<Key>);
  return {reinterpret_cast<const char*>(&key), sizeof key};
}

}  // namespace

ImageRoutines::ImageRoutines(Options options)
    : ImageCalls{runRoutine, stages::decodeLanes}, options_(std::move(options)) {}

const ImageRoutines::Entry& ImageRoutines::entryOf(std::string_view key, std::string_view name,
                                                   const std::function<ir::Function(unsigned)>& build) {
  std::unique_lock lock(mutex_);
  const auto [found, isNew] = entries_.try_emplace(std::string(key));
  Entry& entry = found->second;
  if (isNew) entry.key = found->first;
  lock.unlock();
  std::call_once(entry.compiled, [&] { entry.kernel = compile(build(kRoutineWidth), name, options_); });
  return entry;
}

const Kernel& ImageRoutines::blit(const stages::BlitState& state) {
  return entryOf(bytesOf(state), "blit", [&](unsigned width) { return stages::buildBlit(state, width); }).kernel;
}

const Kernel& ImageRoutines::routine(const RoutineKey& key) {
  uint64_t hash = key.site.hash;
  for (const uint64_t word : std::bit_cast<std::array<uint64_t, 3>>(key.state))
    hash = (hash ^ word) * 0x9E3779B97F4A7C15;
  std::atomic<const Entry*>& slot = recent_[hash >> (64 - std::countr_zero(recent_.size()))];
  const Entry* entry = slot.load(std::memory_order_acquire);
  if (entry && std::memcmp(entry->key.data(), &key, sizeof key) == 0) return entry->kernel;

  entry = &entryOf(bytesOf(key), "image",
                   [&](unsigned width) { return stages::buildImageRoutine(key.site.op, key.state, width); });
  ir::ensure(entry->kernel.scratchBytes <= kRoutineScratchBytes, "an image routine needs too much scratch memory");
  slot.store(entry, std::memory_order_release);
  return entry->kernel;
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
