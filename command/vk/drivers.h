// Finds the Vulkan drivers of this machine, and points the loader at one of them.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace lanewise::vk {

struct Driver {
  std::string name;
  std::string manifest;
  uint32_t device = 0;  // Which of the driver's physical devices to use.
};

// The folder of this program.
std::string commandFolder();

// Lanewise is the one built or installed with this program. The rest are where the loader looks, and in Chromium.
std::vector<Driver> findDrivers();

// Takes a short name or a manifest's path, with an optional ":N" for the device. Throws if there is no such driver.
Driver resolveDriver(const std::string& nameOrManifest);

// Sets the loader's environment variables, for this process and its children.
void selectDriver(const Driver& driver);

inline bool isLanewise(const Driver& driver) { return driver.name.starts_with("lanewise"); }
// Throws for any other driver, naming the option.
void requireLanewise(const Driver& driver, const char* option);
// Turns on Lanewise's checking mode, and its timeout unless that is 0.
void superviseShaders(bool check, double timeout);

}  // namespace lanewise::vk
