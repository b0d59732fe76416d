#include "runtime/exec/monitoring.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

namespace lanewise::exec {
namespace {

/// The file is opened for each line, so that several processes can share it and a crash loses nothing.
void appendLine(const std::string& path, const std::string& line) {
  std::FILE* file = std::fopen(path.c_str(), "ae");
  if (file != nullptr) std::fputs((line + "\n").c_str(), file);
  if (file == nullptr || std::fclose(file) != 0) {
    std::fprintf(stderr, "lanewise: cannot write %s: %s\n", path.c_str(), std::strerror(errno));
  }
}

}  // namespace

std::shared_ptr<compiler::Monitor> makeMonitor(const Settings& settings,
                                               std::function<void(const std::string&)> listener,
                                               std::shared_ptr<compiler::AddressSpace> addresses) {
  if (!settings.checks && settings.timeout == 0) return nullptr;
  const auto report = [log = settings.checkLog, listener = std::move(listener)](const std::string& message) {
    std::fprintf(stderr, "lanewise: %s\n", message.c_str());
    if (!log.empty()) appendLine(log, message);
    if (listener) listener(message);
  };
  return std::make_shared<compiler::Monitor>(
      compiler::Monitor::Settings{settings.checks, settings.timeout, report, std::move(addresses)});
}

void logDevice(const Settings& settings) {
  if (!settings.deviceLog.empty()) appendLine(settings.deviceLog, "created by process " + std::to_string(getpid()));
}

}  // namespace lanewise::exec
