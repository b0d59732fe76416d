#include "tools/cli/batch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <utility>

#include "tools/amber/amber.h"

namespace lanewise::cli {

namespace fs = std::filesystem;
using workload::Workload;

std::vector<Option> Batch::options(const std::vector<Option>& own) {
  std::vector<Option> all = {{"workloads", &paths_, "AmberScript files, or folders of them", true},
                             {"--driver", &driver_, "A name from `lanewise devices`, or a manifest's path"}};
  all.insert(all.end(), own.begin(), own.end());
  all.insert(all.end(), {{"--timeout", &runOptions.timeout, "Seconds after which a workload counts as hung"},
                         {"--validate", &runOptions.validate, "Fail on any error of the Khronos validation layer"},
                         {"-v,--verbose", &verbose_, "Show all that the driver prints"}});
  return all;
}

vk::Driver Batch::usableDriver(const std::string& name) {
  vk::Driver driver = vk::resolveDriver(name);
  if (driver.device >= vk::listDevices(driver).size()) {
    throw std::runtime_error(
        fmt::format("{} ({}) does not load, or finds no such device; `lanewise devices` lists those that work", name,
                    driver.manifest));
  }
  return driver;
}

vk::Outcome Batch::run(const Workload& workload, const vk::Driver& driver) const {
  vk::Outcome outcome = vk::run(workload, driver, runOptions);
  if (verbose_) fmt::print(stderr, "{}", std::exchange(outcome.log, {}));
  return outcome;
}

std::vector<std::string> Batch::files() const {
  std::vector<std::string> all;
  for (const std::string& path : paths_) {
    if (!fs::is_directory(path)) {
      all.push_back(path);
      continue;
    }
    std::vector<std::string> found;
    for (const fs::path& file : fs::recursive_directory_iterator(path)) {
      if (file.extension() == ".amber") found.push_back(file);
    }
    if (found.empty()) throw std::runtime_error(fmt::format("there is no workload under {}", path));
    std::ranges::sort(found);
    all.insert(all.end(), found.begin(), found.end());
  }
  return all;
}

std::vector<Workload> Batch::load(const std::string& path) const {
  return {amber::parse(shader::readFile(path), path)};
}

void Batch::forEach(const std::function<Finding(const Workload&)>& visit) {
  for (const std::string& path : files()) {
    std::vector<Workload> workloads;
    try {
      workloads = load(path);
    } catch (const workload::Unsupported& missing) {
      tally.add(path, {Verdict::Skipped, fmt::format("this command does not support {}", missing.what())});
    } catch (const std::exception& error) {
      tally.add(path, {Verdict::Failed, "", {error.what()}});
    }
    for (const Workload& workload : workloads) tally.add(workload.name, visit(workload));
  }
}

void writeFile(const std::string& path, std::string_view content) {
  fs::create_directories(fs::absolute(path).parent_path());
  const std::string draft = path + ".part";
  std::ofstream file(draft, std::ios::binary);
  file << content;
  file.close();
  if (!file) throw std::runtime_error(fmt::format("cannot write {}: {}", path, std::strerror(errno)));
  fs::rename(draft, path);
}

}  // namespace lanewise::cli
