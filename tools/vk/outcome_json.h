// Outcomes as JSON values, for the pipe from a child process and for recordings.
#pragma once

#include <nlohmann/json.hpp>

#include "tools/vk/outcome.h"

namespace lanewise::vk {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceInfo, name, type, driverVersion, apiVersion, subgroupSize)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Repetition, upload, execute, download)

}  // namespace lanewise::vk
