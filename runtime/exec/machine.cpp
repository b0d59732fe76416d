#include "runtime/exec/machine.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>

#include "jit/abi/folder.h"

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

Limit numberIn(const std::string& file) {
  uint64_t number = 0;
  return std::ifstream(file) >> number ? Limit(number) : std::nullopt;
}

/// From a file whose lines start with a name and a number.
Limit numberIn(const std::string& file, std::string_view wanted) {
  std::ifstream lines(file);
  for (std::string name; lines >> name; lines.ignore(std::numeric_limits<std::streamsize>::max(), '\n')) {
    if (uint64_t number = 0; name == wanted && lines >> number) return number;
  }
  return std::nullopt;
}

uint64_t remainderOf(uint64_t limit, uint64_t used) { return limit - std::min(limit, used); }

struct MemoryFiles {
  const char* limit;
  const char* usage;
  const char* reclaimable;  ///< A line of memory.stat: cached files, which count as used but give way.
};
constexpr MemoryFiles kMemoryFiles[] = {{"/memory.max", "/memory.current", "inactive_file"},
                                        {"/memory.limit_in_bytes", "/memory.usage_in_bytes", "total_inactive_file"}};

Limit memoryOfGroup(const std::string& folder) {
  for (const MemoryFiles& files : kMemoryFiles) {
    if (const Limit limit = numberIn(folder + files.limit)) return limit;
  }
  return std::nullopt;
}

Limit freeMemoryOfGroup(const std::string& folder) {
  for (const MemoryFiles& files : kMemoryFiles) {
    const Limit limit = numberIn(folder + files.limit);
    if (!limit) continue;
    const uint64_t reclaimable = numberIn(folder + "/memory.stat", files.reclaimable).value_or(0);
    return remainderOf(*limit, remainderOf(numberIn(folder + files.usage).value_or(0), reclaimable));
  }
  return std::nullopt;
}

/// A limit on the mappings of the process, and the line of its status that says what counts against it, in KiB.
struct MappingLimit {
  decltype(RLIMIT_AS) resource;
  const char* usage;

  uint64_t bytes() const {
    rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(resource, &limit);
    return limit.rlim_cur;
  }
};
constexpr MappingLimit kMappingLimits[] = {{RLIMIT_AS, "VmSize:"}, {RLIMIT_DATA, "VmData:"}};

/// Thread 0 is the caller. One that has ended has no CPUs.
cpu_set_t cpusOf(pid_t thread) {
  cpu_set_t cpus{};
  sched_getaffinity(thread, sizeof cpus, &cpus);
  return cpus;
}

const cpu_set_t kCpusAtLoad = cpusOf(0);
/// A child that was forked may have been given CPUs of its own.
const pid_t kProcessAtLoad = getpid();

Limit tightest(const Machine& machine, const std::string& controller, Limit (*limitOf)(const std::string&)) {
  Limit least;
  std::ifstream lines(machine.proc + "/self/cgroup");
  // Each line is "id:controllers:path". The v2 hierarchy lists no controller.
  for (std::string id, controllers, path;
       std::getline(lines, id, ':') && std::getline(lines, controllers, ':') && std::getline(lines, path);) {
    if (!controllers.empty() && ("," + controllers + ",").find("," + controller + ",") == std::string::npos) continue;
    const std::string root = controllers.empty() ? machine.groups : machine.groups + "/" + controller;
    for (size_t end = path.size(); end != std::string::npos; end = path.rfind('/')) {
      path.resize(end);
      if (const Limit limit = limitOf(root + path)) least = std::min(*limit, least.value_or(*limit));
    }
  }
  return least;
}

}  // namespace

Limit Machine::groupCpus() const { return tightest(*this, "cpu", cpusOfGroup); }
Limit Machine::groupMemoryBytes() const { return tightest(*this, "memory", memoryOfGroup); }

uint64_t Machine::freeMemoryBytes() const {
  const Limit kibibytes = numberIn(proc + "/meminfo", "MemAvailable:");
  uint64_t bytes = kibibytes ? *kibibytes << 10 : usableMemoryBytes();
  bytes = std::min(bytes, tightest(*this, "memory", freeMemoryOfGroup).value_or(bytes));
  for (const MappingLimit& limit : kMappingLimits) {
    bytes = std::min(bytes, remainderOf(limit.bytes(), numberIn(proc + "/self/status", limit.usage).value_or(0) << 10));
  }
  return bytes;
}

cpu_set_t processCpus() {
  cpu_set_t all = cpusOf(0);
  for (const std::string& thread : abi::namesIn("/proc/self/task")) {
    const cpu_set_t own = cpusOf(std::stoi(thread));
    CPU_OR(&all, &all, &own);
  }
  if (CPU_COUNT(&all) == 1 && getpid() == kProcessAtLoad) CPU_OR(&all, &all, &kCpusAtLoad);
  return all;
}

unsigned availableCpus() {
  const cpu_set_t allowed = processCpus();
  // The kernel gives no mask on a machine with more CPUs than the set holds.
  const uint64_t cpus = CPU_COUNT(&allowed) != 0 ? CPU_COUNT(&allowed) : CPU_SETSIZE;
  return std::min(cpus, Machine().groupCpus().value_or(cpus));
}

uint64_t pageBytes() {
  static const auto kBytes = static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
  return kBytes;
}

uint64_t mappableBytes() {
  uint64_t bytes = UINT64_MAX;
  for (const MappingLimit& limit : kMappingLimits) bytes = std::min(bytes, limit.bytes());
  return bytes;
}

uint64_t usableMemoryBytes() {
  static const uint64_t kOfMachine = std::min(static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * pageBytes(),
                                              Machine().groupMemoryBytes().value_or(UINT64_MAX));
  return std::min(kOfMachine, mappableBytes());
}

}  // namespace lanewise::exec
