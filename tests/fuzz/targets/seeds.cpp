#include <cstdlib>
#include <filesystem>
#include <map>
#include <set>

#include "command/shader/source.h"
#include "tests/fuzz/targets/targets.h"

namespace lanewise::fuzz {

std::vector<std::string> seedScripts() {
  namespace fs = std::filesystem;
  const char* wanted = std::getenv("SCRIPTS_PER_FOLDER");
  const size_t perFolder = wanted ? std::stoul(wanted) : 1;
  std::map<fs::path, size_t> taken;
  std::vector<std::string> scripts;
  for (const fs::path& path : std::set<fs::path>(fs::recursive_directory_iterator(LANEWISE_SCRIPTS), {})) {
    if (path.extension() == ".amber" && taken[path.parent_path()]++ < perFolder)
      scripts.push_back(shader::readFile(path));
  }
  return scripts;
}

}  // namespace lanewise::fuzz
