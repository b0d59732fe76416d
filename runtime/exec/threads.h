// How to start a thread inside another program, and how to wait.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <thread>

namespace lanewise::exec {

/// The thread blocks asynchronous signals, which belong to the application's own threads.
std::thread startThread(const char* name, std::function<void()> body);

/// Returns the first value seen that is not `old`. Spins for about as long as waking a thread takes, then sleeps until
/// `word` is notified.
uint32_t awaitChange(const std::atomic<uint32_t>& word, uint32_t old);

}  // namespace lanewise::exec
