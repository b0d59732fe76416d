#include "jit/ir/function.h"

#include <algorithm>

namespace lanewise::ir {

std::vector<Type> typesOf(std::span<const Value> values) {
  std::vector<Type> types;
  types.reserve(values.size());
  for (Value value : values) types.push_back(value->type);
  return types;
}

Function::Function(const Attributes& attributes)
    : Attributes(attributes), storage_(std::make_unique<Storage>()), root_(create(Op::Scope, Type::Void)) {
  createNest(root_);
}

Inst* Function::create(Op op, Type type, std::span<const Value> args, uint64_t imm) {
  const auto id = static_cast<uint32_t>(size());
  Value* copy = std::pmr::polymorphic_allocator<Value>(&storage_->operands).allocate(args.size());
  std::ranges::copy(args, copy);
  return &storage_->instructions.emplace_back(
      Inst{.op = op, .type = type, .id = id, .imm = imm, .limit = onesOf(type), .args = {copy, args.size()}});
}

Nest* Function::createNest(Inst* owner) { return owner->nest = &storage_->nests.emplace_back(); }

}  // namespace lanewise::ir
