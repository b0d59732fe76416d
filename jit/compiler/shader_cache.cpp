#include "jit/compiler/shader_cache.h"

#include <fmt/ranges.h>

#include "jit/compiler/monitor.h"
#include "jit/ir/serialize.h"

namespace lanewise::compiler {
namespace {

Digest digestOfSource(const frontend::Source& source) {
  // Robustness matters only to checking mode.
  const auto& [words, entryPoint, stage, specialization, subgroupSize, viewIndexIsDeviceIndex, checks, name, robustness,
               addressesArePointers, usesHeaps] = source;
  const Digest module = digestOf({reinterpret_cast<const char*>(words.data()), words.size_bytes()});
  return digestOf(fmt::format("shader {} {} {} {} {} {} {} {} {} {}{}{}", compilerVersion(), module,
                              stage ? static_cast<int>(*stage) : -1, specialization, subgroupSize,
                              viewIndexIsDeviceIndex, checks, addressesArePointers, usesHeaps, entryPoint, '\0', name));
}

}  // namespace

CachedShader::CachedShader(const frontend::Source& source, const Options& options)
    : source_(source), options_(options) {
  // Checking mode reports an invalid module as it reads it.
  if (options.caches.empty() || watchesPasses(options) || (options.monitor && options.monitor->settings.checks)) return;
  key_ = digestOfSource(source);
  hit_ = findAndShare(*key_, options);
}

ir::Shader CachedShader::get() const {
  if (hit_) return ir::deserialize(hit_->binary.object);
  ir::Shader shader = readShader(source_, options_);
  if (!key_) return shader;
  const Binary binary{.key = *key_, .object = ir::serialize(shader)};
  for (const auto& cache : options_.caches) cache->insert(binary);
  return shader;
}

}  // namespace lanewise::compiler
