// Lists a folder. The standard library's iterator ends the process if it runs out of memory.
#pragma once

#include <dirent.h>

#include <memory>
#include <string>
#include <vector>

namespace lanewise::abi {

/// Without those that start with a dot. A folder that cannot be read has none.
inline std::vector<std::string> namesIn(const char* folder) {
  const auto close = [](DIR* stream) { closedir(stream); };
  const std::unique_ptr<DIR, decltype(close)> stream(opendir(folder));
  std::vector<std::string> names;
  while (const dirent* entry = stream ? readdir(stream.get()) : nullptr) {
    if (entry->d_name[0] != '.') names.emplace_back(entry->d_name);
  }
  return names;
}

}  // namespace lanewise::abi
