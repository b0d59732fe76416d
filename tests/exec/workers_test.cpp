#include "runtime/exec/workers.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cfenv>
#include <chrono>
#include <ctime>
#include <limits>
#include <random>
#include <set>
#include <stdexcept>

#include "target/cpu.h"

namespace lanewise::exec {
namespace {

/// Runs one job on each worker, by making each wait for all the others.
template <typename Job>
void onEveryWorker(Workers& workers, const Job& job) {
  std::atomic<unsigned> arrived = 0;
  workers.forEach(workers.count(), [&](uint32_t index, Worker& worker) {
    for (++arrived; arrived < workers.count();) std::this_thread::yield();
    job(index, worker);
  });
}

TEST_CASE("every job runs exactly once, batch after batch") {
  for (const unsigned threads : {1U, 2U, 5U}) {
    Workers workers(threads);
    bool allOnce = true;
    for (uint32_t jobs = 0; jobs < 300; ++jobs) {
      std::vector<int> runs(jobs);
      workers.forEach(jobs, [&](uint32_t index, Worker&) { ++runs[index]; });
      allOnce &= runs == std::vector<int>(jobs, 1);
    }
    CHECK(allOnce);
  }
}

TEST_CASE("every job that is dealt out in shares runs exactly once") {
  Workers workers(5);
  bool allOnce = true;
  for (uint32_t jobs = 0; jobs < 300; ++jobs) {
    std::vector<int> runs(jobs);
    workers.await(workers.start({.jobs = jobs, .keepsNearby = true}, [&](uint32_t index, Worker&) { ++runs[index]; }));
    allOnce &= runs == std::vector<int>(jobs, 1);
  }
  CHECK(allOnce);
}

TEST_CASE("once a job of a share has thrown, no worker goes on with its own") {
  Workers workers(2);
  std::atomic<uint32_t> started = 0;
  const auto job = [&](uint32_t, Worker&) {
    if (++started == 2) throw std::runtime_error("stopped");
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  };
  CHECK_THROWS_WITH(workers.await(workers.start({.jobs = 2000, .keepsNearby = true}, job)), "stopped");
  CHECK(started < 1000);
}

TEST_CASE("a batch of few jobs wakes enough sleeping workers to run them together") {
  Workers workers(8);
  for (uint32_t jobs = 2; jobs <= 8; ++jobs) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    std::atomic<uint32_t> arrived = 0;
    std::array<unsigned, 8> indices{};
    workers.forEach(jobs, [&](uint32_t index, Worker& worker) {
      indices[index] = worker.index();
      for (++arrived; arrived < jobs;) std::this_thread::yield();
    });
    CHECK(std::set(indices.begin(), indices.begin() + jobs).size() == jobs);
  }
}

TEST_CASE("a worker takes its own share from the front, and then another's from the back") {
  Shares shares(2, 6);
  std::vector<uint32_t> order;
  while (const auto job = shares.take(1)) order.push_back(*job);
  CHECK(order == std::vector<uint32_t>{3, 4, 5, 2, 1, 0});
}

TEST_CASE("a job may wait for the one before it") {
  Workers workers(4);
  std::atomic<uint32_t> finished = 0;
  workers.forEach(200, [&](uint32_t index, Worker&) {
    while (finished != index) std::this_thread::yield();
    ++finished;
  });
  CHECK(finished == 200);
}

TEST_CASE("tasks that no barrier orders run together") {
  Workers workers(3);
  std::atomic<unsigned> arrived = 0;
  for (unsigned task = 0; task < 3; ++task) {
    workers.start({.jobs = 1, .isLong = true}, [&](uint32_t, Worker&) {
      for (++arrived; arrived < 3;) std::this_thread::yield();
    });
  }
  workers.finish();
  CHECK(arrived == 3);
}

TEST_CASE("in a random graph, each job runs once, and after all the tasks that its own follows") {
  std::mt19937 random(7);
  for (const unsigned threads : {1U, 2U, 6U}) {
    Workers workers(threads);
    constexpr size_t kTasks = 2000;
    std::vector<std::atomic<int>> jobsLeft(kTasks);
    std::vector<Ticket> lastBefore{0};
    std::atomic<unsigned> early = 0;
    for (size_t task = 0; task < kTasks; ++task) {
      const size_t followed = task - std::min<size_t>(task, random() % 5);
      const uint32_t jobs = random() % 9;
      jobsLeft[task] = static_cast<int>(jobs);
      const TaskPlan plan{jobs, lastBefore[followed], random() % 2 == 0, random() % 2 == 0};
      const Ticket ticket = workers.start(plan, [&, task, followed](uint32_t, Worker&) {
        for (size_t before = followed - std::min<size_t>(followed, 8); before < followed; ++before) {
          if (jobsLeft[before] != 0) ++early;
        }
        --jobsLeft[task];
      });
      lastBefore.push_back(workers.lastTask());
      if (random() % 50 != 0) continue;
      workers.await(ticket);
      if (jobsLeft[task] != 0) ++early;
    }
    workers.finish();
    CHECK(early == 0);
    CHECK(std::ranges::all_of(jobsLeft, [](const std::atomic<int>& left) { return left == 0; }));
  }
}

TEST_CASE("a failure drops the tasks that follow, and is thrown once") {
  Workers workers(3);
  std::atomic<bool> mayFail = false;
  std::atomic<unsigned> ran = 0;
  workers.startAfterBarrier(2, [&](uint32_t, Worker&) {
    while (!mayFail) std::this_thread::yield();
    throw std::runtime_error("failed");
  });
  workers.barrier();
  workers.startAfterBarrier(9, [&](uint32_t, Worker&) { ++ran; });
  mayFail = true;
  CHECK_THROWS_WITH(workers.finish(), "failed");
  CHECK(ran == 0);
  workers.forEach(9, [&](uint32_t, Worker&) { ++ran; });
  CHECK(ran == 9);
}

TEST_CASE("jobs that run together have their own index and scratch memory") {
  Workers workers(4);
  std::array<unsigned, 4> indices{};
  std::array<std::byte*, 4> scratch{};
  onEveryWorker(workers, [&](uint32_t job, Worker& worker) {
    indices[job] = worker.index();
    worker.scratch(10);
    scratch[job] = worker.scratch(300'000);
    std::fill_n(scratch[job], 300'000, std::byte{1});
  });
  CHECK(std::set(indices.begin(), indices.end()) == std::set{0U, 1U, 2U, 3U});
  CHECK(std::set(scratch.begin(), scratch.end()).size() == 4);
  for (const std::byte* memory : scratch) CHECK(reinterpret_cast<uintptr_t>(memory) % 64 == 0);
}

TEST_CASE("a single job stays on the calling thread") {
  std::thread::id thread;
  Workers(4).forEach(1, [&](uint32_t, Worker&) { thread = std::this_thread::get_id(); });
  CHECK(thread == std::this_thread::get_id());
}

TEST_CASE("jobs round to nearest and keep denormals, and the caller gets its own mode back") {
  const target::FloatControl original = target::floatControl();
  target::setFloatControl(target::kIeeeFloatControl | target::kFlushToZero);
  std::fesetround(FE_UPWARD);
  const target::FloatControl unusual = target::floatControl();
  Workers workers(3);
  std::array<bool, 3> isIeee{};
  onEveryWorker(workers, [&](uint32_t job, Worker&) {
    const volatile float least = std::numeric_limits<float>::min();
    isIeee[job] = least / 2 > 0 && 1 + least == 1;
  });
  const target::FloatControl after = target::floatControl();
  std::fesetround(FE_TONEAREST);
  target::setFloatControl(original);
  CHECK(isIeee == std::array{true, true, true});
  CHECK(after == unusual);
}

TEST_CASE("an exception on any worker reaches the caller, and the pool goes on working") {
  Workers workers(3);
  for (unsigned thrower = 0; thrower < 3; ++thrower) {
    const auto job = [&](uint32_t, Worker& worker) {
      if (worker.index() == thrower) throw std::runtime_error("failed");
    };
    CHECK_THROWS_WITH(onEveryWorker(workers, job), "failed");
  }
}

TEST_CASE("workers that have nothing to do use no CPU") {
  constexpr std::chrono::milliseconds kWatch{100};
  Workers workers(64);
  onEveryWorker(workers, [](uint32_t, Worker&) {});
  // They spin for a moment first, and on a busy machine that moment may come late.
  bool isQuiet = false;
  for (int attempt = 0; attempt < 20 && !isQuiet; ++attempt) {
    const std::clock_t before = std::clock();
    std::this_thread::sleep_for(kWatch);
    isQuiet = std::chrono::duration<double>(double(std::clock() - before) / CLOCKS_PER_SEC) < kWatch / 50;
  }
  CHECK(isQuiet);
}

}  // namespace
}  // namespace lanewise::exec
