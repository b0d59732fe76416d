// Replaces each matrix with its place in scratch memory (matrix_places.h), and each operation on matrices with loads
// and stores of those places (matrix_loops.h). Copies go lane by lane, so they are right under any control flow.
//
// A product of bytes takes its factors packed, four k to a word. A load that only such products use, all on the same
// side, packs as it reads. Any other factor is packed for each product.
//
// A product reads its left factor one word at a time, so that need not be copied at all if memory holds it as words.
// Its misses in the cache then overlap with the arithmetic. The right factor is read again for each block of rows, and
// is always copied, since lines that lie far apart may evict each other.
//
// A kept load has a tag, with the offset and the stride that its place was last filled from. It does nothing if those
// are its own. Every write to shared memory clears all tags.
#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "jit/ir/rewriter.h"
#include "jit/ir/shader.h"
#include "jit/ir/subgroup.h"
#include "jit/passes/instructions.h"
#include "jit/passes/matrix_loops.h"
#include "jit/passes/matrix_places.h"
#include "jit/passes/passes.h"

namespace lanewise::passes {
namespace {

using namespace ir;

constexpr uint32_t kTagBytes = 16;
constexpr Access kScratch{Space::Local, Bounds::Trusted};

bool multipliesBytes(const Inst* inst) {
  return inst->op == Op::MatrixProduct && fromImm<ProductMode>(inst->imm).sum == Element::I32;
}

bool writesSharedMemory(const Inst* inst) {
  const bool writes = inst->op == Op::Store || inst->op == Op::Atomic || inst->op == Op::MatrixStore;
  return writes ? inst->access().space == Space::Local : inst->op == Op::Clear;
}

/// Finds the loads that are only ever one factor of products.
class LoadUses {
 public:
  explicit LoadUses(const Function& function) : facts_(function) {
    uint32_t epoch = 0;
    forEachInst(function.root(), [&](const Inst* inst) {
      epoch += inst->kind() >= kEffect && inst->op != Op::Set ? 1 : 0;
      facts_[inst].epoch = epoch;
      for (size_t i = 0; i < inst->args.size(); ++i) {
        if (inst->args[i]->op != Op::MatrixLoad) continue;
        Facts& facts = facts_[inst->args[i]];
        facts.sides |= 1U << (isPlainFactor(inst, i) ? i : size_t{kAddend});
        facts.outlivesMemory |= facts.epoch != epoch;
      }
    });
  }

  std::optional<ProductOperand> packedAs(const Inst* value) const {
    if (isLeftByRows(value) && holds(value, Element::I8)) return kLeft;
    if (facts_[value].sides == 1U << kRight && holds(value, Element::I8)) return kRight;
    return std::nullopt;
  }

  bool mayStayInMemory(const Inst* access) const {
    return isLeftByRows(access) && (holds(access, Element::F32) || holds(access, Element::I8)) &&
           !facts_[access].outlivesMemory && !access->access().isVolatile && access->access().bounds == Bounds::Checked;
  }

 private:
  struct Facts {
    uint32_t epoch = 0;  ///< Counts what may have written to memory.
    unsigned sides = 0;  ///< A bit for each ProductOperand. That of the addend stands for any other use too.
    bool outlivesMemory = false;
  };

  static bool holds(const Inst* load, Element element) {
    return load->args[kElement]->imm == static_cast<uint64_t>(element);
  }

  /// Whether the operand, a load, is a factor of the size and the kind that it was loaded as.
  static bool isPlainFactor(const Inst* user, size_t operand) {
    if (user->op != Op::MatrixProduct || operand >= kAddend) return false;
    const Inst* load = user->args[operand];
    return holds(load, Element::I8) == multipliesBytes(user) &&
           load->args[kRows] == user->args[operand == kLeft ? kProductRows : kProductDepth] &&
           load->args[kColumns] == user->args[operand == kLeft ? kProductDepth : kProductColumns];
  }

  bool isLeftByRows(const Inst* value) const {
    return facts_[value].sides == 1U << kLeft && value->args[kIsColumnMajor]->imm == 0;
  }

  InstMap<Facts> facts_;
};

class LowerMatrices : public Rewriter {
 public:
  LowerMatrices(const Function& source, Builder& builder, unsigned vectorLanes)
      : Rewriter(source, builder), vectorLanes_(vectorLanes), places_(source), uses_(source) {
    uint64_t packedBytes = 0;
    uint64_t batches = 1;
    bool hasBarrier = false;
    forEachInst(source.root(), [&](const Inst* inst) {
      hasBarrier |= inst->op == Op::Barrier || inst->op == Op::AnyInGroup;
      if (inst->op == Op::Workgroup) batches = std::max(batches, inst->imm);
      if (!multipliesBytes(inst)) return;
      const uint64_t lines = inst->args[kProductRows]->imm + inst->args[kProductColumns]->imm;
      packedBytes = std::max(packedBytes, lines * inst->args[kProductDepth]->imm);
    });
    // Batches alternate between barriers, so there each needs places of its own.
    batchBytes_ = hasBarrier ? places_.bytes(true) : 0;
    lasting_ = reserve(places_.bytes(true) + (batches - 1) * batchBytes_);
    brief_ = reserve(places_.bytes(false));
    packed_ = reserve(packedBytes);
    tags_ = reserve(places_.keptLoads().size() * kTagBytes);
  }

