// The LANEWISE_* environment variables. The table in settings.cpp declares each one, with its help text.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>

#include "jit/compiler/compiler.h"

namespace lanewise::exec {

/// In the order of VkPhysicalDeviceType.
enum class DeviceType : uint8_t { Other, Integrated, Discrete, Virtual, Cpu };

struct Settings {
  compiler::Options compiler{.patience = 1};
  unsigned threads = 1;
  std::string cacheFolder;
  unsigned cacheMiB = 512;
  bool checks = false;
  std::string checkLog;
  double timeout = 0;
  bool decodesTextures = true;
  DeviceType deviceType = DeviceType::Cpu;
  std::array<uint8_t, 4> conformanceVersion{};
};

/// Gives a variable's value, or null.
using Environment = std::function<const char*(const char* name)>;

/// A variable that is unset or blank keeps its default. For a value that cannot be used, throws std::invalid_argument
/// naming the variable and what it takes.
Settings readSettings(const Environment& environment);
Settings readSettings();

/// Two lines for each variable: what it takes, and what it does.
std::string settingsHelp();

}  // namespace lanewise::exec
