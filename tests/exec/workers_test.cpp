#include "runtime/exec/workers.h"

#include <doctest/doctest.h>
#include <xmmintrin.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <ctime>
#include <set>
#include <stdexcept>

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
    workers.forEachNearby(jobs, [&](uint32_t index, Worker&) { ++runs[index]; });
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
  CHECK_THROWS_WITH(workers.forEachNearby(2000, job), "stopped");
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
  Shares shares(2);
  shares.deal(6);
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
  const unsigned original = _mm_getcsr();
  const unsigned unusual = _MM_MASK_MASK | _MM_ROUND_UP | _MM_FLUSH_ZERO_ON;
  _mm_setcsr(unusual);
  Workers workers(3);
  std::array<unsigned, 3> seen{};
  onEveryWorker(workers, [&](uint32_t job, Worker&) { seen[job] = _mm_getcsr() & ~_MM_EXCEPT_MASK; });
  const unsigned after = _mm_getcsr();
  _mm_setcsr(original);
  CHECK(seen == std::array<unsigned, 3>{_MM_MASK_MASK, _MM_MASK_MASK, _MM_MASK_MASK});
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
