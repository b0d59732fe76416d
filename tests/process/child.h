// Runs part of a test in a forked process, where a crash or a hang is a result.
#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <functional>

namespace lanewise::test {

/// Gives the wait status, which is 0 if `body` returned true.
inline int statusOfChild(const std::function<bool()>& body) {
  constexpr unsigned kTimeoutSeconds = 60;
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    for (const int caughtByDoctest : {SIGSEGV, SIGABRT}) std::signal(caughtByDoctest, SIG_DFL);
    alarm(kTimeoutSeconds);
    try {
      _exit(body() ? 0 : 1);
    } catch (...) {
      _exit(2);
    }
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

}  // namespace lanewise::test
