#include "runtime/exec/queue.h"

#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <system_error>
#include <utility>

#include "jit/abi/race_detection.h"
#include "jit/compiler/stack_room.h"
#include "runtime/exec/polling.h"
#include "runtime/exec/threads.h"

namespace lanewise::exec {
namespace {

/// A century, which can still be added to the clock.
constexpr uint64_t kLongestWait = uint64_t{1} << 61;

File makeEvent() {
  File event(eventfd(0, EFD_CLOEXEC));
  if (event.get() < 0) throw std::system_error(errno, std::generic_category(), "making an eventfd for a queue");
  return event;
}

}  // namespace

/// Publishes what a task waits for. It begins and ends under the lock, and does nothing outside a task.
class Queue::Blocked {
 public:
  Blocked(Queue& queue, const std::function<bool()>& ready)
      : queue_(queue), isInTask_(queue.runner_ == std::this_thread::get_id()) {
    if (!isInTask_) return;
    queue_.awaited_ = &ready;
    queue_.changed_.notify_all();
  }
  ~Blocked() {
    if (isInTask_) queue_.awaited_ = nullptr;
  }
  Blocked(const Blocked&) = delete;
  Blocked& operator=(const Blocked&) = delete;

 private:
  Queue& queue_;
  bool isInTask_;
};

Queue::Queue(std::function<void()> onFailure)
    : onFailure_(std::move(onFailure)),
      lostEvent_(makeEvent()),
      thread_(startThread("lanewise-queue", [this] { serve(); })) {}

Queue::~Queue() {
  signal([this] { lose(); });
  thread_.join();
}

void Queue::lose() {
  lost_ = true;
  startable_.notify_one();
  eventfd_write(lostEvent_.get(), 1);
}

Queue::Ticket Queue::submit(Task task) {
  std::list<Task> tasks;
  tasks.push_back(std::move(task));
  Ticket ticket = 0;
  submit(std::move(tasks), [&ticket](Ticket first) { ticket = first; });
  return ticket;
}

void Queue::submit(std::list<Task> tasks, const std::function<void(Ticket)>& commit) {
  Polling::ofThisThread().noteWork();
  std::unique_lock lock(mutex_);
  commit(submitted_ + 1);
  submitted_ += tasks.size();
  tasks_.splice(tasks_.end(), tasks);
  lock.unlock();
  startable_.notify_one();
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
  const abi::RaceDetection hidden(false);
  Task task = std::move(tasks_.front());
  tasks_.pop_front();
  runner_ = std::this_thread::get_id();
  lock.unlock();
  bool failed = false;
  try {
    // What it holds is freed here: outside the lock, and before it counts as finished.
    compiler::withStackRoom(std::exchange(task, nullptr));
  } catch (...) {
    failed = true;
    onFailure_();
  }
  lock.lock();
  runner_ = {};
  if (failed) lose();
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

Queue::Wait Queue::finishUnlessBlocked() {
  std::unique_lock lock(mutex_);
  const Ticket last = submitted_;
  changed_.wait(lock, [&] { return lost_ || finished_ >= last || (awaited_ != nullptr && !(*awaited_)()); });
  return lost_ ? Wait::Lost : Wait::Done;
}

void Queue::signal(const std::function<void()>& change) {
  const std::lock_guard lock(mutex_);
  change();
  changed_.notify_all();
}

Queue::Wait Queue::waitUntil(const std::function<bool()>& ready, uint64_t nanoseconds) {
  std::unique_lock lock(mutex_);
  const auto over = [&] { return lost_ || ready(); };
  if (!over()) {
    if (nanoseconds == 0) return Wait::TimedOut;
    const Blocked blocked(*this, ready);
    const std::chrono::nanoseconds limit(std::min(nanoseconds, kLongestWait));
    if (!changed_.wait_for(lock, limit, over)) return Wait::TimedOut;
  }
  return lost_ ? Wait::Lost : Wait::Done;
}

Queue::Wait Queue::poll(const void* subject, const std::function<bool()>& ready) {
  std::unique_lock lock(mutex_);
  if (lost_) return Wait::Lost;
  if (ready()) return Wait::Done;
  const bool needsCores = finished_ < submitted_ && awaited_ == nullptr && runner_ != std::this_thread::get_id();
  if (!needsCores) return Wait::TimedOut;
  Polling& polling = Polling::ofThisThread();
  const std::chrono::microseconds rest = polling.restAfter(subject, Polling::Clock::now());
  if (rest.count() == 0) return Wait::TimedOut;
  changed_.wait_for(lock, rest);
  polling.noteRested(Polling::Clock::now());
  if (lost_) return Wait::Lost;
  return ready() ? Wait::Done : Wait::TimedOut;
}

Queue::Wait Queue::waitUntilReadable(int file) {
  const auto wakesWithin = [this, file](int milliseconds) {
    pollfd watched[] = {{file, POLLIN, 0}, {lostEvent_.get(), POLLIN, 0}};
    return ::poll(watched, std::size(watched), milliseconds) > 0;
  };
  const std::function<bool()> ready = [&] { return wakesWithin(0); };
  std::unique_lock lock(mutex_);
  const Blocked blocked(*this, ready);
  lock.unlock();
  while (!wakesWithin(-1)) continue;  // A signal has interrupted it.
  lock.lock();
  return lost_ ? Wait::Lost : Wait::Done;
}

}  // namespace lanewise::exec
