#include "command/programs/child.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <system_error>

namespace lanewise::programs {
namespace {

sigset_t only(int signal) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, signal);
  return set;
}

// The child does not outlive this process.
pid_t forkTied() {
  const pid_t parent = getpid(), child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (child == 0) prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (child == 0 && getppid() != parent) raise(SIGKILL);
  return child;
}

// Lets a blocked signal have its default effect on this process.
void suffer(int signal) {
  const sigset_t set = only(signal);
  std::signal(signal, SIG_DFL);
  raise(signal);
  sigprocmask(SIG_UNBLOCK, &set, nullptr);
  sigprocmask(SIG_BLOCK, &set, nullptr);
}

// A signal does not tell whether it was sent to a process or to its group. This is an idle member of the group, which
// has it pending only in the second case: Linux signals the newest member first.
class GroupWitness {
 public:
  GroupWitness() {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends.data()) != 0)
      throw std::system_error(errno, std::generic_category(), "socketpair");
    process_ = forkTied();
    socket_ = ends[process_ == 0 ? 1 : 0];
    close(ends[process_ == 0 ? 0 : 1]);
    if (process_ == 0) serve();
  }
  GroupWitness(const GroupWitness&) = delete;
  ~GroupWitness() {
    close(socket_);
    kill(process_, SIGKILL);
    waitpid(process_, nullptr, 0);
  }

  bool hasSeen(int signal) const {
    int taken = 0;
    return write(socket_, &signal, sizeof(signal)) > 0 && read(socket_, &taken, sizeof(taken)) > 0 && taken == signal;
  }

 private:
  [[noreturn]] void serve() const {
    for (int signal = 0; read(socket_, &signal, sizeof(signal)) > 0;) {
      const sigset_t set = only(signal);
      const timespec now{};
      const int taken = sigtimedwait(&set, nullptr, &now);
      if (write(socket_, &taken, sizeof(taken)) < 0) break;
    }
    _exit(0);
  }

  pid_t process_;
  int socket_;
};

// The other end of a pipe must notice when the program closes its own.
void closeAllButStandardError() {
  std::vector<int> files;
  std::error_code noProc;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", noProc))
    files.push_back(std::stoi(entry.path().filename()));
  for (const int file : files) {
    if (file > STDERR_FILENO) close(file);
  }
  const int nothing = open("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO}) dup2(nothing, stream);
}

int awaitChild(pid_t child, const sigset_t& signals) {
  const GroupWitness witness;
  bool askedToStop = false;
  while (true) {
    const int signal = sigwaitinfo(&signals, nullptr);
    askedToStop |= signal == SIGTSTP;
    if (signal > 0 && signal != SIGCHLD && !witness.hasSeen(signal)) kill(child, signal);
    int status = 0;
    if (signal != SIGCHLD || waitpid(child, &status, WNOHANG | WUNTRACED) == 0) continue;
    if (!WIFSTOPPED(status)) return status;
    // Whoever sends SIGSTOP to the child alone will continue the child alone.
    if (WSTOPSIG(status) != SIGSTOP || askedToStop) suffer(WSTOPSIG(status));
    askedToStop = false;
  }
}

}  // namespace

int becomeProgram(std::vector<std::string> program) {
  std::vector<char*> arguments;
  arguments.reserve(program.size() + 1);
  for (std::string& argument : program) arguments.push_back(argument.data());
  arguments.push_back(nullptr);
  execvp(arguments[0], arguments.data());
  const int error = errno;
  std::fprintf(stderr, "lanewise: cannot run %s: %s\n", arguments[0], std::strerror(error));
  return error == ENOENT ? kNotFound : kCannotRun;
}

int runChild(const std::vector<std::string>& program) {
  sigset_t all, before;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &before);
  const sighandler_t onChild = std::signal(SIGCHLD, SIG_DFL);
  const pid_t child = forkTied();
  if (child == 0) {
    std::signal(SIGCHLD, onChild);
    sigprocmask(SIG_SETMASK, &before, nullptr);
    _exit(becomeProgram(program));
  }
  closeAllButStandardError();
  return awaitChild(child, all);
}

void dieBy(int signal) {
  prctl(PR_SET_DUMPABLE, 0);  // A core dump would replace the child's.
  suffer(signal);
  _exit(kKilled + signal);  // The first process of a container cannot signal itself.
}

}  // namespace lanewise::programs
