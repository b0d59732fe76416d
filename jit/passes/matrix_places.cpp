// Register allocation, with ranges of scratch memory for registers.
//
// Model. Two matrices interfere if one is live where the other is defined. A product also interferes with its factors,
// which it reads after it has begun to write. Values that do not interfere may share a place. Those between which
// there would be a copy get to do so first, from the innermost loops outward: a jump's operand and its receiver, and
// the result of a product or a `matrixset` and the matrix that it updates.
//
// Soundness. Each lane reads and writes only its own words, under its own control flow, so liveness is that of one
// invocation. The operations that cross lanes have all lanes active, where they agree on it.
//
//   loop (%sum = 0) {
//     %a = matrixload ...                      place 1
//     %next = matrixproduct %a, %a, %sum       place 0, with %sum
//     repeat %next                             copies nothing
//   }
//
// An array with run-time indices stays a variable. Its element is used where it lies while the array is not written,
// and `set v, i, (update (get v, i))` updates it there.
#include "jit/passes/matrix_places.h"

#include <algorithm>
#include <bitset>
#include <map>
#include <numeric>
#include <ranges>
#include <utility>

#include "jit/ir/error.h"
#include "jit/ir/matrix.h"
#include "jit/passes/instructions.h"

namespace lanewise::passes {
namespace {

using namespace ir;

/// The analysis takes time and memory in the square of this.
constexpr size_t kMaxMatrices = 8192;
/// A value looks for a free place among this many.
constexpr size_t kMaxTriedPlaces = 64;
/// The places of more would crowd the cache.
constexpr size_t kMaxKeptLoads = 8;

bool isMatrix(const Inst* value) { return value->type == Type::Matrix && value->kind() != kLeaf; }

/// The operand that an operation may overwrite with its result.
Value updatedBy(const Inst* inst) {
  return inst->op == Op::MatrixProduct ? inst->args[kAddend] : inst->op == Op::MatrixSet ? inst->args[0] : nullptr;
}

/// The subgroups of a workgroup often load the same tile of shared memory in turn, and to transpose one is slow.
bool isWorthKeeping(const Inst* value) {
  return value->op == Op::MatrixLoad && value->access().space == Space::Local && !value->access().isVolatile &&
         value->args[kIsColumnMajor]->imm != 0;
}

class Groups {
 public:
  explicit Groups(size_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0); }
  size_t find(size_t member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }
  /// The first one's group keeps its name.
  void unite(size_t first, size_t second) { parents_[find(second)] = find(first); }

 private:
  std::vector<size_t> parents_;
};

/// Matrices that flow into each other get the largest size that an operation states for any of them.
class Sizes {
 public:
  explicit Sizes(const Function& function) : webs_(function.size()), words_(function.size(), kMaxWidth) {
    forEachInst(function.root(), [&](const Inst* inst) { connect(inst); });
    forEachInst(function.root(), [&](const Inst* inst) { measure(inst); });
  }
  uint32_t operator[](const Inst* value) { return words_[webs_.find(value->id)]; }

 private:
  void connect(const Inst* inst) {
    const auto join = [&](const Inst* x, const Inst* y) {
      if (isMatrix(x) && isMatrix(y)) webs_.unite(x->id, y->id);
    };
    const std::span<const Value> receivers = receiversOf(inst);
    for (size_t i = 0; i < receivers.size(); ++i) join(receivers[i], inst->args[i]);
    if (Value updated = updatedBy(inst)) join(inst, updated);
    if (inst->op == Op::Set) join(inst->args[0], inst->args[2]);
    if (inst->op != Op::Get && inst->op != Op::Select) return;
    for (Value arg : inst->args) join(inst, arg);
  }

  void measure(const Inst* inst) {
    const auto need = [&](const Inst* value, uint64_t words) {
      uint32_t& known = words_[webs_.find(value->id)];
      known = std::max<uint64_t>(known, words);
    };
    const auto area = [&](size_t rows, size_t columns) { return inst->args[rows]->imm * inst->args[columns]->imm; };
    if (inst->op == Op::MatrixLoad) need(inst, area(kRows, kColumns));
    if (inst->op == Op::MatrixStore) need(inst->args[kStoredMatrix], area(kRows, kColumns));
    if (inst->op == Op::MatrixGet) need(inst->args[0], inst->imm);
    if (inst->op == Op::MatrixSet) need(inst, inst->imm);
    if (inst->op != Op::MatrixProduct) return;
    need(inst->args[kLeft], area(kProductRows, kProductDepth));
    need(inst->args[kRight], area(kProductDepth, kProductColumns));
    need(inst, area(kProductRows, kProductColumns));
  }

