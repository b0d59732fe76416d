// What a kernel that checks itself, or that may be stopped, needs from whoever runs it.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace lanewise::abi {

inline constexpr size_t kReportedNumbers = 10;

/// A place in a shader, and one kind of fault there.
struct Site {
  std::string_view identity;  ///< Tells it from every other.
  std::string_view heading;   ///< Holds names that the user chose, so it is never a format.
  const char* format;         ///< For printf and the reported numbers.
};

/// A site as a kernel's constant data. `module` tells apart shaders that have the same name.
std::string packSite(uint64_t module, std::string_view heading, std::string_view format);
Site unpackSite(const char* packed);

/// The addresses at which an access of some size may start.
struct AddressRange {
  uint64_t first = 0;
  uint64_t count = 0;
};

/// While it lives, it serves the host calls of kernels on its thread. No exception can pass through a kernel.
class Supervisor {
 public:
  Supervisor();
  virtual ~Supervisor();
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;

  /// Null if there is none.
  static Supervisor* current();

  virtual void report(const Site& site, const std::array<uint32_t, kReportedNumbers>& numbers) noexcept = 0;
  /// The range of a buffer that holds all of the bytes, or an empty one. It lasts until the next call.
  virtual const AddressRange& findBuffer(uint64_t address, uint64_t bytes) noexcept = 0;
  virtual bool mustStop() noexcept = 0;

 private:
  Supervisor* outer_;
};

}  // namespace lanewise::abi
