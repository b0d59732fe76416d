// How much of the machine this process may use. In a container, that is less than the machine has.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace lanewise::exec {

/// The CPUs of the affinity mask, or fewer if the control group has a quota.
unsigned availableCpus();
/// The machine's memory, or less if the control group has a limit.
uint64_t memoryBytes();
/// What the kernel could hand out now without swapping.
uint64_t freeMemoryBytes();

/// The control groups (v1 or v2) that `membershipFile` names. Each limit is the tightest of theirs and of their
/// ancestors under `mount`.
struct ControlGroups {
  std::optional<uint64_t> cpus() const;  ///< Rounded up.
  std::optional<uint64_t> memoryBytes() const;

  std::string membershipFile = "/proc/self/cgroup";
  std::string mount = "/sys/fs/cgroup";
};

}  // namespace lanewise::exec
