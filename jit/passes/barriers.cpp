// Loop fission at barriers, which lets one thread run a whole workgroup without coroutines.
//
// Model. A `workgroup` runs its masked body once for each batch. A segment is a longest sequence of instructions that
// has no barrier, and no control flow that holds or affects one. Each segment becomes a loop over the batches. What
// lies between the segments stays as it is, as scalar code that runs once.
//
// Invariants:
// - After masking, all batches take the same path through the control flow between segments. Where their conditions
//   may differ, they vote, and a batch that did not want the branch runs it with no lane active.
// - A value that differs between batches, and that a later segment uses, is computed again if it is pure and cheap.
//   Otherwise it is kept in scratch memory, in a record for each batch.
//
// Soundness. Each batch runs its own instructions in their order, and every batch finishes a segment before any starts
// the next. That is all that a barrier promises, and since one thread runs them all, it needs no fence.
//
//   workgroup {                    for each batch { %x = load ...; record[batch] = %x }
//     %x = load ...          =>    for each batch { store ..., record[batch] }
//     barrier
//     store ..., %x
//   }
#include <algorithm>
#include <functional>
#include <optional>

#include "jit/ir/rewriter.h"
#include "jit/ir/typed.h"
#include "jit/passes/instructions.h"
#include "jit/passes/passes.h"
#include "jit/passes/shapes.h"

namespace lanewise::passes {
namespace {

using namespace ir;

/// In scalar operations. A varying one counts several times, since it takes several registers.
constexpr uint32_t kMaxRecomputedCost = 24;
constexpr uint32_t kVaryingWeight = 6;

class SplitAtBarriers : public Rewriter {
 public:
  SplitAtBarriers(const Function& source, Builder& builder)
      : Rewriter(source, builder), shapes_(source), homes_(source) {}

 private:
  using Segment = uint32_t;
  /// A parameter or result that all batches share stays one. Any other is handed on in each batch's record.
  enum class Kind : uint8_t { Shared, PerBatch };
  /// Where a value that differs between batches is to be had. Others have the defaults, and are simply in scope.
  struct Home {
    Segment segment = 0;    ///< That defines it. Parameters and results have one of their own.
    Segment available = 0;  ///< The last one that fetched it.
    std::optional<uint32_t> recomputeCost;
    std::optional<uint32_t> slot;  ///< Its offset in a batch's record.
  };

  void visit(Inst* inst) override {
    if (inst->op != Op::Workgroup) return copy(inst);
    workgroup_ = inst;
    if (!shapes_.spansGroup(inst)) return forEachBatch([&] { visitAsScope(inst); });
    homes_[inst->nest->parameters[0]] = {.segment = ++segment_, .recomputeCost = 0};
    plan(inst->nest->body);
    records_ = b.scratch(std::min<uint64_t>(uint64_t{recordBytes_} * inst->imm, INT32_MAX));
    map(inst, b.beginScope());
    split(inst->nest->body);
    b.end();
  }

  void visitAsScope(Inst* workgroup) {
    map(workgroup, b.beginScope());
    visitAll(workgroup->nest->body);
    b.end();
  }

  void forEachBatch(const std::function<void()>& body) {
    Inst* loop = b.beginLoop(std::array{b.i32(0)});
    Value batch = loop->nest->parameters[0];
    // The `min` changes nothing, but tells later passes the bound.
    map(workgroup_->nest->parameters[0], min(UInt(b, batch), workgroup_->imm - 1));
    body();
    const UInt next = UInt(b, batch) + 1;
    b.exitIf(next == workgroup_->imm, loop);
    b.repeat(std::array{next.value()});
    b.end();
  }

  bool endsSegment(const Inst* inst) const { return inst->kind() == kTerminator || shapes_.spansGroup(inst); }
  bool runsOnce(const Inst* inst) const { return inst->type != Type::Void && shapes_.isSameInBatches(inst); }

