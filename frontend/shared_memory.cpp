#include "frontend/shared_memory.h"

#include <algorithm>

#include "frontend/checks/shadow_memory.h"
#include "frontend/pointers.h"
#include "frontend/size_limits.h"
#include "jit/abi/align.h"

namespace lanewise::frontend {
namespace {

/// Variables that are blocks have an explicit layout, and all alias at the start.
bool isBlock(const Module& module, const DataType& type) {
  return module.has(type.innermost().id, spv::Decoration::Block);
}

void noteStrides(Context& context, const DataType& type, std::set<Id>& seen) {
  if (!seen.insert(type.id).second) return;
  if (type.kind == DataType::Array) {
    context.sharedStrides[type.element->id] = type.stride;
    noteStrides(context, *type.element, seen);
  }
  for (const Member& member : type.members) noteStrides(context, *member.type, seen);
}

/// The size of the smallest scalar in a type, or 4 if that is less.
uint32_t granuleOf(const DataType& type, std::set<Id>& seen) {
  uint32_t bytes = 4;
  if (!seen.insert(type.id).second) return bytes;
  if (type.kind == DataType::Scalar) bytes = std::min(bytes, bytesOf(storedType(type.component)));
  if (type.element) bytes = granuleOf(*type.element, seen);
  for (const Member& member : type.members) bytes = std::min(bytes, granuleOf(*member.type, seen));
  return bytes;
}

void addShadow(Context& context, const Instructions& declarations, std::span<const uint32_t> offsets) {
  uint32_t granule = 4;
  std::set<Id> seen;
  std::vector<Extent> initialized;
  for (size_t i = 0; i < declarations.size(); ++i) {
    const DataType& type = context.pointeeOf(context.object(declarations[i]->result));
    granule = std::min(granule, granuleOf(type, seen));
    // Blocks alias, and one's initializer covers them all.
    const uint32_t bytes = isBlock(context.module, type) ? context.shader.sharedBytes : type.bytes;
    if (declarations[i]->operands.size() > 1) initialized.push_back({offsets[i], bytes});
  }
  context.shadow = std::make_unique<ShadowMemory>(context, granule, std::move(initialized));
}

}  // namespace

void layOutSharedMemory(Context& context, const Instructions& declarations) {
  std::vector<uint32_t> offsets;
  std::set<Id> seen;
  uint64_t end = 0;
  for (const Instruction* declaration : declarations) {
    within(*declaration, [&] {
      const DataType& type = context.pointeeOf(nullPointer(context, *declaration));
      const bool aliases = isBlock(context.module, type);
      if (!aliases) noteStrides(context, type, seen);
      const uint64_t alignment = type.bytes >= kSharedAlignment ? kSharedAlignment : type.alignment;
      offsets.push_back(aliases ? 0 : abi::roundUp(end, alignment));
      end = std::max(end, offsets.back() + type.bytes);
      checkLimit(end, kMaxSharedBytes, "the number of bytes of shared memory");
    });
  }
  context.shader.sharedBytes = end;
  for (size_t i = 0; i < declarations.size(); ++i) {
    const ir::Memory memory{context.b.emit(ir::Op::SharedBase), context.b.i32(end), {ir::Space::Local}};
    context.defineGlobal(declarations[i]->result, memoryPointer(context, *declarations[i], memory, offsets[i]));
  }
  if (context.source.checks && end != 0) addShadow(context, declarations, offsets);
}

}  // namespace lanewise::frontend
