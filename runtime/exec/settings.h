// The LANEWISE_* environment variables. The table in settings.cpp declares each one, with its help text.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "jit/compiler/compiler.h"

namespace lanewise::exec {

/// In the order of VkPhysicalDeviceType.
enum class DeviceType : uint8_t { Other, Integrated, Discrete, Virtual, Cpu };

struct Settings {
  compiler::Options compiler{.hotThreshold = 1, .speculates = compiler::Speculates::WhenHot};
  unsigned threads = 1;
  std::string cacheFolder;
  unsigned cacheMiB = 512;
  bool checks = false;
  std::string checkLog;
  std::string deviceLog;
  std::string timeline;
  double timeout = 0;
  bool decodesTextures = true;
  unsigned textureCacheMiB = 1024;
  DeviceType deviceType = DeviceType::Cpu;
  std::array<uint8_t, 4> conformanceVersion{};
  /// One for each variable that was ignored, because its name or its value is mistyped.
  std::vector<std::string> warnings;
};

using Environment = std::map<std::string, std::string, std::less<>>;

/// A variable that is unset, blank or mistyped keeps its default.
Settings readSettings(const Environment& environment);
/// Reads this process's environment, and prints each warning the first time that it comes up.
Settings readSettings();

/// Two lines for each variable: what it takes, and what it does.
std::string settingsHelp();

}  // namespace lanewise::exec