  /// A strided value is kept as its first lane, so that it is still known to be strided when it is read.
  bool isOneScalar(Value value) const { return shapes_[value].isExact() && shapes_[value].run == source().width; }

  void allocate(Value value) {
    if (homes_[value].slot) return;
    const uint32_t bytes = bytesOf(storedType(value->type)) * (isOneScalar(value) ? 1 : source().width);
    const uint32_t alignment = std::min(bytes, 64U);
    homes_[value].slot = (slotBytes_ + alignment - 1) / alignment * alignment;
    slotBytes_ = *homes_[value].slot + bytes;
    recordBytes_ = (slotBytes_ + 63) / 64 * 64;
  }

  std::optional<uint32_t> costToRecompute(const Inst* inst) const {
    uint32_t cost = shapes_[inst].isExact() ? 1 : kVaryingWeight * infoOf(inst->op).cost;
    for (Value arg : inst->args) {
      if (homes_[arg].segment != 0) cost += homes_[arg].recomputeCost.value_or(kMaxRecomputedCost + 1);
    }
    // A buffer that is read-only through one binding may have been written through another by then.
    return inst->isPure() && inst->op != Op::Load && cost <= kMaxRecomputedCost ? std::optional(cost) : std::nullopt;
  }

  /// Numbers the segments, and gives a slot to each value that crosses between them and is not computed again.
  void plan(const Region& region) {
    Segment segment = ++segment_;
    const auto use = [&](Value value) {
      const Home& home = homes_[value];
      if (home.segment != 0 && home.segment != segment && !home.recomputeCost) allocate(value);
    };
    for (Inst* inst : region) {
      if (!endsSegment(inst)) {
        if (runsOnce(inst)) continue;
        forEachOperand(inst, use);
        homes_[inst] = {.segment = segment, .recomputeCost = costToRecompute(inst)};
        for (Value result : resultsOf(inst)) homes_[result].segment = segment;
        continue;
      }
      std::ranges::for_each(inst->args, use);
      if (inst->nest) {
        for (const Values* receivers : {&inst->nest->parameters, &inst->nest->results}) {
          for (Value receiver : filter(*receivers, *receivers, Kind::PerBatch)) {
            homes_[receiver].segment = ++segment_;
            allocate(receiver);
          }
        }
        plan(inst->nest->body);
        plan(inst->nest->otherwise);
      }
      segment = ++segment_;
    }
  }

  /// Those of `values` whose receiver is of that kind.
  Values filter(std::span<const Value> values, std::span<const Value> receivers, Kind kind) const {
    Values chosen;
    for (size_t i = 0; i < receivers.size(); ++i) {
      if (shapes_.isSameInBatches(receivers[i]) == (kind == Kind::Shared)) chosen.push_back(values[i]);
    }
    return chosen;
  }

  Memory records() const { return {records_, nullptr, {Space::Local, Bounds::Trusted}}; }
  UInt slotOf(Value value) {
    return UInt(b, mapped(workgroup_->nest->parameters[0])) * recordBytes_ + *homes_[value].slot;
  }

  void save(Value home, Value value) {
    if (value->type == Type::Bool) value = b.select(value, b.i32(~0U), b.i32(0));
    if (isOneScalar(home)) return b.store(records(), slotOf(home), b.emit(Op::Shuffle, {value, b.i32(0)}));
    b.store(records(), slotOf(home) + laneIndex(b) * bytesOf(value->type), value);
  }

  Value restore(Value value) {
    const Shape shape = shapes_[value].withoutGuess();
    const Type type = storedType(value->type);
    Value loaded = b.load(type, records(), slotOf(value) + (laneIndex(b) & -int{shape.run}) * bytesOf(type));
    if (value->type == Type::Bool) return Int(b, loaded) < 0;
    return shape.offsets ? b.emit(Op::Add, {loaded, b.lanes(type, *shape.offsets)}) : loaded;
  }

