// Replaces each matrix with its place in scratch memory (matrix_places.h), and each operation on matrices with loads
// and stores of those places (matrix_loops.h). Copies go lane by lane, so they are right under any control flow.
//
// A product of bytes takes its factors packed, four k to a word. A load that only such products use, all on the same
// side, packs as it reads. Any other factor is packed for each product.
#include <algorithm>
#include <map>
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

constexpr uint32_t kWordBytes = 4;
constexpr Access kScratch{Space::Local, Bounds::Trusted};

bool multipliesBytes(const Inst* inst) {
  return inst->op == Op::MatrixProduct && fromImm<ProductMode>(inst->imm).sum == Element::I32;
}

class LowerMatrices : public Rewriter {
 public:
  LowerMatrices(const Function& source, Builder& builder, unsigned vectorLanes)
      : Rewriter(source, builder), vectorLanes_(vectorLanes), places_(source), roles_(source) {
    uint64_t packedBytes = 0;
    uint64_t batches = 1;
    bool hasBarrier = false;
    forEachInst(source.root(), [&](const Inst* inst) {
      hasBarrier |= inst->op == Op::Barrier || inst->op == Op::AnyInGroup;
      if (inst->op == Op::Workgroup) batches = std::max(batches, inst->imm);
      for (size_t i = 0; i < inst->args.size(); ++i) {
        roles_[inst->args[i]] |= multipliesBytes(inst) && i < kAddend ? 1U << i : kUnpacked;
      }
      if (!multipliesBytes(inst)) return;
      const uint64_t lines = inst->args[kProductRows]->imm + inst->args[kProductColumns]->imm;
      packedBytes = std::max(packedBytes, lines * inst->args[kProductDepth]->imm);
    });
    // Batches alternate between barriers, so there each needs places of its own.
    batchBytes_ = hasBarrier ? places_.bytes(true) : 0;
    lasting_ = reserve(places_.bytes(true) + (batches - 1) * batchBytes_);
    brief_ = reserve(places_.bytes(false));
    packed_ = reserve(packedBytes);
  }

 private:
  /// How a value is used: a bit for each ProductOperand as which it is packed, and this for any other use.
  static constexpr unsigned kUnpacked = 1U << kAddend;
  struct Move {
    const Inst* to;
    Value from;
  };

  void visit(Inst* inst) override {
    if (inst->op == Op::Workgroup) return workgroup(inst);
    if (inst->kind() == kConstruct || inst->kind() == kTerminator) return controlFlow(inst);
    switch (inst->op) {
      case Op::MatrixLoad: return load(inst);
      case Op::MatrixStore: return store(inst);
      case Op::MatrixProduct: return product(inst);
      case Op::MatrixGet: return map(inst, read(inst->args[0], inst->type, bounded(inst->args[1], inst->imm)));
      case Op::MatrixSet: return setElement(inst);
      case Op::Set: return inst->args[0]->type == Type::Matrix ? setVariable(inst) : copy(inst);
      default: return inst->type == Type::Matrix ? define(inst) : copy(inst);
    }
  }

  UInt reserve(uint64_t bytes) { return {b, b.scratch(std::min<uint64_t>(bytes, INT32_MAX))}; }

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

  /// Runs `body` with the memory that a load or a store names. With no lane active, that could be anywhere.
  void inMemory(const Inst* access, const std::function<void(Grid)>& body) {
    const auto operand = [&](size_t index) { return shared(mapped(access->args[index])); };
    // A volatile matrix stays in its place among other accesses, but its own elements have no order.
    Access plain = access->access();
    const bool isVolatile = std::exchange(plain.isVolatile, false);
    if (isVolatile) b.emit(Op::Fence);
    b.ifThen(any(active(b)), [&] {
      body({{operand(kBase), operand(kSize), plain},
            operand(kOffset),
            operand(kStride),
            static_cast<Element>(access->args[kElement]->imm)});
    });
    if (isVolatile) b.emit(Op::Fence);
  }

  static Extent extentOf(const Inst* access) {
    return {static_cast<uint32_t>(access->args[kRows]->imm), static_cast<uint32_t>(access->args[kColumns]->imm)};
  }

  bool isLoadedPacked(const Inst* value) const {
    return value->op == Op::MatrixLoad && value->args[kElement]->isConst(static_cast<uint64_t>(Element::I8)) &&
           (roles_[value] == 1U << kLeft || roles_[value] == 1U << kRight) &&
           // Bytes that follow each other across the lines of a left factor would need transposing too.
           (roles_[value] == 1U << kRight || value->args[kIsColumnMajor]->imm == 0);
  }

  void load(const Inst* inst) {
    inMemory(inst, [&](Grid from) {
      Extent extent = extentOf(inst);
      const bool isColumnMajor = inst->args[kIsColumnMajor]->imm != 0;
      if (isLoadedPacked(inst)) {
        const bool isLeft = roles_[inst] == 1U << kLeft;
        (isLeft ? extent.length : extent.lines) /= kWordBytes;
        if (!isLeft && !isColumnMajor) return packAcrossLines(gridOf(inst, extent.length), from, extent);
        from.element = Element::I32;
      }
      (isColumnMajor ? transposeGrid : copyGrid)(gridOf(inst, extent.length), from, extent);
    });
  }

  void store(const Inst* inst) {
    inMemory(inst, [&](const Grid& to) {
      const Extent extent = extentOf(inst);
      const Grid from = gridOf(inst->args[kStoredMatrix], extent.length);
      if (inst->args[kIsColumnMajor]->imm == 0) return copyGrid(to, from, extent);
      transposeGrid(to, from, {extent.length, extent.lines});
    });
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
    if (multipliesBytes(inst) && !isLoadedPacked(left)) {
      product.left = scratchGrid(packed_, words);
      packAlongLines(product.left, gridOf(left, depth), {rows, words});
    }
    if (multipliesBytes(inst) && !isLoadedPacked(right)) {
      product.right = scratchGrid(packed_ + rows * depth, columns);
      packAcrossLines(product.right, gridOf(right, columns), {words, columns});
    }
    multiply(product, vectorLanes_);
  }

  unsigned vectorLanes_;
  MatrixPlaces places_;
  InstMap<unsigned> roles_;
  uint64_t batchBytes_ = 0;
  UInt lasting_;  ///< Where the current batch's own places start.
  UInt brief_;
  UInt packed_;  ///< Room for the factors of one product of bytes.
};

}  // namespace

bool hasMatrices(const Function& function) {
  bool found = false;
  forEachInst(function.root(), [&](const Inst* inst) { found |= isMatrixOp(inst->op); });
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
