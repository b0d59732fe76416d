#include "jit/ir/value_table.h"

#include <algorithm>
#include <utility>

namespace lanewise::ir {
namespace {

uint32_t hashOf(const ValueTable::Key& key) {
  const auto mix = [](uint64_t hash) { return (hash ^ hash >> 32) * 0x9E3779B97F4A7C15; };
  uint64_t hash = mix(mix(key.imm) + (uint64_t{key.epoch} << 16 | uint64_t(key.op) << 8 | uint64_t(key.type)));
  for (Value arg : key.args) hash = mix(hash + arg->id);
  return hash >> 32;
}

}  // namespace

Value ValueTable::find(const Key& key) const {
  const uint32_t hash = hashOf(key);
  for (uint32_t number = latest_[hash & (latest_.size() - 1)]; number != 0; number = entries_[number - 1].earlier) {
    const Entry& entry = entries_[number - 1];
    if (entry.hash != hash || entry.epoch != key.epoch) continue;
    const Inst& inst = *entry.value;
    if (inst.op == key.op && inst.type == key.type && inst.imm == key.imm && std::ranges::equal(inst.args, key.args)) {
      return entry.value;
    }
  }
  return nullptr;
}

void ValueTable::link(uint32_t number) {
  Entry& entry = entries_[number - 1];
  entry.earlier = std::exchange(latest_[entry.hash & (latest_.size() - 1)], number);
}

Value ValueTable::add(Value value, uint32_t epoch) {
  if (2 * entries_.size() >= latest_.size()) {
    latest_.assign(4 * latest_.size(), 0);
    for (uint32_t number = 1; number <= entries_.size(); ++number) link(number);
  }
  entries_.push_back({value, epoch, hashOf({value->op, value->type, epoch, value->imm, value->args})});
  link(entries_.size());
  return value;
}

void ValueTable::shrinkTo(size_t size) {
  for (; entries_.size() > size; entries_.pop_back()) {
    latest_[entries_.back().hash & (latest_.size() - 1)] = entries_.back().earlier;
  }
}

}  // namespace lanewise::ir
