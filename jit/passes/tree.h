// Facts about a function's control flow that several passes need.
#pragma once

#include "jit/ir/function.h"

namespace lanewise::passes {

/// A table with an entry for each instruction of one function.
template <typename T>
class InstMap {
 public:
  explicit InstMap(const ir::Function& function, const T& initial = {}) : entries_(function.size(), Entry{initial}) {}
  T& operator[](const ir::Inst* inst) { return entries_[inst->id].value; }
  const T& operator[](const ir::Inst* inst) const { return entries_[inst->id].value; }

 private:
  struct Entry {
    T value;
  };
  std::vector<Entry> entries_;
};

class Tree {
 public:
  explicit Tree(const ir::Function& function);

  /// The construct whose region holds the value; for a parameter, its owner. Null for the root and for leaves.
  ir::Inst* parent(const ir::Inst* inst) const { return nodes_[inst].parent; }
  std::span<ir::Inst* const> exits(const ir::Inst* construct) const { return nodes_[construct].exits; }
  /// The sum of the operations' costs, with each loop's body counted once.
  uint32_t size(const ir::Inst* inst) const { return nodes_[inst].size; }
  /// Whether it is a loop, or has one inside.
  bool hasLoop(const ir::Inst* inst) const { return nodes_[inst].hasLoop; }
  bool isInside(const ir::Inst* value, const ir::Inst* construct) const;

 private:
  struct Node {
    ir::Inst* parent = nullptr;
    std::vector<ir::Inst*> exits;
    uint32_t size = 0;
    bool hasLoop = false;
  };
  void add(ir::Inst* inst, ir::Inst* parent);

  InstMap<Node> nodes_;
};

}  // namespace lanewise::passes
