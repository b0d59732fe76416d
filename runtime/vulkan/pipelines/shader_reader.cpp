#include "runtime/vulkan/pipelines/shader_reader.h"

#include "jit/compiler/shader_cache.h"
#include "runtime/vulkan/descriptors/descriptor_layout.h"
#include "runtime/vulkan/descriptors/heap_mapping.h"
#include "runtime/vulkan/device/device.h"
#include "runtime/vulkan/pipelines/pipeline_cache.h"

namespace lanewise::vulkan {

ShaderReader::ShaderReader(Device& device, const PipelineCache* cache, VkPipelineCreateFlags2 flags)
    : device_(device),
      cache_(cache != nullptr ? cache->kernels.get() : nullptr),
      flags_(flags),
      options_(device.compilerOptions) {
  options_.monitor = device.monitor;
  if (cache != nullptr) options_.caches.insert(options_.caches.begin(), cache->kernels);
}

std::unique_ptr<compiler::CompiledStage> ShaderReader::read(ShaderStage stage, const PipelineLayout* layout) {
  frontend::Source& source = stage.source;
  source.usesHeaps = (flags_ & VK_PIPELINE_CREATE_2_DESCRIPTOR_HEAP_BIT_EXT) != 0;
  source.viewIndexIsDeviceIndex = (flags_ & VK_PIPELINE_CREATE_VIEW_INDEX_FROM_DEVICE_INDEX_BIT) != 0;
  const compiler::CachedShader shader(source, options_);
  if (shader.origin() == nullptr && (flags_ & VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT) != 0)
    throw CompileRequired();
  ++shaders_;
  if (cache_ != nullptr && shader.origin() == cache_) ++hits_;
  ir::Shader code = shader.get();
  abi::Layout bindings = source.usesHeaps    ? layoutOf(device_, code.function, stage.heapMappings)
                         : layout != nullptr ? layout->bindings
                                             : abi::Layout();
  return std::make_unique<compiler::CompiledStage>(std::move(code), std::move(bindings), options_);
}

}  // namespace lanewise::vulkan