  Groups webs_;
  std::vector<uint32_t> words_;
};

/// Finds the matrices that live within a stretch, which is straight code without a barrier.
class Stretches {
 public:
  explicit Stretches(const Function& function) : facts_(function) {
    uint32_t stretch = 1;
    forEachInst(function.root(), [&](const Inst* inst) {
      const bool ends = inst->kind() >= kConstruct || inst->op == Op::Barrier || inst->op == Op::AnyInGroup;
      stretch += ends ? 1 : 0;
      facts_[inst].stretch = stretch;
      for (Value arg : inst->args) {
        if (!isMatrix(arg)) continue;
        facts_[arg].escapes |= facts_[arg].stretch != stretch;
        facts_[arg].lastUse = inst;
        ++facts_[arg].uses;
      }
      if (inst->type == Type::Matrix || std::ranges::any_of(inst->args, isMatrix)) steps_.push_back(inst);
    });
  }

  bool isBrief(const Inst* value) const { return facts_[value].lastUse && !facts_[value].escapes; }

  /// Fills in which values lie in an element of a variable.
  void lend(InstMap<const Inst*>& lenders) const {
    for (size_t i = 0; i < steps_.size(); ++i) {
      const Inst* inst = steps_[i];
      if (inst->op == Op::Get && isBrief(inst) && !isOverwritten(i)) lenders[inst] = inst;
      const Inst* get = updatedBy(inst);
      if (!get || lenders[get] != get || !isBrief(inst) || facts_[inst].uses != 1) continue;
      const Inst* set = steps_[i + 1];
      const auto isOfVariable = [&](Value arg) { return arg->op == Op::Get && arg->args[0] == get->args[0]; };
      if (set->op == Op::Set && set->args[2] == inst && std::ranges::equal(get->args, set->args.first(2)) &&
          std::ranges::count_if(inst->args, isOfVariable) == 1) {
        lenders[inst] = get;
      }
    }
  }

 private:
  struct Facts {
    uint32_t stretch = 0;
    uint32_t uses = 0;
    bool escapes = false;
    const Inst* lastUse = nullptr;
  };

  /// Whether the variable is written between a `get` and its last use, or by that use.
  bool isOverwritten(size_t step) const {
    const Inst* get = steps_[step];
    while (steps_[step++] != facts_[get].lastUse) {
      if (steps_[step]->op == Op::Set && steps_[step]->args[0] == get->args[0]) return true;
    }
    return false;
  }

  InstMap<Facts> facts_;
  std::vector<const Inst*> steps_;  ///< All that touches a matrix, in program order.
};

/// Groups the values that are to share a place. They go by their index in `values`.
class Coalescer {
 public:
  Coalescer(const Function& function, const Values& values)
      : numbers_(function, kNone), groups_(values.size()), members_(values.size()), clashes_(values.size()) {
    for (size_t i = 0; i < values.size(); ++i) {
      numbers_[values[i]] = i;
      members_[i].set(i);
    }
    liveInto(function.root()->nest->body, 0);
    std::ranges::sort(copies_, std::greater());
    for (const Copy& copy : copies_) merge(copy.to, copy.from);
  }

  size_t groupOf(size_t value) { return groups_.find(value); }

  bool merge(size_t first, size_t second) {
    first = groupOf(first);
    second = groupOf(second);
    if (first == second) return true;
    if ((clashes_[first] & members_[second]).any() || (clashes_[second] & members_[first]).any()) return false;
    clashes_[first] |= clashes_[second];
    members_[first] |= members_[second];
    groups_.unite(first, second);
    return true;
  }

 private:
  static constexpr size_t kNone = SIZE_MAX;
  using Live = std::bitset<kMaxMatrices>;
  struct Copy {
    unsigned depth;
    size_t to, from;
    auto operator<=>(const Copy&) const = default;
  };

  void use(const Inst* value, Live& live) {
    if (numbers_[value] != kNone) live.set(numbers_[value]);
  }

  /// The values are all written at once.
  void define(std::span<const Value> values, Live& live) {
    for (Value value : values) use(value, live);
    for (Value value : values) {
      if (numbers_[value] != kNone) clashes_[numbers_[value]] |= live;
    }
    for (Value value : values) {
      if (numbers_[value] != kNone) live.reset(numbers_[value]);
    }
  }

  void noteCopy(const Inst* to, const Inst* from, unsigned depth) {
    if (numbers_[to] != kNone && numbers_[from] != kNone) copies_.push_back({depth, numbers_[to], numbers_[from]});
  }

