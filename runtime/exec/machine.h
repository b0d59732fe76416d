// How much of the machine this process may use. In a container, that is less than the machine has.
#pragma once

#include <sched.h>

#include <cstdint>
#include <optional>
#include <string>

namespace lanewise::exec {

/// The CPUs that the process may use. Affinity belongs to a thread, and programs pin some of theirs, so these are the
/// CPUs that any of its threads may use. If that is just one, they are those that it had when it loaded this code.
cpu_set_t processCpus();
/// Their number, or fewer if the control group has a quota.
unsigned availableCpus();
/// Of virtual memory: 4, 16 or 64 KiB.
uint64_t pageBytes();
/// What the resource limits of the process let it map, whether or not it touches that.
uint64_t mappableBytes();
/// The machine's memory, or less if the control group or a resource limit of the process says so.
uint64_t usableMemoryBytes();

/// What the kernel's files say. A limit of the control groups (v1 or v2) is the tightest of those that the process
/// belongs to, and of their ancestors.
struct Machine {
  std::optional<uint64_t> groupCpus() const;  ///< Rounded up.
  std::optional<uint64_t> groupMemoryBytes() const;
  /// What the process could get now without swapping, and within all of its limits.
  uint64_t freeMemoryBytes() const;

  std::string proc = "/proc";
  std::string groups = "/sys/fs/cgroup";
};

}  // namespace lanewise::exec
