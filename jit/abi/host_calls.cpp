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

uint64_t printText(const char* text, uint64_t) { return append("%s", text); }
uint64_t printInteger(const char* conversion, uint64_t bits) { return append(conversion, bits); }
uint64_t printReal(const char* conversion, uint64_t bits) { return append(conversion, std::bit_cast<double>(bits)); }

uint64_t report(const char* site, uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e) {
  using Numbers = std::array<uint32_t, kReportedNumbers>;
  Supervisor::current()->report(unpackSite(site), std::bit_cast<Numbers>(std::array{a, b, c, d, e}));
  return 0;
}

const AddressRange* findBuffer(uint64_t address, uint64_t bytes) {
  return &Supervisor::current()->findBuffer(address, bytes);
}

uint64_t mustStop() { return Supervisor::current()->mustStop() ? 1 : 0; }

template <typename Function>
HostRoutine routine(const char* name, Function* function) {
  return {name, reinterpret_cast<const void*>(function)};
}

}  // namespace

std::span<const HostRoutine> hostRoutines() {
  static const HostRoutine kRoutines[] = {
      routine("lanewise_read_clock", readClock),       routine("lanewise_print_text", printText),
      routine("lanewise_print_integer", printInteger), routine("lanewise_print_real", printReal),
      routine("lanewise_end_message", endMessage),     routine("lanewise_report", report),
      routine("lanewise_find_buffer", findBuffer),     routine("lanewise_must_stop", mustStop),
  };
  return kRoutines;
}

}  // namespace lanewise::abi
