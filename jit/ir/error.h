// The two ways a compilation fails: the input is at fault, or Lanewise is.
#pragma once

#include <source_location>
#include <stdexcept>
#include <string>

namespace lanewise::ir {

/// Input that is malformed, unsupported or past a limit. The message says what, where, and what to do.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A broken invariant of the compiler. It is thrown, since a driver must not abort the application.
struct InternalError : std::logic_error {
  explicit InternalError(const std::string& what, std::source_location where = std::source_location::current())
      : std::logic_error("internal error in " + std::string(where.function_name()) + ": " + what) {}
};

inline void ensure(bool holds, const char* what, std::source_location where = std::source_location::current()) {
  if (!holds) throw InternalError(what, where);
}

}  // namespace lanewise::ir
