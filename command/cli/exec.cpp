#include <fcntl.h>
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include "command/cli/command.h"
#include "command/programs/child.h"
#include "command/programs/clients.h"
#include "command/vk/drivers.h"

namespace lanewise::cli {
namespace {

namespace fs = std::filesystem;
using namespace programs;

// A file that the driver appends to, in whichever process it runs: the one that a variable names, or a temporary one.
class Log {
 public:
  explicit Log(const char* variable) {
    const char* given = std::getenv(variable);
    isTemporary_ = given == nullptr || *given == '\0';
    path_ = fs::absolute(isTemporary_ ? fs::temp_directory_path() / "lanewise-log-XXXXXX" : given);
    const int file = isTemporary_ ? mkstemp(path_.data()) : open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0666);
    if (file < 0) throw std::system_error(errno, std::generic_category(), "cannot write " + path_);
    close(file);
    sizeAtFirst_ = size();
    setenv(variable, path_.c_str(), 1);
  }
  Log(const Log&) = delete;
  ~Log() {
    if (isTemporary_) unlink(path_.c_str());
  }

  bool hasGrown() const { return size() != sizeAtFirst_; }
  // Not so a terminal or a pipe.
  bool hasSize() const { return sizeAtFirst_ != static_cast<uintmax_t>(-1); }

 private:
  uintmax_t size() const {
    std::error_code absent;
    return fs::file_size(path_, absent);
  }

  std::string path_;
  bool isTemporary_;
  uintmax_t sizeAtFirst_;
};

// A standard error that is closed must not change the exit status.
void say(const std::string& message) { std::fprintf(stderr, "lanewise: %s\n", message.c_str()); }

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
    if (!isLanewise(driver)) return becomeProgram(program_);
    prepareClient(program_);
    const int status = runWatched();
    if (WIFEXITED(status)) return WEXITSTATUS(status);
    if (!check_) dieBy(WTERMSIG(status));
    return kKilled + WTERMSIG(status);
  }

 private:
  // Gives a wait status.
  int runWatched() const {
    std::optional<Log> reports, devices;
    if (check_) reports.emplace("LANEWISE_CHECK_LOG");
    try {
      devices.emplace("LANEWISE_DEVICE_LOG");
    } catch (const std::system_error& error) {
      say(fmt::format("cannot tell whether {} uses Lanewise: {}", program_[0], error.what()));
    }
    const int status = runChild(program_);
    const bool started = !WIFEXITED(status) || (WEXITSTATUS(status) != kCannotRun && WEXITSTATUS(status) != kNotFound);
    if (started && devices && devices->hasSize() && !devices->hasGrown()) {
      say(fmt::format("{} created no Lanewise device. Unless it only lists devices, it did not run on Lanewise",
                      program_[0]));
    }
    if (!reports || !reports->hasGrown()) return status;
    say(fmt::format("the check found bugs in the shaders of {}", program_[0]));
    return status != 0 ? status : W_EXITCODE(kExitFailed, 0);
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
