#include "runtime/raster/geometry/overflow.h"

namespace lanewise::raster {

void Overflow::endChunk(uint64_t chunk) {
  const std::lock_guard lock(mutex_);
  running_.erase(chunk);
  changed_.notify_all();
}

void Overflow::fail(const std::exception_ptr& failure) {
  const std::lock_guard lock(mutex_);
  if (!failure_) failure_ = failure;
  changed_.notify_all();
}

void Overflow::pause() {
  const std::lock_guard lock(mutex_);
  ++paused_;
  changed_.notify_all();
}

void Overflow::resume() {
  const std::lock_guard lock(mutex_);
  --paused_;
}

/// The first turn waits for the meshlets that others have begun. The arena stays tight, so they begin no more.
bool Overflow::awaitTurn(uint64_t chunk) {
  std::unique_lock lock(mutex_);
  ++paused_;
  if (spare_ == 0) changed_.notify_all();
  changed_.wait(
      lock, [&] { return failure_ || (*running_.begin() == chunk && (spare_ != 0 || paused_ == running_.size())); });
  if (failure_) std::rethrow_exception(failure_);
  --paused_;
  if (spare_ == 0) spare_ = arena_.used();
  return arena_.used() >= spare_ + Arena::kSpareBytes;
}

void Overflow::drain(uint64_t chunk, Stipple stipple, uint32_t keptEnd, exec::Worker& worker) {
  draw_(chunk, std::move(stipple), worker);
  arena_.rewind(std::max<size_t>(spare_, keptEnd));
}

}  // namespace lanewise::raster
