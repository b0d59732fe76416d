#include "runtime/exec/machine.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <thread>

namespace lanewise::exec {
namespace {

using Limit = std::optional<uint64_t>;

/// A group without a quota says "max" in v2 and -1 in v1.
Limit cpusOfGroup(const std::string& folder) {
  int64_t quota = 0;
  int64_t period = 0;
  if (!(std::ifstream(folder + "/cpu.max") >> quota >> period)) {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return (quota + period - 1) / period;
}

Limit memoryOfGroup(const std::string& folder) {
  for (const char* name : {"/memory.max", "/memory.limit_in_bytes"}) {
    if (uint64_t bytes = 0; std::ifstream(folder + name) >> bytes) return bytes;
  }
  return std::nullopt;
}

Limit tightest(const ControlGroups& groups, const std::string& controller, Limit (*limitOf)(const std::string&)) {
  Limit least;
  std::ifstream lines(groups.membershipFile);
  // Each line is "id:controllers:path". The v2 hierarchy lists no controller.
  for (std::string id, controllers, path;
       std::getline(lines, id, ':') && std::getline(lines, controllers, ':') && std::getline(lines, path);) {
    if (!controllers.empty() && ("," + controllers + ",").find("," + controller + ",") == std::string::npos) continue;
    const std::string root = controllers.empty() ? groups.mount : groups.mount + "/" + controller;
    for (size_t end = path.size(); end != std::string::npos; end = path.rfind('/')) {
      path.resize(end);
      if (const Limit limit = limitOf(root + path)) least = std::min(*limit, least.value_or(*limit));
    }
  }
  return least;
}

}  // namespace

Limit ControlGroups::cpus() const { return tightest(*this, "cpu", cpusOfGroup); }
Limit ControlGroups::memoryBytes() const { return tightest(*this, "memory", memoryOfGroup); }

unsigned availableCpus() {
  cpu_set_t allowed;
  const uint64_t cpus =
      sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : std::thread::hardware_concurrency();
  return std::max<unsigned>(1, std::min(cpus, ControlGroups().cpus().value_or(cpus)));
}

uint64_t memoryBytes() {
  static const uint64_t bytes = std::min(static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE),
                                         ControlGroups().memoryBytes().value_or(UINT64_MAX));
  return bytes;
}

uint64_t freeMemoryBytes() {
  std::ifstream lines("/proc/meminfo");
  uint64_t kibibytes = 0;
  for (std::string name; lines >> name >> kibibytes; lines.ignore(std::numeric_limits<std::streamsize>::max(), '\n')) {
    if (name == "MemAvailable:") return kibibytes << 10;
  }
  return memoryBytes();
}

}  // namespace lanewise::exec
