#include "runtime/exec/dispatch.h"

#include <doctest/doctest.h>

#include <cstring>
#include <map>
#include <mutex>

#include "runtime/exec/job_ranges.h"

namespace lanewise::exec {
namespace {

using Group = std::array<uint64_t, 3>;

struct Log {
  std::mutex mutex;
  std::map<Group, int> runs;
  uint64_t shortestCall = UINT64_MAX;
};

/// Stands in for a kernel. Its push constants hold the address of a Log.
void logGroups(std::byte*, const void* arguments, uint64_t firstX, uint64_t endX, uint64_t y, uint64_t z, std::byte*) {
  void* address = nullptr;
  std::memcpy(static_cast<void*>(&address),
              &static_cast<const abi::DispatchArguments*>(arguments)->bindings->pushConstants, sizeof address);
  Log& log = *static_cast<Log*>(address);
  const std::lock_guard lock(log.mutex);
  log.shortestCall = std::min(log.shortestCall, endX - firstX);
  for (uint64_t x = firstX; x < endX; ++x) ++log.runs[{x, y, z}];
}

abi::Bindings bindingsOf(Log& log) {
  const void* address = &log;
  abi::Bindings bindings;
  std::memcpy(&bindings.pushConstants, static_cast<const void*>(&address), sizeof address);
  return bindings;
}

void dispatch(Workers& workers, const compiler::Kernel& kernel, const abi::Bindings& bindings, const Grid& grid) {
  Dispatcher(workers).start(kernel, bindings, grid);
  workers.finish();
}

std::map<Group, int> eachOnce(const Grid& grid) {
  std::map<Group, int> runs;
  const auto [width, height, depth] = grid.count;
  for (uint64_t i = 0; i < uint64_t{width} * height * depth; ++i) {
    runs[{grid.base[0] + i % width, grid.base[1] + i / width % height, grid.base[2] + i / width / height}] = 1;
  }
  return runs;
}

TEST_CASE("each workgroup of a grid runs once, however the work is divided") {
  const Grid grids[] = {{{0, 4, 4}}, {{1, 1, 1}}, {{2, 1, 1}}, {{1009, 1, 1}}, {{1, 37, 5}}, {{13, 7, 3}, {5, 6, 7}}};
  for (const unsigned threads : {1U, 3U}) {
    Workers workers(threads);
    for (const uint32_t cost : {1U, 1000U, 10'000'000U}) {
      for (const Grid& grid : grids) {
        Log log;
        dispatch(workers, {.entry = logGroups, .width = 32, .cost = cost, .invocations = 64}, bindingsOf(log), grid);
        CHECK(log.runs == eachOnce(grid));
      }
    }
  }
}

TEST_CASE("jobs halve in length from stage to stage, and the last one ends with the range") {
  const JobRanges ranges(31, 2, 2);
  std::vector<uint64_t> starts;
  for (uint32_t job = 0; job <= ranges.count(); ++job) starts.push_back(ranges.startOf(job));
  CHECK(starts == std::vector<uint64_t>{0, 8, 16, 20, 24, 26, 28, 30, 31});
}

TEST_CASE("workgroups that can share a batch are never parted") {
  Workers workers(5);
  for (const uint32_t cost : {1U, 10'000'000U}) {
    Log log;
    const Grid grid{{96, 1, 1}};
    dispatch(workers, {.entry = logGroups, .width = 32, .cost = cost, .invocations = 1, .groupsPerBatch = 32},
             bindingsOf(log), grid);
    CHECK(log.runs == eachOnce(grid));
    CHECK(log.shortestCall >= 32);
  }
}

}  // namespace
}  // namespace lanewise::exec
