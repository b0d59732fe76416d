// What a shader may ask of the host. A `call` whose function is one of these constants is linked by name.
#pragma once

#include <cstdint>
#include <span>

#include "jit/abi/supervisor.h"

namespace lanewise::abi {

enum class HostCall : uint8_t {
  ReadClock,     ///< Gives nanoseconds that never decrease.
  PrintText,     ///< Adds a C string to the thread's message.
  PrintInteger,  ///< Adds 64 bits by a printf conversion that takes a `long`.
  PrintReal,     ///< Adds the bits of a double by a printf conversion that takes one.
  EndMessage,    ///< Writes the message to the standard output in one piece, with a newline if it lacks one.
  // These go to the thread's Supervisor.
  Report,      ///< Takes a packed Site, and then the numbers, two in each argument.
  FindBuffer,  ///< Takes an address and a size, and gives a pointer to an AddressRange.
  MustStop,    ///< Gives 1 if the kernel is to return at once.
};

/// The imm of a `call` to any other function, if it is as seldom reached as these.
inline constexpr uint64_t kRareCall = 1;
/// The imm of one that may take as long as a great many iterations of a loop.
inline constexpr uint64_t kSlowCall = 2;

struct HostRoutine {
  const char* name;
  const void* function;  ///< It takes integers and pointers, and gives one.
};

/// By HostCall.
std::span<const HostRoutine> hostRoutines();

}  // namespace lanewise::abi
