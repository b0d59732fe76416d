// Each element of a promoted variable is a slot that holds its current value during the walk. A construct gets a
// result, and a loop a parameter too, for every outer slot that is written inside it. Later passes drop the idle ones.
#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include "jit/ir/error.h"
#include "jit/ir/rewriter.h"
#include "jit/ir/typed.h"
#include "jit/passes/instructions.h"
#include "jit/passes/passes.h"
#include "jit/passes/tree.h"

namespace lanewise::passes {
namespace {

using namespace ir;

/// Up to this size, choosing among the elements is cheaper than a gather.
constexpr uint64_t kMaxChosenElements = 4;
/// A table of constants is stored whole, however few of its elements are set.
constexpr uint64_t kMaxTableElements = 1 << 16;

class Promote : public Rewriter {
 public:
  Promote(const Function& source, Builder& builder) : Rewriter(source, builder), uses_(source), written_(source) {
    noteUses(source.root()->nest->body);
    for (const Inst* inst : source.root()->nest->body) collectWrites(inst);
  }

 private:
  using Slot = uint32_t;
  struct Uses {
    bool indexedGet = false;
    bool indexedSet = false;
    bool isTable = true;  ///< Only constants are stored, and all of them on every path to an indexed read.
    std::set<const Region*> setIn;
    std::map<uint64_t, Slot> slots;  ///< By element. One that is never set has none, and is zero.
  };

  void noteUses(const Region& region) {
    open_.insert(&region);
    for (const Inst* inst : region) {
      if (inst->op == Op::Get && !inst->args[1]->isConst()) {
        Uses& uses = uses_[inst->args[0]];
        uses.indexedGet = true;
        uses.isTable = uses.isTable && std::ranges::includes(open_, uses.setIn);
      } else if (inst->op == Op::Set) {
        Uses& uses = uses_[inst->args[0]];
        uses.indexedSet |= !inst->args[1]->isConst();
        uses.isTable &= inst->args[2]->isConst() && !uses.indexedGet;
        uses.setIn.insert(&region);
      } else if (inst->kind() == kConstruct) {
        noteUses(inst->nest->body);
        noteUses(inst->nest->otherwise);
      }
    }
    open_.erase(&region);
  }

  bool isPromoted(const Inst* variable) const {
    const Uses& uses = uses_[variable];
    // To choose a matrix is to copy it. That is bearable for a read, but a write would copy every element.
    if (variable->type == Type::Matrix && variable->imm > 1) {
      return !uses.indexedSet && (!uses.indexedGet || variable->imm <= kMaxChosenElements);
    }
    const bool isTable = uses.isTable && variable->imm <= kMaxTableElements;
    return variable->imm <= kMaxChosenElements || (!uses.indexedSet && (!uses.indexedGet || isTable));
  }

  /// The first and last element that an access may touch.
  static std::pair<uint64_t, uint64_t> reach(const Inst* variable, Value index) {
    const uint64_t last = std::min(index->limit, variable->imm - 1);
    return {index->isConst() ? last : 0, last};
  }

  const std::vector<Slot>& collectWrites(const Inst* inst) {
    std::vector<Slot>& slots = written_[inst];
    if (inst->op == Op::Set && isPromoted(inst->args[0])) {
      const auto [first, last] = reach(inst->args[0], inst->args[1]);
      for (uint64_t element = first; element <= last; ++element) {
        const auto [entry, isNew] = uses_[inst->args[0]].slots.emplace(element, owners_.size());
        if (isNew) owners_.push_back(inst->args[0]);
        slots.push_back(entry->second);
      }
    } else if (inst->kind() == kConstruct) {
      for (const Region* region : {&inst->nest->body, &inst->nest->otherwise}) {
        for (const Inst* child : *region) std::ranges::copy(collectWrites(child), std::back_inserter(slots));
      }
      // Ids follow program order, so a variable that is declared inside has a greater one.
      std::erase_if(slots, [&](Slot slot) { return owners_[slot]->id > inst->id; });
      std::ranges::sort(slots);
      slots.erase(std::unique(slots.begin(), slots.end()), slots.end());
    }
    current_.resize(owners_.size());
    return slots;
  }

