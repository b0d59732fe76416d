// Tells on standard error what a long run is doing: on a terminal in one line that changes, elsewhere now and then.
#pragma once

#include <chrono>
#include <string_view>

namespace lanewise::cli {

class Progress {
 public:
  void show(std::string_view activity);
  // Before anything else is printed.
  void clear();

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_ = Clock::now(), shown_ = start_;
  bool isVisible_ = false;
};

}  // namespace lanewise::cli
