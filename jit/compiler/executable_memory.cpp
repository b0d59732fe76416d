#include "jit/compiler/executable_memory.h"

#include <sys/mman.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <new>

namespace lanewise::compiler {

bool mayRunMachineCode() {
  static std::atomic<bool> isForbidden = false;
  if (isForbidden) return false;
  // These are the linker's own steps.
  void* page = mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) throw std::bad_alloc();
  const bool isRefused = mprotect(page, 1, PROT_READ | PROT_EXEC) != 0 && errno != ENOMEM;
  munmap(page, 1);
  if (isRefused && !isForbidden.exchange(true)) {
    std::fputs(
        "lanewise: this process may not make memory executable, so shaders are interpreted, which is much slower\n",
        stderr);
  }
  return !isRefused;
}

}  // namespace lanewise::compiler
