#include "command/shader/external.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>

namespace lanewise::shader {
namespace {

namespace fs = std::filesystem;

// Each argument is a format, with the input, the output and the folder of includes as its values.
struct Compiler {
  Language language;
  std::vector<std::string> command;
};

// naga would flip the y axis, which wgpu does not ask of it.
const Compiler kCompilers[] = {
    {Language::Wgsl, {"naga", "--keep-coordinate-space", "{0}", "{1}"}},
    {Language::Wgsl, {"tint", "--format", "spirv", "-o", "{1}", "{0}"}},
    {Language::Slang, {"slangc", "{0}", "-I", "{2}", "-target", "spirv", "-fvk-use-entrypoint-name", "-o", "{1}"}}};

// Gives the wait status, or nothing if there is no such program.
std::optional<int> run(std::vector<std::string> words, const std::string& log) {
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &files, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  int status = 0;
  if (error != 0 || waitpid(child, &status, 0) != child) return std::nullopt;
  // POSIX lets the failure to start show only in this status. Under qemu it does.
  const bool failedToStart = WIFEXITED(status) && WEXITSTATUS(status) == 127 && (!fs::exists(log) || fs::is_empty(log));
  return failedToStart ? std::nullopt : std::optional(status);
}

}  // namespace

std::string compileExternally(const Source& source) {
  std::string folder = fs::temp_directory_path() / "lanewise-shader-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr)
    throw InputError(fmt::format("cannot make {}: {}", folder, std::strerror(errno)));
  const std::shared_ptr<void> remover(nullptr, [&](void*) { fs::remove_all(folder); });
  const std::string input = folder + (source.language == Language::Wgsl ? "/shader.wgsl" : "/shader.slang"),
                    output = folder + "/shader.spv", log = folder + "/log",
                    includes = fs::absolute(source.path).parent_path();
  // The blank lines make the compiler count as the user's file does.
  std::ofstream(input) << std::string(source.firstLine - 1, '\n') << plainText(source.text);
  std::vector<std::string> tried;
  for (const auto& [language, command] : kCompilers) {
    if (language != source.language) continue;
    std::vector<std::string> words;
    for (const std::string& word : command) words.push_back(fmt::format(fmt::runtime(word), input, output, includes));
    tried.push_back(command[0]);
    const std::optional<int> status = run(words, log);
    if (!status) continue;
    if (*status == 0) return readFile(output);
    std::string message = readFile(log);
    for (size_t at = 0; (at = message.find(input, at)) != std::string::npos; at += source.path.size())
      message.replace(at, input.size(), source.path);
    message.erase(message.find_last_not_of('\n') + 1);
    throw InputError(fmt::format("{}: {} refuses it: {}", source.path, command[0], message));
  }
  throw InputError(fmt::format("{}: compiling it needs {} on the PATH", source.path, fmt::join(tried, " or ")));
}

}  // namespace lanewise::shader
