#include "tools/bare/probes.h"

#include "tools/bare/probe_writer.h"

namespace lanewise::bare {

using workload::Probe;

std::vector<Probe> makeProbes(const shader::Spirv& words, size_t entryPoint, size_t shader) {
  const spirv::Module module(words);
  const spirv::Reflection reflection(module, module.entryPoints().at(entryPoint));
  std::vector<Probe> probes;
  for (int choice = 0; choice < kChoices; ++choice) {
    if (auto variant = probeUndefinedValues(reflection, choice))
      probes.push_back({Probe::Kind::Undefined, shader, std::move(*variant)});
    if (auto variant = probeRounding(reflection, choice))
      probes.push_back({Probe::Kind::Rounding, shader, std::move(*variant)});
  }
  return probes;
}

}  // namespace lanewise::bare
