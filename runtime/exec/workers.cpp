#include "runtime/exec/workers.h"

#include <utility>

#include "jit/abi/float_mode.h"
#include "runtime/exec/threads.h"

namespace lanewise::exec {

Workers::Workers(unsigned count) : shares_(std::max(count, 1U)) {
  workers_.emplace_back(0);
  for (unsigned index = 1; index < count; ++index) workers_.emplace_back(index);
  helpers_.reserve(workers_.size());
  try {
    for (unsigned index = 1; index < count; ++index) {
      helpers_.push_back(startThread("lanewise-worker", [this, index] { help(workers_[index]); }));
    }
  } catch (...) {
    stop();
    throw;
  }
}

Workers::~Workers() { stop(); }

void Workers::stop() {
  stopping_ = true;
  ++batchNumber_;
  batchNumber_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

void Workers::run(const Batch& batch) {
  const abi::FloatMode floatMode;
  if (batch.jobs <= 1 || helpers_.empty()) {
    for (uint32_t index = 0; index < batch.jobs; ++index) batch.call(batch.closure, index, workers_[0]);
    return;
  }
  batch_ = batch;
  nextJob_.store(0, std::memory_order_relaxed);
  door_ = kDoorOpen;
  ++batchNumber_;
  if (batch.jobs >= count()) {
    batchNumber_.notify_all();
  } else {
    for (uint32_t woken = 1; woken < batch.jobs; ++woken) batchNumber_.notify_one();
  }

  claimJobs(workers_[0]);
  for (uint32_t inside = door_ &= ~kDoorOpen; inside != 0;) inside = awaitChange(door_, inside);
  if (failed_) {
    failed_ = false;
    std::rethrow_exception(std::exchange(failure_, nullptr));
  }
}

void Workers::claimJobs(Worker& worker) {
  const Batch batch = batch_;
  try {
    for (uint64_t index = nextJob_++; index < batch.jobs; index = nextJob_++) {
      batch.call(batch.closure, static_cast<uint32_t>(index), worker);
    }
  } catch (...) {
    nextJob_ = batch.jobs;
    if (!failed_.exchange(true)) failure_ = std::current_exception();
  }
}

bool Workers::enter() {
  for (uint32_t door = door_; (door & kDoorOpen) != 0;) {
    if (door_.compare_exchange_weak(door, door + 1)) return true;
  }
  return false;
}

void Workers::help(Worker& worker) {
  const abi::FloatMode floatMode;
  for (uint32_t seen = awaitChange(batchNumber_, 0); !stopping_; seen = awaitChange(batchNumber_, seen)) {
    if (!enter()) continue;
    claimJobs(worker);
    if (--door_ == 0) door_.notify_one();
  }
}

}  // namespace lanewise::exec
