// The transfer command that render passes use too.
#pragma once

#include "runtime/vulkan/commands/execution.h"

namespace lanewise::vulkan {

struct ClearImage {
  exec::ImageBox box;
  std::array<uint32_t, 4> value;
  void run(Execution& execution) const;
};

}  // namespace lanewise::vulkan
