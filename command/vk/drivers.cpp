#include "command/vk/drivers.h"

#include <fmt/core.h>
#include <sys/auxv.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <stdexcept>

namespace lanewise::vk {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> pathList(const char* variable, const std::string& fallback = {}) {
  const char* value = std::getenv(variable);
  std::istringstream list(value && *value ? value : fallback);
  std::vector<fs::path> paths;
  for (std::string path; std::getline(list, path, ':');) paths.emplace_back(path);
  return paths;
}

std::vector<fs::path> searchPath() {
  const fs::path here = commandFolder();
  std::vector<fs::path> places = {here / "lanewise_icd.json", (here / LANEWISE_INSTALLED_MANIFEST).lexically_normal()};
  for (const char* variable : {"VK_DRIVER_FILES", "VK_ICD_FILENAMES", "VK_ADD_DRIVER_FILES"}) {
    for (const fs::path& path : pathList(variable)) places.push_back(path);
  }
  const char* variable = std::getenv("HOME");
  const std::string home = variable ? variable : "";
  for (const auto& roots : {pathList("XDG_CONFIG_HOME", home + "/.config"), pathList("XDG_CONFIG_DIRS", "/etc/xdg"),
                            std::vector<fs::path>{"/etc"}, pathList("XDG_DATA_HOME", home + "/.local/share"),
                            pathList("XDG_DATA_DIRS", "/usr/local/share:/usr/share")}) {
    for (const fs::path& root : roots) places.push_back(root / "vulkan/icd.d");
  }
  places.emplace_back("/usr/local/nvidia/share/vulkan/icd.d");  // Where GPU containers mount it.
  places.emplace_back("/usr/lib/chromium/vk_swiftshader_icd.json");
  return places;
}

std::vector<fs::path> manifestsAt(const fs::path& place) {
  std::error_code absent;
  if (fs::is_regular_file(place, absent)) return {place};
  std::vector<fs::path> found;
  for (const fs::path& path : fs::directory_iterator(place, absent)) {
    if (path.extension() == ".json" && path.stem().extension() != ".i686") found.push_back(path);
  }
  std::ranges::sort(found);
  return found;
}

// "lvp_icd.x86_64.json" is lavapipe, and "nvidia_icd.json" is nvidia.
std::string shortName(const fs::path& manifest) {
  std::string name = manifest.stem();
  name = name.substr(0, name.find("_icd"));
  if (name.starts_with("vk_")) name.erase(0, 3);
  return name == "lvp" ? "lavapipe" : name;
}

}  // namespace

// Unlike /proc/self/exe, this is there in a bare chroot too.
std::string commandFolder() {
  return fs::weakly_canonical(reinterpret_cast<const char*>(getauxval(AT_EXECFN))).parent_path();
}

std::vector<Driver> findDrivers() {
  std::vector<Driver> drivers;
  for (const fs::path& place : searchPath()) {
    for (const fs::path& manifest : manifestsAt(place)) {
      if (std::ranges::any_of(drivers, [&](const Driver& known) { return fs::equivalent(known.manifest, manifest); }))
        continue;
      std::string name = shortName(manifest);
      for (int copy = 2; std::ranges::count(drivers, name, &Driver::name) > 0; ++copy) {
        name = fmt::format("{}-{}", shortName(manifest), copy);
      }
      drivers.push_back({name, fs::absolute(manifest)});
    }
  }
  return drivers;
}

Driver resolveDriver(const std::string& nameOrManifest) {
  const size_t colon = nameOrManifest.find_last_not_of("0123456789");
  const size_t digits = nameOrManifest.size() - colon - 1;
  if (colon != std::string::npos && nameOrManifest[colon] == ':' && digits > 0 && digits < 4) {
    Driver driver = resolveDriver(nameOrManifest.substr(0, colon));
    driver.device = std::stoul(nameOrManifest.substr(colon + 1));
    if (driver.device > 0) driver.name += nameOrManifest.substr(colon);
    return driver;
  }
  std::string known;
  for (const Driver& driver : findDrivers()) {
    if (driver.name == nameOrManifest) return driver;
    known += (known.empty() ? "" : ", ") + driver.name;
  }
  if (nameOrManifest.ends_with(".json") && fs::is_regular_file(nameOrManifest)) {
    return {shortName(nameOrManifest), fs::absolute(nameOrManifest)};
  }
  throw std::runtime_error(
      fmt::format("'{}' is neither a driver's name nor a manifest (.json); the drivers here are: {}", nameOrManifest,
                  known.empty() ? "none" : known));
}

void selectDriver(const Driver& driver) {
  setenv("VK_DRIVER_FILES", driver.manifest.c_str(), 1);
  setenv("VK_ICD_FILENAMES", driver.manifest.c_str(), 1);  // Its name in loaders before 1.3.207.
  unsetenv("VK_ADD_DRIVER_FILES");
}

void superviseShaders(bool check, double timeout) {
  if (check) setenv("LANEWISE_CHECK", "1", 1);
  if (timeout != 0) setenv("LANEWISE_TIMEOUT", fmt::format("{}", timeout).c_str(), 1);
}

void requireLanewise(const Driver& driver, const char* option) {
  if (!isLanewise(driver))
    throw std::runtime_error(fmt::format("{} works only on Lanewise, not on {}", option, driver.name));
}

}  // namespace lanewise::vk
