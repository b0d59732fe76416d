// The condition and the query that enclose a draw or a dispatch.
#pragma once

#include "command/vk/context.h"

namespace lanewise::vk {

class Scopes {
 public:
  Scopes(Context& context, const workload::Command& command);

  bool empty() const { return !command_.condition && !command_.query; }
  // Unless empty(), both are called outside a render pass, where a query stays one query under multiview.
  void begin();
  void end();

 private:
  Context& context_;
  const workload::Command& command_;
  VkQueryPool pool_ = VK_NULL_HANDLE;
};

}  // namespace lanewise::vk
