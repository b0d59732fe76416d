// Cuts one step out of a program.
#pragma once

#include "command/layer/device.h"
#include "command/layer/steps.h"

namespace lanewise::layer {

// Adds the buffers that commands name to the step's accesses. Throws, with the reason, if the step cannot run alone.
calls::Excerpt extract(const Device& device, Commands commands, FoundStep& found);

}  // namespace lanewise::layer
