#include "runtime/exec/queue.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "runtime/exec/threads.h"

namespace lanewise::exec {
namespace {

/// A century, which can still be added to the clock.
constexpr uint64_t kLongestWait = uint64_t{1} << 61;

}  // namespace

Queue::Queue(std::function<void()> onFailure)
    : onFailure_(std::move(onFailure)), thread_(startThread("lanewise-queue", [this] { serve(); })) {}

Queue::~Queue() {
  signal([this] { lost_ = true; });
  startable_.notify_one();
  thread_.join();
}

Queue::Ticket Queue::submit(Task task) {
  std::unique_lock lock(mutex_);
  tasks_.push_back(std::move(task));
  const Ticket ticket = ++submitted_;
  lock.unlock();
  startable_.notify_one();
  return ticket;
}

void Queue::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    startable_.wait(lock, [this] { return lost_ || canStart(); });
    if (lost_) return;
    runNext(lock);
  }
}

void Queue::runNext(std::unique_lock<std::mutex>& lock) {
  Task task = std::move(tasks_.front());
  tasks_.pop_front();
  running_ = true;
  lock.unlock();
  bool failed = false;
  try {
    std::exchange(task, nullptr)();  // What it holds is freed here: outside the lock, and before it counts as finished.
  } catch (...) {
    failed = true;
    onFailure_();
  }
  lock.lock();
  running_ = false;
  lost_ |= failed;
  ++finished_;
  changed_.notify_all();
}

Queue::Wait Queue::finish(Ticket ticket) {
  std::unique_lock lock(mutex_);
  while (!lost_ && finished_ < ticket) {
    if (canStart()) {
      runNext(lock);
    } else {
      changed_.wait(lock);
    }
  }
  if (canStart()) startable_.notify_one();
  return lost_ ? Wait::Lost : Wait::Done;
}

Queue::Wait Queue::finishAll() {
  std::unique_lock lock(mutex_);
  const Ticket last = submitted_;
  lock.unlock();
  return finish(last);
}

void Queue::signal(const std::function<void()>& change) {
  const std::lock_guard lock(mutex_);
  change();
  changed_.notify_all();
}

Queue::Wait Queue::waitUntil(const std::function<bool()>& ready, uint64_t nanoseconds) {
  std::unique_lock lock(mutex_);
  const auto over = [&] { return lost_ || ready(); };
  const std::chrono::nanoseconds limit(std::min(nanoseconds, kLongestWait));
  if (!(nanoseconds == 0 ? over() : changed_.wait_for(lock, limit, over))) return Wait::TimedOut;
  return lost_ ? Wait::Lost : Wait::Done;
}

}  // namespace lanewise::exec