 private:
  struct Move {
    const Inst* to;
    Value from;
  };

  void visit(Inst* inst) override {
    if (inst->kind() >= kConstruct || inst->op == Op::Barrier || inst->op == Op::MatrixLoad) clearStaleTags();
    tagsAreStale_ |= writesSharedMemory(inst);
    if (inst->op == Op::Workgroup) return workgroup(inst);
    if (inst->kind() == kConstruct || inst->kind() == kTerminator) return controlFlow(inst);
    switch (inst->op) {
      case Op::MatrixLoad:
      case Op::MatrixStore: return transfer(inst);
      case Op::MatrixProduct: return product(inst);
      case Op::MatrixGet: return map(inst, read(inst->args[0], inst->type, bounded(inst->args[1], inst->imm)));
      case Op::MatrixSet: return setElement(inst);
      case Op::Set: return inst->args[0]->type == Type::Matrix ? setVariable(inst) : copy(inst);
      default: return inst->type == Type::Matrix ? define(inst) : copy(inst);
    }
  }

  UInt reserve(uint64_t bytes) { return {b, b.scratch(std::min<uint64_t>(bytes, INT32_MAX))}; }

  /// Once for all the writes of some straight code, which could otherwise not be grouped.
  void clearStaleTags() {
    if (!std::exchange(tagsAreStale_, false) || places_.keptLoads().empty()) return;
    b.emit(Op::Clear, Type::Void, {tags_}, places_.keptLoads().size() * kTagBytes);
  }

  /// Runs `fill` unless the load is kept, and its place already holds that grid.
  void unlessKept(const Inst* load, const Grid& from, const std::function<void()>& fill) {
    const size_t index = std::ranges::find(places_.keptLoads(), load) - places_.keptLoads().begin();
    if (index == places_.keptLoads().size()) return fill();
    const Memory tag{tags_ + index * kTagBytes, nullptr, kScratch};
    const std::array words{UInt(b, b.i32(1)), from.offset, from.stride};
    Bool differs(b, b.boolean(false));
    for (uint32_t i = 0; i < words.size(); ++i)
      differs |= UInt(b, b.load(Type::I32, tag, b.i32(i * kWordBytes))) != words[i];
    b.ifThen(differs, [&] {
      fill();
      for (uint32_t i = 0; i < words.size(); ++i) b.store(tag, b.i32(i * kWordBytes), words[i]);
    });
  }

  void workgroup(Inst* inst) {
    const UInt first = lasting_;
    begin(inst);
    lasting_ += (UInt(b, mapped(inst->nest->parameters[0])) * batchBytes_).resize(Type::I64);
    visitRegions(inst);
    b.end();
    lasting_ = first;
  }

  UInt bounded(Value index, uint64_t count) { return min(UInt(b, mapped(index)), count - 1); }
  UInt ownWord(UInt index) { return index * source().width + laneIndex(b); }
  /// What should be the same in all lanes, in a form that shows it.
  UInt shared(Value value) { return {b, readLane(value, firstActiveLane(b))}; }

  Memory memoryOf(const Inst* value) {
    const Inst* lender = places_.lenderOf(value);
    const MatrixPlace& place = places_[lender ? lender->args[0] : value];
    return {(place.isPerBatch ? lasting_ : brief_) + place.offset, nullptr, kScratch};
  }

  /// Where the element that a `get` or a `set` names starts in its variable.
  UInt elementOffset(const Inst* access) {
    const Inst* variable = access->args[0];
    return bounded(access->args[1], variable->imm) * (places_[variable].words * kWordBytes);
  }

  UInt offsetOf(const Inst* value) {
    return places_.lenderOf(value) ? elementOffset(places_.lenderOf(value)) : UInt(b, b.i32(0));
  }

  Value read(const Inst* value, Type type, UInt word) {
    if (value->isConst()) return b.constant(type, value->imm);
    return b.load(type, memoryOf(value), offsetOf(value) + word * kWordBytes);
  }

  void write(const Inst* value, UInt word, Value bits) {
    b.store(memoryOf(value), offsetOf(value) + word * kWordBytes, bits);
  }

  void forEachOwnWord(uint32_t words, const std::function<void(UInt)>& body) {
    forEachStep(b, words / source().width, 1, [&](UInt index) { body(ownWord(index)); });
  }

