// The threads on which LLVM runs while kernels are in use.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "jit/abi/fork.h"

namespace lanewise::compiler {

/// Jobs start in the order in which they come, but for brief ones. A thread lives only as long as there are jobs for
/// it.
class Background {
 public:
  using StartThread = std::thread (*)(const char* name, std::function<void()> body);

  Background(unsigned mostThreads, StartThread startThread) : mostThreads_(mostThreads), startThread_(startThread) {}
  /// Drops the jobs that have not started, and waits for the others.
  ~Background();
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;

  enum class Length : uint8_t { Long, Brief };
  /// A job only makes something faster. So one that fails, or finds no thread, costs nothing but a message.
  void submit(std::function<void()> job, Length length = Length::Long) noexcept;

 private:
  struct Thread {
    std::thread handle;
    bool isDone = false;
  };
  struct State {
    std::mutex mutex;
    std::deque<std::function<void()>> jobs;
    std::deque<Thread> threads;
  };
  static void serve(State& state, Thread& self);

  const unsigned mostThreads_;
  const StartThread startThread_;
  const abi::Process process_;
  std::unique_ptr<State> state_ = std::make_unique<State>();
};

}  // namespace lanewise::compiler
