#include "tests/command/command.h"

#include <fmt/core.h>
#include <sys/wait.h>

#include <cstdlib>

#include "command/shader/source.h"

namespace lanewise::tests {

std::string Output::lastLine() const {
  const std::string lines = text.substr(0, text.size() - 1);
  return lines.substr(lines.rfind('\n') + 1);
}

std::string Scratch::read(const std::string& name) const { return shader::readFile(path(name)); }

Output Scratch::lanewise(const std::string& arguments) const {
  const std::string line = fmt::format("cd '{}' && '{}' {} >.output 2>&1", root(), LANEWISE_COMMAND, arguments);
  const int status = std::system(line.c_str());  // NOLINT(bugprone-command-processor): the tests type shell words.
  return {WEXITSTATUS(status), read(".output")};
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

}  // namespace lanewise::tests
