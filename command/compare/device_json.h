// A device as a JSON value, which recordings and reports both hold.
#pragma once

#include <nlohmann/json.hpp>

#include "command/vk/outcome.h"

namespace lanewise::vk {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceInfo, name, type, driverVersion, apiVersion, subgroupSize)

}  // namespace lanewise::vk
