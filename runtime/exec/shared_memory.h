// Files, and the memory that other processes can share through one.
#pragma once

#include <cstddef>
#include <span>
#include <utility>

namespace lanewise::exec {

/// Owns a file descriptor.
class File {
 public:
  explicit File(int descriptor = -1) : descriptor_(descriptor) {}
  File(File&& other) noexcept : descriptor_(other.release()) {}
  File& operator=(File&&) = delete;
  ~File();

  /// Another descriptor of the same file, which is closed on exec. Throws std::system_error.
  static File duplicate(int descriptor);

  int get() const { return descriptor_; }
  int release() { return std::exchange(descriptor_, -1); }

 private:
  int descriptor_;
};

/// The constructors throw std::system_error.
class SharedMemory {
 public:
  /// Starts out as zeros.
  explicit SharedMemory(size_t size);
  /// The start of a file that is at least this long.
  SharedMemory(File file, size_t size);
  ~SharedMemory();
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;

  std::span<std::byte> bytes() const { return bytes_; }
  int file() const { return file_.get(); }

 private:
  File file_;
  std::span<std::byte> bytes_;
};

}  // namespace lanewise::exec