  bool isInPlace(const Inst* to, const Inst* from) const {
    if (from->isConst() || places_.lenderOf(to) != places_.lenderOf(from)) return false;
    return places_.lenderOf(to) ||
           (places_[to].offset == places_[from].offset && places_[to].isPerBatch == places_[from].isPerBatch);
  }

  /// One's source may be another's destination, so each word is read from all before it is written to any.
  void moveAll(std::span<const Move> moves) {
    std::map<uint32_t, std::vector<Move>> bySize;
    for (const Move& move : moves) {
      if (!isInPlace(move.to, move.from)) bySize[places_[move.to].words].push_back(move);
    }
    for (const auto& alike : bySize) {
      forEachOwnWord(alike.first, [&](UInt word) {
        Values bits;
        for (const Move& move : alike.second) bits.push_back(read(move.from, Type::I32, word));
        for (size_t i = 0; i < bits.size(); ++i) write(alike.second[i].to, word, bits[i]);
      });
    }
  }

  static Values withoutMatrices(std::span<const Value> values) {
    Values kept(values.begin(), values.end());
    std::erase_if(kept, [](Value value) { return value->type == Type::Matrix; });
    return kept;
  }

  void controlFlow(Inst* inst) {
    const std::span<const Value> receivers = receiversOf(inst);
    std::vector<Move> moves;
    for (size_t i = 0; i < receivers.size(); ++i) {
      if (receivers[i]->type == Type::Matrix) moves.push_back({receivers[i], inst->args[i]});
    }
    moveAll(moves);
    const Values args = mapped(withoutMatrices(inst->args));
    if (inst->op == Op::Exit) return b.exit(mapped(inst->target), args);
    if (inst->op == Op::Repeat) return b.repeat(args);

    const Values results = withoutMatrices(inst->nest->results);
    map(inst, b.begin(inst->op, args, typesOf(results)));
    map(withoutMatrices(inst->nest->parameters), mapped(inst)->nest->parameters);
    visitRegions(inst);
    map(results, b.end());
  }

  /// A `variable`, a `get` or a `select`.
  void define(const Inst* inst) {
    const uint32_t words = places_[inst].words;
    if (inst->op == Op::Variable) {
      return void(b.emit(Op::Clear, Type::Void, {memoryOf(inst).base}, inst->imm * words * kWordBytes));
    }
    if (places_.lenderOf(inst)) return;
    forEachOwnWord(words, [&](UInt word) {
      if (inst->op == Op::Get) {
        return write(inst, word, b.load(Type::I32, memoryOf(inst->args[0]), elementOffset(inst) + word * kWordBytes));
      }
      Value ifTrue = read(inst->args[1], Type::I32, word);
      write(inst, word, b.select(mapped(inst->args[0]), ifTrue, read(inst->args[2], Type::I32, word)));
    });
  }

  void setVariable(const Inst* set) {
    const Inst* value = set->args[2];
    if (places_.lenderOf(value) && value->op != Op::Get) return;  // It was computed there.
    forEachOwnWord(places_[set->args[0]].words, [&](UInt word) {
      b.store(memoryOf(set->args[0]), elementOffset(set) + word * kWordBytes, read(value, Type::I32, word));
    });
  }

  void setElement(const Inst* inst) {
    moveAll(std::array{Move{inst, inst->args[0]}});
    write(inst, ownWord(bounded(inst->args[1], inst->imm / source().width)), mapped(inst->args[2]));
  }

  Grid scratchGrid(Value base, uint32_t columns) {
    return {{base, nullptr, kScratch}, {b, b.i32(0)}, {b, b.i32(columns * kWordBytes)}};
  }

  Grid gridOf(const Inst* value, uint32_t columns) {
    Grid grid = scratchGrid(value->isConst() ? nullptr : memoryOf(value).base, columns);
    if (value->isConst()) grid.constant = b.i32(value->imm);
    grid.offset = shared(offsetOf(value));
    return grid;
  }

  Grid memoryGridOf(const Inst* access) {
    const auto operand = [&](size_t index) { return shared(mapped(access->args[index])); };
    Access plain = access->access();
    plain.isVolatile = false;
    return {{operand(kBase), operand(kSize), plain},
            operand(kOffset),
            operand(kStride),
            static_cast<Element>(access->args[kElement]->imm)};
  }

  /// A volatile matrix stays in its place among other accesses, but its own elements have no order. With no lane
  /// active, its memory could be anywhere.
  void transfer(const Inst* access) {
    if (access->access().isVolatile) b.emit(Op::Fence);
    const Grid memory = memoryGridOf(access);
    Bool needed = any(active(b));
    if (uses_.mayStayInMemory(access)) needed &= !tryToLeave(access, memory, needed);
    b.ifThen(needed, [&] {
      access->op == Op::MatrixLoad ? unlessKept(access, memory, [&] { load(access, memory); }) : store(access, memory);
    });
    if (access->access().isVolatile) b.emit(Op::Fence);
  }

