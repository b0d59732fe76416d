#include "jit/compiler/background.h"

#include <algorithm>
#include <cstdio>
#include <tuple>
#include <utility>

#include "jit/abi/race_detection.h"

namespace lanewise::compiler {
namespace {

void mention(const std::exception& failure) {
  std::fprintf(stderr, "lanewise: a kernel stays slow, because compiling it failed: %s\n", failure.what());
}

}  // namespace

Background::~Background() {
  // The child of a fork has none of the threads, and one of them may have held the lock.
  if (!process_.isCurrent()) {
    std::ignore = state_.release();
    return;
  }
  std::unique_lock lock(state_->mutex);
  state_->jobs.clear();
  lock.unlock();
  for (Thread& thread : state_->threads) {
    if (thread.handle.joinable()) thread.handle.join();
  }
}

void Background::submit(std::function<void()> job, Length length) noexcept try {
  if (!process_.isCurrent()) return job();
  const std::lock_guard lock(state_->mutex);
  state_->jobs.insert(length == Length::Brief ? state_->jobs.begin() : state_->jobs.end(), std::move(job));
  auto free = std::ranges::find(state_->threads, true, &Thread::isDone);
  if (free == state_->threads.end() && state_->threads.size() == mostThreads_) return;
  Thread& thread = free != state_->threads.end() ? *free : state_->threads.emplace_back(Thread{.isDone = true});
  if (thread.handle.joinable()) thread.handle.join();
  thread.handle = startThread_("lanewise-llvm", [&state = *state_, &thread] { serve(state, thread); });
  thread.isDone = false;
} catch (const std::exception& failure) {
  mention(failure);
}

void Background::serve(State& state, Thread& self) {
  const abi::RaceDetection hidden(false);
  std::unique_lock lock(state.mutex);
  while (!state.jobs.empty()) {
    std::function<void()> job = std::move(state.jobs.front());
    state.jobs.pop_front();
    lock.unlock();
    try {
      std::exchange(job, nullptr)();  // What it holds is freed here, outside the lock.
    } catch (const std::exception& failure) {
      mention(failure);
    }
    lock.lock();
  }
  self.isDone = true;
}

}  // namespace lanewise::compiler
