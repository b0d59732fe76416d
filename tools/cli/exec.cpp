#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <system_error>

#include "tools/cli/command.h"
#include "tools/vk/drivers.h"

namespace lanewise::cli {
namespace {

namespace fs = std::filesystem;

// As a shell reports them.
constexpr int kCannotRun = 126, kNotFound = 127, kKilled = 128;

// The file that the driver appends its reports to, in whichever process it runs: the user's, or a temporary one.
class CheckLog {
 public:
  CheckLog() {
    constexpr const char* kVariable = "LANEWISE_CHECK_LOG";
    const char* given = std::getenv(kVariable);
    isTemporary_ = given == nullptr || *given == '\0';
    path_ = fs::absolute(isTemporary_ ? fs::temp_directory_path() / "lanewise-check-XXXXXX" : given);
    const int file = isTemporary_ ? mkstemp(path_.data()) : open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0666);
    if (file < 0) throw std::system_error(errno, std::generic_category(), "cannot write " + path_);
    close(file);
    sizeAtFirst_ = size();
    setenv(kVariable, path_.c_str(), 1);
  }
  CheckLog(const CheckLog&) = delete;
  ~CheckLog() {
    if (isTemporary_) unlink(path_.c_str());
  }

  bool hasGrown() const { return size() != sizeAtFirst_; }

 private:
  uintmax_t size() const {
    std::error_code absent;
    return fs::file_size(path_, absent);
  }

  std::string path_;
  bool isTemporary_;
  uintmax_t sizeAtFirst_;
};

// Gives the child's exit status, and meanwhile passes on the signals that ask to end. `signals` are blocked.
int awaitChild(pid_t child, const sigset_t& signals) {
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t received{};
    // Those of the terminal reach the child by themselves.
    if (sigwaitinfo(&signals, &received) > 0 && received.si_signo != SIGCHLD && received.si_code != SI_KERNEL)
      kill(child, received.si_signo);
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : kKilled + WTERMSIG(status);
}

class Exec : public Command {
 public:
  std::vector<Option> options() override {
    return {{"program", &program_, "The program and its arguments, after --", true},
            {"--driver", &driver_, "The only driver that the program will see"},
            {"--check", &check_, "Report bugs in shaders, and then fail even if the program does not"},
            {"--timeout", &timeout_, "Seconds after which a shader is stopped, and the device is lost"}};
  }

  int run() override {
    const vk::Driver driver = vk::resolveDriver(driver_);
    if (check_ || timeout_ != 0) vk::requireLanewise(driver, check_ ? "--check" : "--timeout");
    vk::selectDriver(driver);
    vk::superviseShaders(check_, timeout_);
    return check_ ? runChecked() : becomeProgram();
  }

 private:
  // Returns only if that fails.
  int becomeProgram() {
    std::vector<char*> arguments;
    arguments.reserve(program_.size() + 1);
    for (std::string& argument : program_) arguments.push_back(argument.data());
    arguments.push_back(nullptr);
    execvp(arguments[0], arguments.data());
    const int error = errno;
    fmt::print(stderr, "lanewise: cannot run {}: {}\n", program_[0], std::strerror(error));
    return error == ENOENT ? kNotFound : kCannotRun;
  }

  int runChecked() {
    const CheckLog log;
    sigset_t signals, before;
    sigemptyset(&signals);
    for (const int number : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM}) sigaddset(&signals, number);
    std::signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &before);
    const pid_t child = fork();
    if (child < 0) throw std::system_error(errno, std::generic_category(), "fork");
    if (child == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      sigprocmask(SIG_SETMASK, &before, nullptr);
      _exit(becomeProgram());
    }
    const int status = awaitChild(child, signals);
    if (!log.hasGrown()) return status;
    fmt::print(stderr, "lanewise: the check found bugs in the shaders of {}\n", program_[0]);
    return status != 0 ? status : kExitFailed;
  }

  std::vector<std::string> program_;
  std::string driver_ = "lanewise";
  bool check_ = false;
  double timeout_ = 0;
};

const Registration<Exec> kExec("exec", "Run any Vulkan program on Lanewise",
                               {{"-- vulkaninfo --summary", "Run a program with Lanewise as its only driver"},
                                {"--check --timeout 10 -- ./tests",
                                 "Fail if a shader has a bug, or runs for 10 seconds"},
                                {"--driver lavapipe -- vkcube", "Run a program on another driver"}});

}  // namespace
}  // namespace lanewise::cli
