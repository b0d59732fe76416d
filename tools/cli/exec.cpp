#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "tools/cli/command.h"
#include "tools/vk/drivers.h"

namespace lanewise::cli {
namespace {

class Exec : public Command {
 public:
  std::vector<Option> options() override {
    return {{"program", &program_, "The program and its arguments, after --", true},
            {"--driver", &driver_, "The only driver that the program will see"}};
  }

  int run() override {
    constexpr int kCannotRun = 126, kNotFound = 127;  // As a shell reports them.
    vk::selectDriver(vk::resolveDriver(driver_));
    std::vector<char*> arguments;
    arguments.reserve(program_.size() + 1);
    for (std::string& argument : program_) arguments.push_back(argument.data());
    arguments.push_back(nullptr);
    execvp(arguments[0], arguments.data());
    const int error = errno;
    fmt::print(stderr, "lanewise: cannot run {}: {}\n", program_[0], std::strerror(error));
    return error == ENOENT ? kNotFound : kCannotRun;
  }

 private:
  std::vector<std::string> program_;
  std::string driver_ = "lanewise";
};

const Registration<Exec> kExec("exec", "Run any Vulkan program on Lanewise: lanewise exec -- PROGRAM ...");

}  // namespace
}  // namespace lanewise::cli
