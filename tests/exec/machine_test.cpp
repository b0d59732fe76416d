#include "runtime/exec/machine.h"

#include <doctest/doctest.h>

#include "tests/support/temporary_folder.h"

namespace lanewise::exec {
namespace {

class Groups : public test::TemporaryFolder {
 public:
  ControlGroups groups() const { return {path("membership"), root()}; }
  std::optional<uint64_t> quota() const { return groups().cpus(); }
};

TEST_CASE_FIXTURE(Groups, "the quota is the tightest of a control group and its ancestors, rounded up") {
  CHECK(quota() == std::nullopt);
  write("membership", "0::/outer/inner\n");
  write("outer/inner/cpu.max", "max 100000\n");
  CHECK(quota() == std::nullopt);
  write("cpu.max", "800000 100000\n");
  CHECK(quota() == 8U);
  write("outer/cpu.max", "250000 100000\n");
  CHECK(quota() == 3U);
}

TEST_CASE_FIXTURE(Groups, "the quota of a version 1 control group is read from its cpu controller") {
  write("membership", "5:cpuset:/other\n4:cpu,cpuacct:/job\n");
  write("cpu/other/cpu.cfs_quota_us", "100000\n");
  write("cpu/other/cpu.cfs_period_us", "100000\n");
  write("cpu/job/cpu.cfs_period_us", "100000\n");
  write("cpu/job/cpu.cfs_quota_us", "-1\n");
  CHECK(quota() == std::nullopt);
  write("cpu/job/cpu.cfs_quota_us", "400000\n");
  CHECK(quota() == 4U);
}

TEST_CASE_FIXTURE(Groups, "the memory limit is the tightest of a control group and its ancestors, in either version") {
  write("membership", "0::/outer/inner\n");
  write("outer/inner/memory.max", "max\n");
  CHECK(groups().memoryBytes() == std::nullopt);
  write("outer/memory.max", "8589934592\n");
  CHECK(groups().memoryBytes() == uint64_t{8} << 30);
  write("membership", "4:memory:/job\n");
  write("memory/memory.limit_in_bytes", "9223372036854771712\n");
  write("memory/job/memory.limit_in_bytes", "1048576\n");
  CHECK(groups().memoryBytes() == 1U << 20);
}

}  // namespace
}  // namespace lanewise::exec
