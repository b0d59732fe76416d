// A bare compute shader: one dispatch, of a few workgroups unless an option says how many.
#include <algorithm>

#include "command/bare/lowering.h"

namespace lanewise::bare {

using namespace workload;

void lowerComputeShader(Lowering& lowering) {
  const spirv::Reflection& shader = lowering.shader;
  const std::array<uint32_t, 3> local = shader.workgroupSize();
  std::array<uint32_t, 3> groups = {1, 1, 1};
  if (!lowering.options.groups.empty()) {
    std::ranges::copy(parseIntegers(lowering.options.groups, ',', 3, "--groups X[,Y[,Z]]"), groups.begin());
  } else if (shader.reads(spv::BuiltInGlobalInvocationId) || shader.reads(spv::BuiltInWorkgroupId)) {
    // Workgroups that cannot tell each other apart would only race.
    groups = local[1] > 1 ? std::array{2u, 2u, 1u} : std::array{4u, 1u, 1u};
  }
  double invocations = 1;
  for (size_t i = 0; i < 3; ++i) invocations *= static_cast<double>(local[i]) * groups[i];
  lowering.invocations = static_cast<uint64_t>(std::min<double>(invocations, kMaxResourceBytes));
  lowering.pipeline.workgroupSize = local;
  lowering.pipeline.sharedBytes = shader.sharedBytes();
  bindResources(lowering);
  lowering.workload.commands.push_back({Dispatch{0, groups}});
}

}  // namespace lanewise::bare
