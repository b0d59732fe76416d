#include "command/bare/probes.h"

#include "command/bare/probe_writer.h"

namespace lanewise::bare {
namespace {

using workload::Probe;

struct Series {
  Probe::Kind kind;
  int choices;
  std::optional<shader::Spirv> (*write)(const spirv::Reflection&, int choice);
};

// In the order in which they must run. Any change to a shader may change its rounding, so that is measured first.
constexpr Series kSeries[] = {{Probe::Kind::Rounding, kChoices, probeRounding},
                              {Probe::Kind::Noise, 8, probeNoise},
                              {Probe::Kind::Undefined, kChoices, probeUndefinedValues}};

using Entries = std::map<size_t, spirv::Reflection>;  // By shader.

std::vector<Probe> writeProbes(const Entries& entries, std::span<const Series> allSeries) {
  std::vector<Probe> probes;
  for (const Series& series : allSeries) {
    for (int choice = 0; choice < series.choices; ++choice) {
      Probe probe{series.kind};
      for (const auto& [shader, reflection] : entries) {
        if (auto variant = series.write(reflection, choice)) probe.shaders[shader] = std::move(*variant);
      }
      if (!probe.shaders.empty()) probes.push_back(std::move(probe));
    }
  }
  return probes;
}

}  // namespace

std::vector<Probe> makeProbes(const shader::Spirv& words, size_t entryPoint, size_t shader) {
  const spirv::Module module(words);
  const spirv::EntryPoint entry = module.entryPoints().at(entryPoint);
  Entries entries;
  entries.try_emplace(shader, module, entry);
  return writeProbes(entries, kSeries);
}

std::vector<Probe> makeScriptProbes(const workload::Workload& script) {
  std::map<size_t, spirv::Module> modules;
  Entries entries;
  for (const workload::Pipeline& pipeline : script.pipelines) {
    for (const workload::ShaderStage& stage : pipeline.stages) {
      if (stage.stage != shader::Stage::Fragment && stage.stage != shader::Stage::Compute) continue;
      const spirv::Module& module = modules.try_emplace(stage.shader, script.shaders[stage.shader].words).first->second;
      entries.try_emplace(stage.shader, module, *module.findEntryPoint(stage.entryPoint, stage.stage));
    }
  }
  return writeProbes(entries, std::span(kSeries).first(2));
}

}  // namespace lanewise::bare
