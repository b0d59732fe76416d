#include "runtime/exec/machine.h"

#include <doctest/doctest.h>
#include <sys/resource.h>

#include <thread>

#include "runtime/exec/threads.h"
#include "tests/support/environment.h"
#include "tests/support/temporary_folder.h"

namespace lanewise::exec {
namespace {

class Groups : public test::TemporaryFolder {
 public:
  Machine machine() const { return {root(), root()}; }
  std::optional<uint64_t> quota() const { return machine().groupCpus(); }
};

TEST_CASE_FIXTURE(Groups, "the quota is the tightest of a control group and its ancestors, rounded up") {
  CHECK(quota() == std::nullopt);
  write("self/cgroup", "0::/outer/inner\n");
  write("outer/inner/cpu.max", "max 100000\n");
  CHECK(quota() == std::nullopt);
  write("cpu.max", "800000 100000\n");
  CHECK(quota() == 8U);
  write("outer/cpu.max", "250000 100000\n");
  CHECK(quota() == 3U);
}

TEST_CASE_FIXTURE(Groups, "the quota of a version 1 control group is read from its cpu controller") {
  write("self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/job\n");
  write("cpu/other/cpu.cfs_quota_us", "100000\n");
  write("cpu/other/cpu.cfs_period_us", "100000\n");
  write("cpu/job/cpu.cfs_period_us", "100000\n");
  write("cpu/job/cpu.cfs_quota_us", "-1\n");
  CHECK(quota() == std::nullopt);
  write("cpu/job/cpu.cfs_quota_us", "400000\n");
  CHECK(quota() == 4U);
}

TEST_CASE_FIXTURE(Groups, "the memory limit is the tightest of a control group and its ancestors, in either version") {
  write("self/cgroup", "0::/outer/inner\n");
  write("outer/inner/memory.max", "max\n");
  CHECK(machine().groupMemoryBytes() == std::nullopt);
  write("outer/memory.max", "8589934592\n");
  CHECK(machine().groupMemoryBytes() == uint64_t{8} << 30);
  write("self/cgroup", "4:memory:/job\n");
  write("memory/memory.limit_in_bytes", "9223372036854771712\n");
  write("memory/job/memory.limit_in_bytes", "1048576\n");
  CHECK(machine().groupMemoryBytes() == 1U << 20);
}

TEST_CASE_FIXTURE(Groups, "free memory is the least that the machine and each control group have left") {
  write("meminfo", "MemTotal: 9000 kB\nHugePages: 0\nMemAvailable: 8000 kB\n");
  CHECK(machine().freeMemoryBytes() == 8000 * 1024);
  write("self/cgroup", "0::/outer/inner\n");
  write("outer/inner/memory.max", "500000\n");
  write("outer/inner/memory.current", "100000\n");
  CHECK(machine().freeMemoryBytes() == 400000);
  write("outer/memory.max", "900000\n");
  write("outer/memory.current", "850000\n");
  write("outer/memory.stat", "anon 1\ninactive_file 20000\n");
  CHECK(machine().freeMemoryBytes() == 70000);
}

// qemu ignores that limit.
TEST_CASE_FIXTURE(Groups,
                  "a limit on the address space bounds usable and free memory" * doctest::skip(test::isEmulated())) {
  write("meminfo", "MemAvailable: 8000000 kB\n");
  rlimit before{};
  REQUIRE(getrlimit(RLIMIT_AS, &before) == 0);
  // A sanitizer has mapped far more than the machine has, and has to go on mapping.
  const rlimit vast{uint64_t{1} << 46, before.rlim_max};
  write("self/status", "VmSize:\t" + std::to_string((vast.rlim_cur >> 10) - 3) + " kB\n");
  REQUIRE(setrlimit(RLIMIT_AS, &vast) == 0);
  const uint64_t free = machine().freeMemoryBytes();
  const rlimit small{1 << 20, before.rlim_max};
  usableMemoryBytes();  // The first call reads files.
  setrlimit(RLIMIT_AS, &small);
  const uint64_t usable = usableMemoryBytes();
  setrlimit(RLIMIT_AS, &before);
  CHECK(free == 3 * 1024);
  CHECK(usable == small.rlim_cur);
}

TEST_CASE("a thread that is pinned to one CPU sees all the CPUs of the process, and so do the threads that it starts") {
  const unsigned all = availableCpus();
  const cpu_set_t allowed = processCpus();
  unsigned seen = 0;
  cpu_set_t inherited{};
  std::thread([&] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    if (sched_setaffinity(0, sizeof one, &one) != 0) return;
    seen = availableCpus();
    startThread("test", [&] { sched_getaffinity(0, sizeof inherited, &inherited); }).join();
  }).join();
  CHECK(seen == all);
  CHECK(CPU_EQUAL(&inherited, &allowed));
}

}  // namespace
}  // namespace lanewise::exec
