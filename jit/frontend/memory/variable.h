// Variables that belong to one invocation. They have no bytes: each leaf of the type is an array of scalars, and a
// pointer is a leaf and an index. Stepping into an array of n makes the index `index * n + i`.
#pragma once

#include "jit/frontend/values/types.h"
#include "jit/ir/typed.h"

namespace lanewise::frontend {

/// Calls `visit(leaf, index)` for each scalar of a value that lies at the given place, in the value's order.
template <typename Index, typename Visit>
void forEachElement(const DataType& type, uint64_t leaf, Index index, Visit&& visit) {
  for (size_t part = 0; part < type.parts.size(); ++part) visit(leaf + part, index);
  for (uint32_t i = 0; i < type.length; ++i) forEachElement(*type.element, leaf, index * type.length + i, visit);
  for (const Member& member : type.members) forEachElement(*member.type, leaf + member.firstLeaf, index, visit);
}

class Variable {
 public:
  virtual ~Variable() = default;
  virtual ir::Value read(uint64_t leaf, ir::UInt index) = 0;
  virtual void write(uint64_t leaf, ir::UInt index, ir::Value value) = 0;

  /// Whether it is an array by vertex. A pointer keeps the index into that array apart from its other indices.
  virtual bool isPerVertex() const { return false; }
  /// Sets the vertex of the reads and writes that follow. With null, their indices span all vertices.
  virtual void chooseVertex(ir::Value) {}
};

/// A variable of the storage class Function, Private or Output. It is declared where the builder stands.
class PrivateVariable : public Variable {
 public:
  PrivateVariable(ir::Builder& b, const DataType& type);
  ir::Value read(uint64_t leaf, ir::UInt index) override;
  void write(uint64_t leaf, ir::UInt index, ir::Value value) override;
  /// Whether any code so far writes the leaf.
  bool isWritten(uint64_t leaf) const { return leaves_.at(leaf).isWritten; }

 private:
  struct Leaf {
    ir::Value storage;
    bool isWritten = false;
  };
  void declare(ir::Builder& b, const DataType& type, uint64_t count);

  std::vector<Leaf> leaves_;
};

/// A variable that only ever holds one constant. All lanes look it up in one table, and none has to fill it.
class ConstantVariable : public Variable {
 public:
  ConstantVariable(const DataType& type, const ir::Values& scalars);
  ir::Value read(uint64_t leaf, ir::UInt index) override;
  void write(uint64_t, ir::UInt, ir::Value) override {}

 private:
  struct Leaf {
    ir::Values constants;
    std::optional<ir::Memory> table;
  };
  std::vector<Leaf> leaves_;
};

/// Between a value and the form that memory holds.
ir::Value toStored(ir::Builder& b, ir::Value value);
ir::Value fromStored(ir::Builder& b, ir::Type type, ir::Value stored);

}  // namespace lanewise::frontend
