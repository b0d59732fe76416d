#include "command/programs/clients.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <string_view>
#include <utility>

#include "command/vk/drivers.h"

namespace lanewise::programs {
namespace {

constexpr std::pair<const char*, const char*> kVariables[] = {
    {"LANEWISE_CONFORMANCE", "1.3.0.0"},  // wgpu hides a driver whose version is 0.
    {"LANEWISE_DEVICE_TYPE", "auto"},     // Chromium's WebGPU, llama.cpp and mpv pass over a CPU.
    {"GGML_VK_VISIBLE_DEVICES", "0"}};    // llama.cpp then takes the device whatever its type.

constexpr std::string_view kChromiumNames[] = {"chromium", "chromium-browser", "chrome", "google-chrome",
                                               "google-chrome-stable"};

// Chromium gives WebGPU a Vulkan device only if it draws with Vulkan itself, and no variable makes it do so.
void addChromiumSwitches(std::vector<std::string>& program) {
  // Of two switches with one name, the last counts.
  const auto find = [&](std::string_view name) -> std::string* {
    const auto found = std::find_if(program.rbegin(), program.rend(), [&](std::string_view argument) {
      return argument.substr(0, argument.find('=')) == name;
    });
    return found == program.rend() ? nullptr : &*found;
  };
  const auto isOtherThan = [&](const std::string& choice) {
    const std::string* given = find(choice.substr(0, choice.find('=')));
    return given != nullptr && *given != choice;
  };
  if (find("--disable-gpu") || isOtherThan("--use-gl=angle") || isOtherThan("--use-angle=vulkan")) return;
  const auto add = [&](const char* argument) { program.insert(program.begin() + 1, argument); };
  if (std::string* features = find("--enable-features")) {
    *features += ",Vulkan";
  } else {
    add("--enable-features=Vulkan");
  }
  add("--use-angle=vulkan");
  add("--enable-gpu");
}

}  // namespace

void prepareClient(std::vector<std::string>& program) {
  if (std::ranges::count(kChromiumNames, std::filesystem::path(program[0]).filename().string()) > 0) {
    addChromiumSwitches(program);
    setenv("LANEWISE_DEVICE_TYPE", "integrated", 0);
  }
  for (const auto& [name, value] : kVariables) setenv(name, value, 0);
  // Only the packages have a loader.
  const std::string loader = privateLibraries() / "loader";
  const char* given = std::getenv("LD_LIBRARY_PATH");
  const std::string earlier = given != nullptr && *given != '\0' ? std::string(given) + ":" : "";
  if (std::filesystem::exists(loader) && earlier.find(loader + ":") == std::string::npos)
    setenv("LD_LIBRARY_PATH", (earlier + loader).c_str(), 1);
}

std::filesystem::path privateLibraries() {
  return (std::filesystem::path(vk::commandFolder()) / LANEWISE_PRIVATE_LIBRARIES).lexically_normal();
}

}  // namespace lanewise::programs
