// What a shader may ask of the host. A `call` whose function is one of these constants is linked by name.
#pragma once

#include <cstdint>
#include <span>

namespace lanewise::abi {

enum class HostCall : uint8_t {
  ReadClock,     ///< Gives nanoseconds that never decrease.
  PrintText,     ///< Adds a C string to the thread's message.
  PrintInteger,  ///< Adds 64 bits by a printf conversion that takes a `long`.
  PrintReal,     ///< Adds the bits of a double by a printf conversion that takes one.
  EndMessage,    ///< Writes the message to the standard output in one piece, with a newline if it lacks one.
};

struct HostRoutine {
  const char* name;
  uint64_t (*function)(const char* text, uint64_t bits);
};

/// By HostCall. Every call passes both arguments.
std::span<const HostRoutine> hostRoutines();

}  // namespace lanewise::abi
