// How many threads to run, how to start one inside another program, and how to wait.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <thread>

namespace lanewise::exec {

/// The CPUs that this process may use: those of its affinity mask, or fewer if its control group has a quota.
unsigned availableCpus();

/// The tightest quota, rounded up to whole CPUs, of the control groups (v1 or v2) that `membershipFile` names and of
/// their ancestors under `mount`.
std::optional<unsigned> cpuQuota(const std::string& membershipFile, const std::string& mount);

/// The thread blocks asynchronous signals, which belong to the application's own threads.
std::thread startThread(const char* name, std::function<void()> body);

/// Returns the first value seen that is not `old`. Spins for about as long as waking a thread takes, then sleeps until
/// `word` is notified.
uint32_t awaitChange(const std::atomic<uint32_t>& word, uint32_t old);

}  // namespace lanewise::exec
