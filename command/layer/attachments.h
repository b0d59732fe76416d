// The attachments of a pass, from the command that begins it.
#pragma once

#include "command/layer/accesses.h"

namespace lanewise::layer {

std::vector<AttachmentUse> attachmentsOf(const Held& command, const VkRenderPassBeginInfo& begin);
std::vector<AttachmentUse> attachmentsOf(const Held& command, const VkRenderingInfo& begin);

}  // namespace lanewise::layer
