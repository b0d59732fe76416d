#include <fmt/core.h>

#include "command/cli/command.h"
#include "command/vk/runner.h"

namespace lanewise::cli {
namespace {

class Devices : public Command {
 public:
  std::vector<Option> options() override {
    return {{"--names", &namesOnly_, "Print only the names of usable devices"}};
  }

  int run() override {
    std::string unusable;
    for (const vk::Driver& driver : vk::findDrivers()) {
      const std::vector<vk::DeviceInfo> devices = vk::listDevices(driver);
      if (devices.empty()) unusable += " " + driver.name;
      for (size_t i = 0; i < devices.size(); ++i) {
        const std::string name = i == 0 ? driver.name : fmt::format("{}:{}", driver.name, i);
        const vk::DeviceInfo& device = devices[i];
        if (namesOnly_) {
          fmt::print("{}\n", name);
        } else {
          fmt::print("{:<13} {}\n{:<13} {}, Vulkan {}, driver {}\n{:<13} {}\n", name, device.name, "", device.type,
                     device.apiVersion, device.driverVersion, "", driver.manifest);
        }
      }
    }
    if (!namesOnly_ && !unusable.empty()) fmt::print("\nInstalled, but with no device here:{}\n", unusable);
    return 0;
  }

 private:
  bool namesOnly_ = false;
};

const Registration<Devices> kDevices("devices", "List the drivers found, by the names that --driver and --against take",
                                     {{"", "Show each device, with its versions and its manifest"},
                                      {"--names", "Print one name a line, for a script"}});

}  // namespace
}  // namespace lanewise::cli
