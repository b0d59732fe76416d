#include "jit/compiler/perf_map.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <string>
#include <tuple>

namespace lanewise::compiler {

void addToPerfMap(uintptr_t address, uint64_t bytes, std::string_view name) {
  // The number tells apart kernels of one name, and a name from a shader must not start a line of its own.
  static std::atomic<unsigned> count = 0;
  std::string line = fmt::format("{:x} {:x} lanewise:{}#{}", address, bytes, name, ++count);
  std::ranges::replace(line, '\n', ' ');
  line += '\n';

  const std::string path = fmt::format("/tmp/perf-{}.map", getpid());
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0600);
  if (file < 0) return;
  std::ignore = write(file, line.data(), line.size());
  close(file);
}

}  // namespace lanewise::compiler
