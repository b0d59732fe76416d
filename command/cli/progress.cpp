#include "command/cli/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <utility>

namespace lanewise::cli {

using namespace std::chrono_literals;

void Progress::show(std::string_view activity) {
  const Clock::time_point now = Clock::now();
  const bool isTerminal = isatty(STDERR_FILENO) != 0;
  // A log gets a line only after a long silence, which is also when CI services suspect a hang.
  if (isTerminal ? isVisible_ && now - shown_ < 100ms : now - shown_ < 15s) return;
  shown_ = now;
  isVisible_ = isTerminal;
  const auto seconds = (now - start_) / 1s;
  const std::string line = fmt::format("{}:{:02} {:.72}", seconds / 60, seconds % 60, activity);
  isTerminal ? fmt::print(stderr, "\r\033[K{}", line) : fmt::print(stderr, "lanewise: {}\n", line);
}

void Progress::clear() {
  shown_ = Clock::now();
  if (std::exchange(isVisible_, false)) fmt::print(stderr, "\r\033[K");
}

}  // namespace lanewise::cli
