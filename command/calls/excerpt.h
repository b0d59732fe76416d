// One pass or dispatch of a program, with all that it needs to run alone.
#pragma once

#include <string>

#include "command/calls/copy.h"
#include "command/calls/region.h"

namespace lanewise::calls {

// The blocks of a Copy. Each handle in them is 0, or 1 + the index of the call in `setUp` that made its object.
struct StoredCall {
  std::string command;  // Empty for a structure.
  std::vector<Block> blocks;
};

// What the commands read or write of one resource. The region's handle is numbered as in a StoredCall.
struct Footprint {
  Region region;
  VkImageLayout layoutBefore = VK_IMAGE_LAYOUT_UNDEFINED, layoutAfter = VK_IMAGE_LAYOUT_UNDEFINED;
  bool isRead = false;  // Its content before the commands counts.
  bool isWritten = false;
};

struct Excerpt {
  std::vector<std::string> features;  // And extensions, which the program had enabled.
  std::vector<StoredCall> setUp;      // Create infos, and writes of descriptors.
  std::vector<StoredCall> commands;
  std::vector<Footprint> footprints;
};

}  // namespace lanewise::calls
