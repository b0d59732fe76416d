// The host's side of checking mode and of the timeout.
#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <set>
#include <stdexcept>
#include <string>

#include "jit/compiler/address_space.h"

namespace lanewise::compiler {

/// A kernel was stopped. What it wrote is incomplete.
struct ShaderTimeout : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Several threads may use it at once.
class Monitor {
 public:
  struct Settings {
    bool checks = false;
    double timeout = 0;  ///< In seconds, for one call of a kernel. 0 is none.
    /// Receives each fault's message, on any thread.
    std::function<void(const std::string&)> report;
    /// Without it, every device address passes.
    std::shared_ptr<AddressSpace> addresses;
  };

  explicit Monitor(Settings given) : settings(std::move(given)) {}

  /// Reports `describe()`, unless a fault of this identity has been reported before.
  void reportOnce(std::string_view identity, const std::function<std::string()>& describe);

  /// Throws ShaderTimeout if there is a timeout and it has passed since `start`. `awaited` names what has not ended.
  void checkTime(std::chrono::steady_clock::time_point start, std::string_view shader,
                 std::string_view awaited = "it") const;

  /// Calls a kernel of the described shader. Throws ShaderTimeout.
  void supervise(const std::string& shader, const std::function<void()>& call);

  const Settings settings;

 private:
  std::mutex mutex_;
  std::set<std::string, std::less<>> reported_;
};

}  // namespace lanewise::compiler
