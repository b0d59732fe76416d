#include "jit/compiler/ray_stage.h"

#include <fmt/core.h>

#include "jit/abi/float_mode.h"
#include "jit/stages/rays/continuations.h"
#include "jit/stages/rays/kernel.h"

namespace lanewise::compiler {

Kernel compileRayKernel(const ir::Shader& shader, const abi::Layout& layout, const Options& options,
                        const stages::BoundImages* bound, uint32_t site) {
  const stages::Continuations continuations(shader);
  const ir::Shader part{.function = continuations.of(site), .stage = shader.stage, .subgroupSize = shader.subgroupSize};
  return compile(
      stages::buildRayKernel(part.function, site, continuations.frameRows(), layout, chooseWidth(part, options), bound),
      shader, site == abi::kEntrySite ? "" : fmt::format("site {} of ", site), options);
}

void compileEverySite(const ir::Shader& shader, const abi::Layout& layout, const Options& options) {
  const abi::FloatMode mode;
  const size_t last = stages::Continuations(shader).sites().size();
  for (uint32_t site = 0; site <= last; ++site) compileRayKernel(shader, layout, options, nullptr, site);
}

}  // namespace lanewise::compiler
