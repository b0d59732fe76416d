#include "command/programs/workspace.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

namespace lanewise::programs {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cleanUpAtEnd(int pipe, const fs::path& folder) {
  setsid();
  pid_t group = 0;
  while (read(pipe, &group, sizeof(group)) > 0) continue;
  if (group != 0) kill(-group, SIGKILL);
  std::error_code ignored;
  fs::remove_all(folder, ignored);
  _exit(0);
}

}  // namespace

Workspace::Workspace() {
  std::string name = fs::absolute(fs::temp_directory_path() / "lanewise-capture-XXXXXX");
  std::array<int, 2> ends{};
  if (mkdtemp(name.data()) == nullptr || pipe2(ends.data(), O_CLOEXEC) != 0 || (janitor_ = fork()) < 0)
    throw std::system_error(errno, std::generic_category(), "cannot make " + name);
  folder_ = name;
  close(ends[janitor_ == 0 ? 1 : 0]);
  if (janitor_ == 0) cleanUpAtEnd(ends[0], folder_);
  pipe_ = ends[1];
  const capture::AppendedFile created(dataPath());
}

Workspace::~Workspace() {
  close(pipe_);
  waitpid(janitor_, nullptr, 0);
}

std::string Workspace::newPath(std::string_view kind) { return folder_ / fmt::format("{}{}", kind, ++paths_); }

void Workspace::watch(pid_t group) const {
  if (write(pipe_, &group, sizeof(group)) < 0) throw std::system_error(errno, std::generic_category(), "write");
}

}  // namespace lanewise::programs
