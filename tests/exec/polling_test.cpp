#include "runtime/exec/polling.h"

#include <doctest/doctest.h>

#include <array>
#include <future>

#include "runtime/exec/queue.h"

namespace lanewise::exec {
namespace {

using namespace std::chrono_literals;

struct Poller {
  /// The longest rest of a thread that looks at each of `count` fences in every round.
  std::chrono::microseconds look(int rounds, size_t count, std::chrono::nanoseconds gap) {
    std::chrono::microseconds longest{};
    for (int round = 0; round < rounds; ++round) {
      now += gap;
      for (size_t i = 0; i < count; ++i) {
        const std::chrono::microseconds rest = polling.restAfter(&fences[i], now);
        if (rest != 0us) polling.noteRested(now += rest);
        longest = std::max(longest, rest);
      }
    }
    return longest;
  }

  Polling polling;
  Polling::Clock::time_point now;
  std::array<int, 1000> fences{};
};

TEST_CASE_FIXTURE(Poller, "a thread that spins on one fence or a few rests, for a few milliseconds at most") {
  CHECK(look(4, 1, 20us) == 0us);
  CHECK(look(1000, 1, 20us) == 3200us);
  CHECK(look(1, 1, 16ms) == 0us);
  CHECK(look(1000, 3, 20us) == 3200us);
}

TEST_CASE_FIXTURE(Poller, "a thread that looks at many fences once a frame never rests") {
  CHECK(look(100, fences.size(), 1ms) == 0us);
}

TEST_CASE_FIXTURE(Poller, "a thread that looks at one fence for each of its resources loses a bounded time") {
  CHECK(look(1000, 1, 100ns) == 0us);
  const Polling::Clock::time_point start = now;
  look(100'000, 1, 100ns);
  CHECK(now - start <= 65 * 10ms);
}

TEST_CASE_FIXTURE(Poller, "a thread that records commands between its looks never rests") {
  for (int draw = 0; draw < 100; ++draw) {
    CHECK(look(2, 1, 20us) == 0us);
    polling.noteWork();
  }
}

TEST_CASE("polling returns while a task runs, however often it is done, and then sees what the task signals") {
  std::promise<void> release;
  const std::future<void> released = release.get_future();
  bool done = false;
  Queue queue([] {});
  queue.submit([&] {
    released.wait();
    queue.signal([&] { done = true; });
  });
  const auto poll = [&] { return queue.poll(&done, [&] { return done; }); };
  const auto end = Polling::Clock::now() + 2ms;
  do REQUIRE(poll() == Queue::Wait::TimedOut);
  while (Polling::Clock::now() < end);
  release.set_value();
  while (poll() == Queue::Wait::TimedOut) continue;
  CHECK(poll() == Queue::Wait::Done);
}

}  // namespace
}  // namespace lanewise::exec
