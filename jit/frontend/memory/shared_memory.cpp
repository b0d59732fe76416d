#include "jit/frontend/memory/shared_memory.h"

#include <algorithm>

#include "jit/abi/align.h"
#include "jit/frontend/checks/shadow_memory.h"
#include "jit/frontend/memory/pointers.h"
#include "jit/frontend/module/size_limits.h"

namespace lanewise::frontend {
namespace {

/// Variables that are blocks have an explicit layout.
bool isBlock(const Module& module, const DataType& type) {
  return module.has(type.innermost().id, spv::Decoration::Block);
}

/// Blocks all alias at the start. Only a module with untyped pointers may keep some apart.
bool aliases(Context& context, const Instruction& declaration) {
  const Module& module = context.module;
  return within(declaration, [&] { return isBlock(module, context.pointeeOf(nullPointer(context, declaration))); }) &&
         (module.has(declaration.result, spv::Decoration::Aliased) || !module.hasUntypedPointers());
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
  uint32_t granule = context.module.hasUntypedPointers() ? 1 : 4;
  std::set<Id> seen;
  std::vector<Extent> initialized;
  for (size_t i = 0; i < declarations.size(); ++i) {
    const DataType& type = context.pointeeOf(context.object(declarations[i]->result));
    granule = std::min(granule, granuleOf(type, seen));
    // Blocks alias, and one's initializer covers them all.
    const uint32_t bytes = aliases(context, *declarations[i]) ? context.shader.sharedBytes : type.bytes;
    if (declarations[i]->initializer() != 0) initialized.push_back({offsets[i], bytes});
  }
  context.shadow = std::make_unique<ShadowMemory>(context, granule, std::move(initialized));
}

}  // namespace

void layOutSharedMemory(Context& context, Instructions declarations) {
  std::ranges::sort(declarations, {},
                    [&](const Instruction* each) { return std::pair(!aliases(context, *each), each->result); });
  std::vector<uint32_t> offsets;
  std::set<Id> seen;
  uint64_t end = 0;
  for (const Instruction* declaration : declarations) {
    within(*declaration, [&] {
      const DataType& type = context.pointeeOf(nullPointer(context, *declaration));
      if (!isBlock(context.module, type)) noteStrides(context, type, seen);
      const uint64_t alignment = type.bytes >= kSharedAlignment ? kSharedAlignment : type.alignment;
      offsets.push_back(aliases(context, *declaration) ? 0 : abi::roundUp(end, alignment));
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
