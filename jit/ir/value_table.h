// Finds an equal value for the builder to reuse. Values leave in the reverse of the order in which they came, as the
// regions that hold them end, so the table is a stack with a hash chain through it.
#pragma once

#include "jit/ir/function.h"

namespace lanewise::ir {

class ValueTable {
 public:
  /// `epoch` tells loads apart when memory may have changed between them.
  struct Key {
    Op op;
    Type type;
    uint32_t epoch;
    uint64_t imm;
    std::span<const Value> args;
  };

  /// Null if there is none.
  Value find(const Key& key) const;
  Value add(Value value, uint32_t epoch = 0);

  size_t size() const { return entries_.size(); }
  void shrinkTo(size_t size);

 private:
  struct Entry {
    Value value;
    uint32_t epoch;
    uint32_t hash;
    uint32_t earlier;  ///< In the same chain. Entries count from 1.
  };
  void link(uint32_t number);

  std::vector<Entry> entries_;
  std::vector<uint32_t> latest_ = std::vector<uint32_t>(64);  ///< By the low bits of the hash.
};

}  // namespace lanewise::ir
