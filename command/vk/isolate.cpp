#include "command/vk/isolate.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <system_error>
#include <utility>
#include <vector>

namespace lanewise::vk {
namespace {

constexpr size_t kMaxLogBytes = size_t{64} << 20;

struct Pipe {
  Pipe() {
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  }
  Pipe(const Pipe&) = delete;
  ~Pipe() {
    close(ends[0]);
    closeWriter();
  }
  void closeWriter() {
    if (ends[1] >= 0) close(std::exchange(ends[1], -1));
  }

  std::array<int, 2> ends{};
};

[[noreturn]] void serve(const std::function<void(std::FILE*)>& job, std::FILE* answer, int logFile) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit noCoreDump{};
  setrlimit(RLIMIT_CORE, &noCoreDump);
  dup2(logFile, STDOUT_FILENO);
  dup2(logFile, STDERR_FILENO);
  bool sent = false;
  try {
    job(answer);
    sent = std::fflush(answer) == 0 && std::ferror(answer) == 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
  std::fflush(nullptr);
  _exit(sent ? 0 : 1);
}

// Reads the pipe to its end. Returns false if the time ran out first.
bool drain(const Pipe& pipe, double seconds, std::string& log, const std::function<void()>& onWait) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  pollfd file{pipe.ends[0], POLLIN};
  std::vector<char> chunk(65536);
  while (true) {
    const double left = seconds - std::chrono::duration<double>(Clock::now() - start).count();
    if (left <= 0) return false;
    if (poll(&file, 1, static_cast<int>(std::min(left, 1.0) * 1000) + 1) <= 0) {
      if (onWait) onWait();
      continue;
    }
    const ssize_t size = read(file.fd, chunk.data(), chunk.size());
    if (size <= 0) return true;
    if (log.size() < kMaxLogBytes) log.append(chunk.data(), size);
  }
}

}  // namespace

Isolated isolate(const std::function<void(std::FILE*)>& job, double seconds, const std::function<void()>& onWait) {
  Pipe log;
  // Unlike a pipe, a file can wait for the child's memory to be freed before it is read.
  Isolated result{{fdopen(memfd_create("answer", MFD_CLOEXEC), "w+"), std::fclose}};
  std::FILE* answer = result.answer.get();
  if (answer == nullptr) throw std::system_error(errno, std::generic_category(), "memfd_create");
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (child == 0) serve(job, answer, log.ends[1]);
  log.closeWriter();

  const bool finished = drain(log, seconds, result.log, onWait);
  if (!finished) kill(child, SIGKILL);
  int status = 0;
  waitpid(child, &status, 0);
  if (!finished) {
    result.accident = fmt::format("hung (no result after {:g} s)", seconds);
  } else if (WIFSIGNALED(status)) {
    result.accident = fmt::format("crashed ({})", strsignal(WTERMSIG(status)));
  } else if (WEXITSTATUS(status) != 0 || lseek(fileno(answer), 0, SEEK_END) == 0) {
    result.accident = fmt::format("crashed (exit status {})", WEXITSTATUS(status));
  }
  std::fseek(answer, 0, SEEK_SET);
  return result;
}

}  // namespace lanewise::vk
