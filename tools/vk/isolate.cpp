#include "tools/vk/isolate.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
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

[[noreturn]] void serve(const std::function<workload::Bytes()>& job, int answerFile, int logFile) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit noCoreDump{};
  setrlimit(RLIMIT_CORE, &noCoreDump);
  dup2(logFile, STDOUT_FILENO);
  dup2(logFile, STDERR_FILENO);
  bool sent = false;
  try {
    const workload::Bytes answer = job();
    FILE* file = fdopen(answerFile, "w");
    sent = std::fwrite(answer.data(), 1, answer.size(), file) == answer.size();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
  std::fflush(nullptr);
  _exit(sent ? 0 : 1);
}

// Reads both pipes to their ends. Returns false if the time ran out first.
bool drain(const Pipe& answer, const Pipe& log, double seconds, Isolated& result) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  std::array<pollfd, 2> files{{{answer.ends[0], POLLIN}, {log.ends[0], POLLIN}}};
  std::vector<char> chunk(65536);
  while (files[0].fd >= 0 || files[1].fd >= 0) {
    const double left = seconds - std::chrono::duration<double>(Clock::now() - start).count();
    if (left <= 0) return false;
    if (poll(files.data(), files.size(), static_cast<int>(std::min(left, 60.0) * 1000) + 1) <= 0) continue;
    for (pollfd& file : files) {
      if (file.revents == 0) continue;
      const ssize_t size = read(file.fd, chunk.data(), chunk.size());
      if (size <= 0) {
        file.fd = -1;
      } else if (file.fd == answer.ends[0]) {
        result.answer.insert(result.answer.end(), chunk.begin(), chunk.begin() + size);
      } else if (result.log.size() < kMaxLogBytes) {
        result.log.append(chunk.data(), size);
      }
    }
  }
  return true;
}

}  // namespace

Isolated isolate(const std::function<workload::Bytes()>& job, double seconds) {
  Pipe answer, log;
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (child == 0) serve(job, answer.ends[1], log.ends[1]);
  answer.closeWriter();
  log.closeWriter();

  Isolated result;
  const bool finished = drain(answer, log, seconds, result);
  if (!finished) kill(child, SIGKILL);
  int status = 0;
  waitpid(child, &status, 0);
  if (!finished) {
    result.accident = fmt::format("hung (no result after {:g} s)", seconds);
  } else if (WIFSIGNALED(status)) {
    result.accident = fmt::format("crashed ({})", strsignal(WTERMSIG(status)));
  } else if (WEXITSTATUS(status) != 0 || result.answer.empty()) {
    result.accident = fmt::format("crashed (exit status {})", WEXITSTATUS(status));
  }
  return result;
}

}  // namespace lanewise::vk
