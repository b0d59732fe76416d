// With descriptor heaps a shader has no pipeline layout. Its own mappings give it one.
#pragma once

#include "jit/abi/heaps.h"
#include "jit/ir/function.h"
#include "runtime/vulkan/entry/object.h"

namespace lanewise::vulkan {

/// Those in the pNext chain of a stage or a shader object.
std::vector<abi::HeapMapping> heapMappingsIn(Device& device, const void* chain);

/// Of the bindings that the function uses. Throws if one has no mapping that suits it.
abi::Layout layoutOf(Device& device, const ir::Function& function, std::span<const abi::HeapMapping> mappings);

/// One mapping for each binding of a layout from `layoutOf`, with nothing in it that the binding does not depend on.
std::vector<abi::HeapMapping> usedMappings(const abi::Layout& layout, std::span<const abi::HeapMapping> mappings);

}  // namespace lanewise::vulkan