  void visit(Inst* inst) override {
    if (inst->kind() == kConstruct) return construct(inst);
    if (inst->kind() == kTerminator) {
      const Values values = withSlots(inst->args, inst->target);
      return inst->op == Op::Exit ? b.exit(mapped(inst->target), values) : b.repeat(values);
    }
    if (inst->op == Op::Variable && isPromoted(inst)) {
      for (const auto& [element, slot] : uses_[inst].slots) current_[slot] = b.constant(inst->type, 0);
      return;
    }
    if ((inst->op != Op::Get && inst->op != Op::Set) || !isPromoted(inst->args[0])) return copy(inst);
    const UInt index = min(UInt(b, mapped(inst->args[1])), inst->args[0]->imm - 1);
    if (inst->op == Op::Get) return map(inst, get(inst->args[0], index));
    const auto [first, last] = reach(inst->args[0], inst->args[1]);
    for (uint64_t element = first; element <= last; ++element) {
      Value& value = current_[uses_[inst->args[0]].slots.at(element)];
      value = b.select(index == element, mapped(inst->args[2]), value);
    }
  }

  Value get(const Inst* variable, UInt index) {
    const auto& slots = uses_[variable].slots;
    Value chosen = b.constant(variable->type, 0);
    if (index.value()->isConst()) {
      const auto found = slots.find(index.value()->imm);
      return found == slots.end() ? chosen : current_[found->second];
    }
    const auto isConstant = [&](const auto& entry) { return current_[entry.second]->isConst(); };
    if (slots.size() > kMaxChosenElements && std::ranges::all_of(slots, isConstant)) return lookUp(variable, index);
    for (const auto& [element, slot] : slots) {
      const bool isDefault = element == 0 && slots.size() == variable->imm;
      chosen = isDefault ? current_[slot] : b.select(index == element, current_[slot], chosen);
    }
    return chosen;
  }

  Value lookUp(const Inst* variable, UInt index) {
    const Type type = storedType(variable->type);
    std::vector<uint8_t> bytes(variable->imm * bytesOf(type));
    for (const auto& [element, slot] : uses_[variable].slots) {
      std::memcpy(&bytes[element * bytesOf(type)], &current_[slot]->imm, bytesOf(type));
    }
    Value value = b.load(type, b.data(bytes), index * bytesOf(type));
    return variable->type == Type::Bool ? (UInt(b, value) != 0).value() : value;
  }

  /// The values that a jump carries to a construct: its own, then those of the construct's slots.
  Values withSlots(std::span<const Value> own, const Inst* construct) {
    Values values = mapped(own);
    for (const Slot slot : written_[construct]) values.push_back(current_[slot]);
    return values;
  }

  void receive(std::span<const Value> own, const Inst* construct, std::span<const Value> values) {
    map(own, values);
    size_t next = own.size();
    for (const Slot slot : written_[construct]) current_[slot] = values[next++];
  }

  void construct(Inst* inst) {
    const Nest& nest = *inst->nest;
    if (written_[inst].empty()) return copy(inst);
    const Values before = withSlots({}, inst);
    std::vector<Type> types = typesOf(nest.results);
    for (Value value : before) types.push_back(value->type);

    map(inst, inst->op == Op::If     ? b.beginIf(mapped(inst->args[0]), types)
              : inst->op == Op::Loop ? b.beginLoop(withSlots(inst->args, inst), types)
                                     : b.beginScope(types));
    ensure(inst->op != Op::Workgroup, "a workgroup sets a variable from outside it");
    if (inst->op == Op::Loop) receive(nest.parameters, inst, mapped(inst)->nest->parameters);
    visitAll(nest.body);
    if (inst->op == Op::If) {
      b.beginElse();
      receive({}, inst, before);
      visitAll(nest.otherwise);
    }
    receive(nest.results, inst, b.end());
  }

  InstMap<Uses> uses_;
  std::set<const Region*> open_;
  InstMap<std::vector<Slot>> written_;
  std::vector<const Inst*> owners_;  ///< By slot, its variable.
  Values current_;                   ///< By slot.
};

}  // namespace

Function promote(const Function& function) { return rewrite<Promote>(function); }

}  // namespace lanewise::passes
