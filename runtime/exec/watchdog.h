// Without a timeout a shader may run for ever, and a job that hangs says nothing. This says which shader it is.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

namespace lanewise::exec {

/// Prints the notice of a shader that has run for a minute on standard error, once in a process.
void noticeLongShader(const std::string& description);

/// A thread that looks at the running shaders now and then. It costs them nothing.
class Watchdog {
 public:
  using Notice = std::function<void(const std::string& description)>;

  /// Calls `notice` once for each call of a kernel that lasts longer than `limit`.
  explicit Watchdog(std::chrono::milliseconds limit = std::chrono::minutes(1), Notice notice = noticeLongShader);
  ~Watchdog();
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;

 private:
  void watch(std::chrono::milliseconds limit, const Notice& notice);

  std::mutex mutex_;
  std::condition_variable stopped_;
  bool isStopped_ = false;
  std::thread thread_;
};

}  // namespace lanewise::exec
