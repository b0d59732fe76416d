// A temporary folder for the runs of one program, with their journals and one file of data.
#pragma once

#include <sys/types.h>

#include <filesystem>

#include "command/capture/data.h"

namespace lanewise::programs {

class Workspace {
 public:
  Workspace();
  Workspace(const Workspace&) = delete;
  ~Workspace();

  const std::filesystem::path& folder() const { return folder_; }
  std::string dataPath() const { return folder_ / "data"; }
  std::string newPath(std::string_view kind);
  // Valid until the next call.
  std::span<const uint8_t> mapData() { return data_.emplace(dataPath()).bytes(); }

  // Names the group of processes to end, or 0, should this one die.
  void watch(pid_t group) const;

 private:
  std::filesystem::path folder_;
  unsigned paths_ = 0;
  std::optional<capture::MappedData> data_;
  // A process that cleans up when this end of its pipe is closed, so also after Ctrl-C or SIGKILL.
  pid_t janitor_;
  int pipe_;
};

}  // namespace lanewise::programs