  /// Makes a value of an earlier segment usable in this one.
  void fetch(Value value) {
    Home& home = homes_[value];
    if (home.segment == 0 || home.available == segment_ || value == workgroup_->nest->parameters[0]) return;
    home.available = segment_;
    if (!home.recomputeCost) return map(value, restore(value));
    for (Value arg : value->args) fetch(arg);
    copy(value);
  }

  void define(Value value) {
    homes_[value].available = segment_;
    if (homes_[value].slot) save(value, mapped(value));
  }

  /// Runs `code` for each batch, and there does what `last` needs from each. Returns the condition that `last` tests.
  Value runSegment(std::span<Inst* const> code, const Inst* last) {
    std::vector<Inst*> perBatch;
    for (Inst* inst : code) runsOnce(inst) ? copy(inst) : perBatch.push_back(inst);
    const std::span<const Value> receivers = receiversOf(last);
    const Values handed = filter(last->args, receivers, Kind::PerBatch);
    Value tested = last->op == Op::If || last->op == Op::AnyInGroup ? last->args[0] : nullptr;
    Value vote = tested && !shapes_.isSameInBatches(tested) ? b.variable(Type::Bool) : nullptr;

    ++segment_;
    forEachBatch([&] {
      for (Inst* inst : perBatch) {
        forEachOperand(inst, [&](Value value) { fetch(value); });
        visitAll({&inst, 1});
        define(inst);
        for (Value result : resultsOf(inst)) define(result);
      }
      // A receiver may be among the values, so all are read before any is written.
      for (Value value : handed) fetch(value);
      const Values homes = filter(receivers, receivers, Kind::PerBatch);
      for (size_t i = 0; i < handed.size(); ++i) {
        if (homes[i] != handed[i]) save(homes[i], mapped(handed[i]));
      }
      if (!vote) return;
      fetch(tested);
      b.set(vote, b.emit(Op::Or, {b.get(vote), b.emit(Op::Any, {mapped(tested)})}));
    });
    return vote ? b.get(vote) : tested ? b.emit(Op::Any, {mapped(tested)}) : nullptr;
  }

  void split(std::span<Inst* const> region) {
    while (!region.empty() && b.reachable()) {
      const size_t length =
          std::ranges::find_if(region, [&](const Inst* inst) { return endsSegment(inst); }) - region.begin();
      if (length == region.size()) return void(runSegment(region, region.back()));
      Inst* last = region[length];
      runOnce(last, runSegment(region.first(length), last));
      region = region.subspan(length + 1);
    }
  }

  /// Copies the instruction that ends a segment. `condition` is what `runSegment` gave for it.
  void runOnce(Inst* inst, Value condition) {
    const Values shared = mapped(filter(inst->args, receiversOf(inst), Kind::Shared));
    if (inst->op == Op::AnyInGroup) return map(inst, condition);
    if (inst->op == Op::Exit) return b.exit(mapped(inst->target), shared);
    if (inst->op == Op::Repeat) return b.repeat(shared);
    if (inst->op == Op::Barrier) return;

    const Nest& nest = *inst->nest;
    const Values results = filter(nest.results, nest.results, Kind::Shared);
    map(inst, b.begin(inst->op, inst->op == Op::If ? Values{condition} : shared, typesOf(results)));
    map(filter(nest.parameters, nest.parameters, Kind::Shared), mapped(inst)->nest->parameters);
    split(nest.body);
    if (inst->op == Op::If) b.beginElse();
    split(nest.otherwise);
    map(results, b.end());
  }

  Shapes shapes_;
  InstMap<Home> homes_;
  Inst* workgroup_ = nullptr;
  Value records_ = nullptr;
  uint32_t slotBytes_ = 0;
  uint32_t recordBytes_ = 0;
  Segment segment_ = 0;
};

}  // namespace

Function splitAtBarriers(const Function& function) { return rewrite<SplitAtBarriers>(function); }

}  // namespace lanewise::passes
