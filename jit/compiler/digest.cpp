#include "jit/compiler/digest.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>
#include <string>

#include "jit/ir/function.h"
#include "jit/llvm/backend.h"
#include "target/cpu.h"

namespace lanewise::compiler {
namespace {

class Description {
 public:
  Description(const ir::Function& function, const target::Target& target) : bytes_(compilerVersion()) {
    append(target.level, target.hasByteDot, target.hasPatterns, target.strips, function.width, function.scratchBytes,
           function.laneOrder, function.stoppable, function.masked);
    appendTables(function.lanes);
    appendTables(function.data);
    appendList(function.imageOps);
    instruction(function.root());
    ir::forEachInst(function.root(), [&](const ir::Inst* inst) { instruction(inst); });
  }

  std::string_view bytes() const { return bytes_; }

 private:
  template <typename... Fields>
  void append(const Fields&... fields) {
    static_assert((std::has_unique_object_representations_v<Fields> && ...));
    (bytes_.append(reinterpret_cast<const char*>(&fields), sizeof fields), ...);
  }

  void appendList(const auto& list) {
    append(list.size());
    for (const auto& entry : list) append(entry);
  }

  void appendTables(const auto& tables) {
    append(tables.size());
    for (const auto& table : tables) appendList(table);
  }

  /// Leaves and projections stand in no region, so each use describes its value in full.
  void values(std::span<const ir::Value> list) {
    append(static_cast<uint32_t>(list.size()));
    for (const ir::Inst* value : list) append(value->id, value->op, value->type, value->imm);
  }

  void instruction(const ir::Inst* inst) {
    append(inst->id, inst->op, inst->type, inst->imm, inst->target ? inst->target->id : 0, inst->nest != nullptr);
    values(inst->args);
    if (!inst->nest) return;
    append(inst->nest->body.size(), inst->nest->otherwise.size());
    values(inst->nest->parameters);
    values(inst->nest->results);
  }

  std::string bytes_;
};

}  // namespace

Digest digestOf(std::string_view bytes) { return std::bit_cast<Digest>(XXH3_128bits(bytes.data(), bytes.size())); }

std::string_view compilerVersion() {
  // It is never destroyed, so that the process may exit while a thread compiles.
  static const auto* version = new std::string(
      std::string(backend::llvmVersion()) + " for machine " + std::to_string(target::kElfMachine) + " from " +
#include "source_hash.inc"
  );
  return *version;
}

Digest digestOf(const ir::Function& function, const target::Target& target) {
  return digestOf(Description(function, target).bytes());
}

}  // namespace lanewise::compiler
