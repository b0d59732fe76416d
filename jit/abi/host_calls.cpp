#include "jit/abi/host_calls.h"

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cstdio>

namespace lanewise::abi {
namespace {

/// It has a fixed size because no exception can pass through a kernel. A longer message is cut.
struct Message {
  std::array<char, 4096> text;
  size_t size;
};
thread_local Message message;

template <typename Argument>
uint64_t append(const char* conversion, Argument argument) {
  const size_t room = message.text.size() - message.size;
  message.size += std::min<size_t>(std::snprintf(&message.text[message.size], room, conversion, argument), room - 1);
  return 0;
}

uint64_t endMessage(const char*, uint64_t) {
  if (message.size == 0 || message.text[message.size - 1] != '\n') message.text[message.size++] = '\n';
  std::fwrite(message.text.data(), 1, message.size, stdout);
  std::fflush(stdout);
  message.size = 0;
  return 0;
}

uint64_t readClock(const char*, uint64_t) {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

std::span<const HostRoutine> hostRoutines() {
  static constexpr HostRoutine kRoutines[] = {
      {"lanewise_read_clock", readClock},
      {"lanewise_print_text", [](const char* text, uint64_t) { return append("%s", text); }},
      {"lanewise_print_integer", [](const char* conversion, uint64_t bits) { return append(conversion, bits); }},
      {"lanewise_print_real",
       [](const char* conversion, uint64_t bits) { return append(conversion, std::bit_cast<double>(bits)); }},
      {"lanewise_end_message", endMessage},
  };
  return kRoutines;
}

}  // namespace lanewise::abi