  static Extent extentOf(const Inst* access) {
    return {static_cast<uint32_t>(access->args[kRows]->imm), static_cast<uint32_t>(access->args[kColumns]->imm)};
  }

  /// Points the products of a load at its memory if all of it is in bounds, and at its place if not. Returns which.
  Bool tryToLeave(const Inst* load, const Grid& memory, Bool isReached) {
    constexpr uint32_t kMaxStride = INT32_MAX / kMaxMatrixDimension;  // Trusted offsets stay below 2 GiB.
    const Extent extent = extentOf(load);
    const uint32_t lineBytes = extent.length * bytesOf(typeOf(memory.element));
    const UInt start = memory.offset.resize(Type::I64);
    const UInt end = start + memory.stride.resize(Type::I64) * (extent.lines - 1) + lineBytes;
    const Bool fits =
        isReached & (memory.stride <= kMaxStride) & (end <= UInt(b, memory.memory.size).resize(Type::I64));
    Grid& grid = left_[load] = gridOf(load, lineBytes / kWordBytes);
    grid.memory.base = select(fits, UInt(b, memory.memory.base) + start, UInt(b, grid.memory.base));
    grid.stride = select(fits, memory.stride, grid.stride);
    return fits;
  }

  void load(const Inst* inst, Grid from) {
    Extent extent = extentOf(inst);
    const bool isColumnMajor = inst->args[kIsColumnMajor]->imm != 0;
    if (const std::optional<ProductOperand> side = uses_.packedAs(inst)) {
      (side == kLeft ? extent.length : extent.lines) /= kWordBytes;
      if (side == kRight && !isColumnMajor) return packAcrossLines(gridOf(inst, extent.length), from, extent);
      from.element = Element::I32;
    }
    (isColumnMajor ? transposeGrid : copyGrid)(gridOf(inst, extent.length), from, extent);
  }

  void store(const Inst* inst, const Grid& to) {
    const Extent extent = extentOf(inst);
    const Grid from = gridOf(inst->args[kStoredMatrix], extent.length);
    if (inst->args[kIsColumnMajor]->imm == 0) return copyGrid(to, from, extent);
    transposeGrid(to, from, {extent.length, extent.lines});
  }

  void product(const Inst* inst) {
    const uint32_t rows = inst->args[kProductRows]->imm;
    const uint32_t columns = inst->args[kProductColumns]->imm;
    const uint32_t depth = inst->args[kProductDepth]->imm;
    const uint32_t words = multipliesBytes(inst) ? depth / kWordBytes : depth;
    Value left = inst->args[kLeft];
    Value right = inst->args[kRight];
    Product product{gridOf(inst, columns),
                    gridOf(left, words),
                    gridOf(right, columns),
                    gridOf(inst->args[kAddend], columns),
                    {rows, columns},
                    words,
                    fromImm<ProductMode>(inst->imm)};
    if (uses_.mayStayInMemory(left)) product.left = left_.at(left);
    if (multipliesBytes(inst) && !uses_.packedAs(left)) {
      product.left = scratchGrid(packed_, words);
      packAlongLines(product.left, gridOf(left, depth), {rows, words});
    }
    if (multipliesBytes(inst) && !uses_.packedAs(right)) {
      product.right = scratchGrid(packed_ + rows * depth, columns);
      packAcrossLines(product.right, gridOf(right, columns), {words, columns});
    }
    multiply(product, vectorLanes_);
  }

  unsigned vectorLanes_;
  MatrixPlaces places_;
  LoadUses uses_;
  std::map<const Inst*, Grid> left_;  ///< Where the products read each load that may stay in memory.
  uint64_t batchBytes_ = 0;
  UInt lasting_;  ///< Where the current batch's own places start.
  UInt brief_;
  UInt packed_;  ///< Room for the factors of one product of bytes.
  UInt tags_;
  bool tagsAreStale_ = true;
};

}  // namespace

bool hasMatrices(const Function& function) {
  bool found = false;
  forEachInst(function.root(), [&](const Inst* inst) {
    found |= inst->type == Type::Matrix || std::ranges::count(inst->args, Type::Matrix, &Inst::type) != 0;
  });
  return found;
}

uint64_t matrixBytesOf(const Function& function) {
  if (!hasMatrices(function)) return 0;
  const MatrixPlaces places(function);
  return places.bytes(false) + places.bytes(true);
}

Function lowerMatrices(const Function& function, unsigned vectorLanes) {
  return rewrite<LowerMatrices>(function, vectorLanes);
}

}  // namespace lanewise::passes
