#include "runtime/exec/shared_memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace lanewise::exec {
namespace {

void check(bool succeeded, const char* action) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), action);
}

File makeMemoryFile(size_t size) {
  File file(memfd_create("lanewise", MFD_CLOEXEC));
  check(file.get() >= 0 && ftruncate(file.get(), static_cast<off_t>(size)) == 0, "making shared memory");
  return file;
}

}  // namespace

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

File File::duplicate(int descriptor) {
  File copy(fcntl(descriptor, F_DUPFD_CLOEXEC, 0));
  check(copy.get() >= 0, "duplicating a file descriptor");
  return copy;
}

SharedMemory::SharedMemory(size_t size) : SharedMemory(makeMemoryFile(size), size) {}

SharedMemory::SharedMemory(File file, size_t size) : file_(std::move(file)) {
  struct stat status{};
  check(fstat(file_.get(), &status) == 0, "reading the size of shared memory");
  if (static_cast<size_t>(status.st_size) < size) {
    throw std::system_error(EINVAL, std::generic_category(), "the file is shorter than the memory to be mapped");
  }
  void* mapping = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), 0);
  check(mapping != MAP_FAILED, "mapping shared memory");
  bytes_ = {static_cast<std::byte*>(mapping), size};
}

SharedMemory::~SharedMemory() { munmap(bytes_.data(), bytes_.size()); }

}  // namespace lanewise::exec
