// The walks of the commands that build acceleration structures, which vk.xml does not describe well enough.
#pragma once

#include "command/calls/functions.h"

namespace lanewise::calls {

void walkBuilds(Copier& copier, CmdBuildAccelerationStructuresKHR& command);
void walkBuilds(Copier& copier, CmdBuildAccelerationStructuresIndirectKHR& command);

}  // namespace lanewise::calls
