// Deals the elements of a copy to shared memory out to the lanes anew, so that it needs no shuffles.
//
// Model. Each lane loads n neighbouring elements, perhaps converts them, and stores them next to each other, as in
// `tile[i] = f16vec4(data[j])`. The back ends would sort the elements into n vectors and back. But it does not matter
// which lane moves an element. Counted lane after lane, access k of the new code moves those from k * width on.
//
//   lane        0     1     2     3              lane      0  1  2  3
//   access 0    0     2     4     6       =>     access 0  0  1  2  3
//   access 1    1     3     5     7              access 1  4  5  6  7
//
// Soundness. All lanes are active, nothing that could write the source lies between a load and its store, and no two
// elements have the same destination. So the same elements go to the same places, each with its own bounds test.
#include <set>

#include "jit/ir/rewriter.h"
#include "jit/ir/typed.h"
#include "jit/passes/accesses.h"
#include "jit/passes/instructions.h"
#include "jit/passes/passes.h"
#include "jit/passes/spans.h"

namespace lanewise::passes {
namespace {

using namespace ir;

/// The load whose value a store of all lanes copies, or null.
Value sourceOf(const Inst* store) {
  if (store->op != Op::Store || store->access().space != Space::Local || !store->args.back()->isConst(1))
    return nullptr;
  Value value = store->args[kStored];
  if (value->op == Op::FConvert) value = value->args[0];
  return value->op == Op::Load && value->isPure() && value->args.back()->isConst(1) ? value : nullptr;
}

class DealCopies : public Rewriter {
 public:
  DealCopies(const Function& source, Builder& builder)
      : Rewriter(source, builder), shapes_(source), accesses_(source, shapes_), uses_(source), writesBefore_(source) {
    forEachOperand(source.root(), [&](const Inst* operand) { ++uses_[operand]; });
    uint32_t writes = 0;
    countWrites(source.root()->nest->body, writes);
  }

 private:
  /// The start and the end of a region count as writes.
  void countWrites(const Region& region, uint32_t& writes) {
    ++writes;
    for (const Inst* inst : region) {
      writesBefore_[inst] = writes;
      if (endsSpans(inst, Space::Constant)) ++writes;
      if (inst->kind() != kConstruct) continue;
      countWrites(inst->nest->body, writes);
      countWrites(inst->nest->otherwise, writes);
    }
    ++writes;
  }

  void visit(Inst* inst) override {
    if (!sourceOf(inst) || !isCopy(accesses_.groupOf(inst))) return copy(inst);
    const AccessGroup& group = accesses_.groupOf(inst);
    if (inst != group.leader) return;
    const Inst* store = group.members[0].inst;
    const Inst* load = sourceOf(store);
    const auto count = static_cast<unsigned>(group.members.size());
    Values values;
    for (unsigned k = 0; k < count; ++k) {
      Value loaded = b.emit(Op::Load, load->type, dealt(load, count, k), load->imm);
      values.push_back(store->args[kStored] == load ? loaded
                                                    : b.emit(Op::FConvert, store->args[kStored]->type, {loaded}));
    }
    for (unsigned k = 0; k < count; ++k) {
      Values operands = dealt(store, count, k);
      operands[kStored] = values[k];
      b.emit(Op::Store, Type::Void, operands, store->imm);
    }
  }

  /// The operands of new access k, given the old access of each lane's first element.
  Values dealt(const Inst* first, unsigned count, unsigned k) {
    const unsigned width = source().width;
    const unsigned firstLane = k * width / count;
    const Shape& shape = shapes_[first->args[kOffset]];
    std::vector<uint64_t> distances;
    for (unsigned element = k * width; element < (k + 1) * width; ++element) {
      distances.push_back(shape.distance(firstLane, element / count) + element % count * elementBytesOf(first));
    }
    Values operands = mapped(first->args);
    operands[kOffset] = shuffle(UInt(b, operands[kOffset]), firstLane) + UInt(b, b.lanes(Type::I32, distances));
    return operands;
  }

  /// Whether each new access lies in one run, and in whole vectors.
  bool isDense(const Inst* first, unsigned count) const {
    const Shape& shape = shapes_[first->args[kOffset]];
    const auto isUniform = [&](const Inst* operand) { return shapes_.isUniform(operand); };
    if (!shape.isExact() || shape.run * count < source().width ||
        !std::ranges::all_of(first->args.first(kOffset), isUniform))
      return false;
    for (unsigned lane = 1; lane < source().width; ++lane) {
      if (lane % kMinRun != 0 && shape.distance(lane - 1, lane) != count * elementBytesOf(first)) return false;
    }
    return true;
  }

  bool isCopy(const AccessGroup& group) const {
    const auto count = static_cast<unsigned>(group.members.size());
    const Inst* store = group.members[0].inst;
    const Inst* first = sourceOf(store);
    if (count < 2 || count > source().width || !std::has_single_bit(count) || !first) return false;
    const OffsetTerms start = termsOf(source(), first->args[kOffset]);
    for (unsigned i = 0; i < count; ++i) {
      Value stored = group.members[i].inst->args[kStored];
      const Inst* load = sourceOf(group.members[i].inst);
      if (!load || uses_[load] != 1 || uses_[stored] != 1 || stored->type != store->args[kStored]->type) return false;
      const OffsetTerms terms = termsOf(source(), load->args[kOffset]);
      const bool follows = terms.root == start.root && terms.lanes == start.lanes &&
                           terms.constant == int64_t{start.constant} + i * elementBytesOf(first);
      if (!follows || writesBefore_[load] != writesBefore_[group.leader] || load->type != first->type ||
          load->imm != first->imm || !std::ranges::equal(load->args.first(kOffset), first->args.first(kOffset)))
        return false;
    }
    return isDense(first, count) && isDense(store, count) && group.run == source().width && !overlaps(group);
  }

  bool overlaps(const AccessGroup& group) const {
    std::multiset<int64_t> starts;
    for (unsigned lane = 0; lane < source().width; ++lane)
      starts.insert(shapes_[group.leader->args[kOffset]].distance(0, lane));
    return std::ranges::adjacent_find(starts, [&](int64_t low, int64_t high) { return high - low < group.bytes; }) !=
           starts.end();
  }

  Shapes shapes_;
  Accesses accesses_;
  InstMap<uint32_t> uses_;
  InstMap<uint32_t> writesBefore_;
};

}  // namespace

bool hasCopies(const Function& function) {
  unsigned count = 0;
  forEachInst(function.root(), [&](const Inst* inst) { count += sourceOf(inst) ? 1 : 0; });
  return count >= 2;
}

Function dealCopies(const Function& function) { return rewrite<DealCopies>(function); }

}  // namespace lanewise::passes
