#include "jit/frontend/memory/variable.h"

#include "jit/frontend/module/size_limits.h"

namespace lanewise::frontend {

using ir::UInt;
using ir::Value;

PrivateVariable::PrivateVariable(ir::Builder& b, const DataType& type) {
  checkLimit(type.scalars, kMaxVariableScalars, "the number of scalars in a variable");
  checkLimit(type.leaves, kMaxValueParts, "the number of members in a variable");
  declare(b, type, 1);
}

void PrivateVariable::declare(ir::Builder& b, const DataType& type, uint64_t count) {
  if (type.leaves == 0) return;
  require(count != 0, "only a buffer can hold a runtime array");
  for (const ir::Type part : type.parts) leaves_.push_back({b.variable(part, count)});
  if (type.element) declare(b, *type.element, count * type.length);
  for (const Member& member : type.members) declare(b, *member.type, count);
}

Value PrivateVariable::read(uint64_t leaf, UInt index) { return index.builder().get(leaves_.at(leaf).storage, index); }

void PrivateVariable::write(uint64_t leaf, UInt index, Value value) {
  leaves_.at(leaf).isWritten = true;
  index.builder().set(leaves_[leaf].storage, value, index);
}

ConstantVariable::ConstantVariable(const DataType& type, const ir::Values& scalars) {
  require(type.leaves <= scalars.size(), "only a buffer can hold a runtime array");
  leaves_.resize(type.leaves);
  size_t next = 0;
  forEachElement(type, 0, 0U, [&](uint64_t leaf, unsigned) { leaves_[leaf].constants.push_back(scalars.at(next++)); });
}

Value ConstantVariable::read(uint64_t leaf, UInt index) {
  auto& [constants, table] = leaves_.at(leaf);
  ir::Builder& b = index.builder();
  const ir::Type type = constants.at(0)->type;
  index = min(index, constants.size() - 1);
  if (index.value()->isConst()) return constants[index.value()->imm];

  const unsigned size = bytesOf(storedType(type));
  if (!table) {
    std::vector<uint8_t> bytes;
    for (Value constant : constants) {
      for (unsigned byte = 0; byte < size; ++byte) bytes.push_back(constant->imm >> 8 * byte);
    }
    table = b.data(bytes);
  }
  return fromStored(b, type, b.load(storedType(type), *table, index * size));
}

Value toStored(ir::Builder& b, Value value) {
  return value->type == ir::Type::Bool ? b.select(value, b.i32(1), b.i32(0)) : value;
}

Value fromStored(ir::Builder& b, ir::Type type, Value stored) {
  return type == ir::Type::Bool ? b.emit(ir::Op::Ne, {stored, b.i32(0)}) : stored;
}

}  // namespace lanewise::frontend