  /// What comes from outside a loop, and is needed in it or after it. Ids follow program order.
  Live liveThrough(const Inst* loop) {
    Live live;
    forEachInst(loop, [&](const Inst* inst) {
      for (Value arg : inst->args) {
        if (arg->id < loop->id) use(arg, live);
      }
      if (inst->op == Op::Exit && inst->target->id <= loop->id) live |= after_[inst->target];
    });
    return live;
  }

  Live liveInto(const Region& region, unsigned depth) {
    Live live;
    for (Inst* inst : std::views::reverse(region)) {
      if (inst->op == Op::Exit) live = after_[inst->target];
      if (inst->op == Op::Repeat) live = liveThrough(inst->target);
      define(inst->nest ? resultsOf(inst) : std::span<const Value>(&inst, 1), live);
      if (inst->kind() == kConstruct) {
        after_[inst] = live;
        live = liveInto(inst->nest->body, depth + (inst->op == Op::Loop ? 1 : 0));
        live |= liveInto(inst->nest->otherwise, depth);
        after_.erase(inst);
        define(inst->nest->parameters, live);
      }
      noteOperands(inst, depth);
      for (Value arg : inst->args) use(arg, live);
    }
    return live;
  }

  void noteOperands(const Inst* inst, unsigned depth) {
    const std::span<const Value> receivers = receiversOf(inst);
    for (size_t i = 0; i < receivers.size(); ++i) noteCopy(receivers[i], inst->args[i], depth);
    if (Value updated = updatedBy(inst)) noteCopy(inst, updated, depth + 1);
    if (inst->op != Op::MatrixProduct || numbers_[inst] == kNone) return;
    for (Value factor : inst->args.first(kAddend)) use(factor, clashes_[numbers_[inst]]);
  }

  InstMap<size_t> numbers_;
  std::map<const Inst*, Live> after_;  ///< By open construct, what is live after it, but for its results.
  Groups groups_;
  std::vector<Live> members_;  ///< By the name of a group.
  std::vector<Live> clashes_;  ///< Likewise, the values that defining one of its members must not overwrite.
  std::vector<Copy> copies_;
};

Values matricesOf(const Function& function) {
  Values values;
  forEachInst(function.root(), [&](Inst* inst) {
    if (isMatrix(inst)) values.push_back(inst);
    if (!inst->nest) return;
    std::ranges::copy_if(inst->nest->parameters, std::back_inserter(values), isMatrix);
    std::ranges::copy_if(inst->nest->results, std::back_inserter(values), isMatrix);
  });
  if (values.size() <= kMaxMatrices) return values;
  throw InputError("the shader computes more than " + std::to_string(kMaxMatrices) +
                   " cooperative matrices; use loops in place of repeated code");
}

}  // namespace

MatrixPlaces::MatrixPlaces(const Function& function) : places_(function), lenders_(function) {
  Values values = matricesOf(function);
  Sizes sizes(function);
  const Stretches stretches(function);
  stretches.lend(lenders_);
  const auto allocate = [&](uint32_t words, uint64_t count, bool isPerBatch) {
    uint64_t& end = bytes_[isPerBatch ? 1 : 0];
    return MatrixPlace{words, std::exchange(end, end + count * words * sizeof(uint32_t)), isPerBatch};
  };
  Values sharing;
  for (Value value : values) {
    if (value->op == Op::Variable) {
      places_[value] = allocate(sizes[value], value->imm, true);
    } else if (isWorthKeeping(value) && stretches.isBrief(value) && kept_.size() < kMaxKeptLoads) {
      places_[kept_.emplace_back(value)] = allocate(sizes[value], 1, false);
    } else {
      places_[value] = {sizes[value]};
      if (!lenders_[value]) sharing.push_back(value);
    }
  }
  values = std::move(sharing);

  Coalescer coalescer(function, values);
  std::vector<bool> lasts(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    if (!stretches.isBrief(values[i])) lasts[coalescer.groupOf(i)] = true;
  }
  // Groups of one size and kind share what they can, which keeps the scratch memory in the cache.
  std::map<std::pair<uint32_t, bool>, std::vector<size_t>> owners;
  for (size_t i = 0; i < values.size(); ++i) {
    if (coalescer.groupOf(i) != i) continue;
    std::vector<size_t>& alike = owners[{sizes[values[i]], lasts[i]}];
    if (std::ranges::any_of(std::span(alike).last(std::min(alike.size(), kMaxTriedPlaces)),
                            [&](size_t owner) { return coalescer.merge(owner, i); }))
      continue;
    alike.push_back(i);
    places_[values[i]] = allocate(sizes[values[i]], 1, lasts[i]);
  }
  for (size_t i = 0; i < values.size(); ++i) places_[values[i]] = places_[values[coalescer.groupOf(i)]];
}

}  // namespace lanewise::passes
