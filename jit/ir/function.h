// The IR: scalar SSA for one invocation, with control flow kept as a tree.
#pragma once

#include <deque>
#include <memory>
#include <memory_resource>
#include <span>
#include <vector>

#include "jit/ir/access.h"
#include "jit/ir/image_op.h"
#include "jit/ir/ops.h"
#include "jit/ir/type.h"

namespace lanewise::ir {

inline constexpr unsigned kMaxWidth = 64;

struct Inst;
using Value = Inst*;
using Values = std::vector<Value>;

/// Ends in a terminator, or in a construct that nothing exits. Its values are visible only inside it.
using Region = std::vector<Inst*>;

/// The parts that only constructs and operations with several results have.
struct Nest {
  Values parameters;
  Values results;
  Region body;
  Region otherwise;  ///< The second arm of an `if`.
};

/// An instruction, and the value that it gives.
///
/// `scope`, `if` and `loop` are constructs. `exit` goes on after its target, an enclosing construct, and its operands
/// become that construct's results; the lanes that entered a construct meet again there. An `if` is the target only of
/// the last instruction of its own arms. A loop's operands are the first values of its parameters, and `repeat`, which
/// only ends its body, gives the next ones. A `workgroup` is a scope that runs once for each batch of a workgroup.
struct Inst {
  Op op = Op::Const;
  Type type = Type::Void;
  uint8_t alignment = 0;  ///< This many of an integer's low bits are known to be zero.
  uint32_t id = 0;        ///< Below Function::size(), for tables that passes keep on the side.
  uint32_t line = 0;      ///< In the shader's source, or 0.
  uint64_t imm = 0;
  uint64_t limit = ~uint64_t{0};  ///< An integer is known to be at most this, as unsigned.
  std::span<Value> args;
  Inst* target = nullptr;  ///< Of a terminator; for a parameter or result, its owner.
  Nest* nest = nullptr;

  OpKind kind() const { return infoOf(op).kind; }
  bool isConst() const { return op == Op::Const; }
  bool isConst(uint64_t bits) const { return op == Op::Const && imm == bits; }
  Access access() const { return Access::decode(imm); }
  /// Whether it may be merged with an equal one, moved, and run in lanes that would not have reached it.
  bool isPure() const {
    if (op == Op::Load) return access().space == Space::Constant && access().bounds != Bounds::Raw;
    return kind() <= kPure;
  }
};

std::vector<Type> typesOf(std::span<const Value> values);

/// Whether the region's last instruction is an exit to `target`.
inline bool endsInExit(const Region& region, const Inst* target) {
  return region.back()->op == Op::Exit && region.back()->target == target;
}

/// The positions of an access's operands. The predicate is the last one.
enum AccessOperand : uint8_t { kBase, kSize, kOffset, kStored, kCompared };

/// How the lanes of a batch lie on the screen or the grid. It only guides guesses about addresses.
enum class LaneOrder : uint8_t { Unrelated, Rows, Quads };

/// What a function carries beside its code, which every pass hands on.
struct Attributes {
  unsigned width = 0;                        ///< Lanes in a batch: 8, 16, 32 or 64. It is 0 until it is chosen.
  uint32_t scratchBytes = 0;                 ///< What the caller must provide as argument 0, aligned to 64.
  std::vector<std::vector<uint64_t>> lanes;  ///< The tables of `lanes`, each of kMaxWidth values.
  std::vector<std::vector<uint8_t>> data;    ///< The tables of `data`.
  std::vector<ImageOp> imageOps;
  LaneOrder laneOrder = LaneOrder::Unrelated;
  bool stoppable = false;  ///< Its loops are to ask the host now and then whether to return at once.
  bool masked = false;     ///< All lanes of a batch take the same path, and predicates say which of them are active.
};

/// Owns its instructions. Passes do not edit one: they build another, through a Rewriter.
class Function : public Attributes {
 public:
  explicit Function(const Attributes& attributes = {});

  /// A scope with no results. To return is to exit it.
  Inst* root() const { return root_; }
  size_t size() const { return storage_->instructions.size(); }

  /// Makes an instruction that is in no region yet.
  Inst* create(Op op, Type type, std::span<const Value> args = {}, uint64_t imm = 0);
  Nest* createNest(Inst* owner);

 private:
  struct Storage {
    std::deque<Inst> instructions;
    std::deque<Nest> nests;
    std::pmr::monotonic_buffer_resource operands;
  };
  std::unique_ptr<Storage> storage_;
  Inst* root_;
};

/// Calls `visit` on each instruction under `construct` in program order, on a construct before its contents.
template <typename Visit>
void forEachInst(const Inst* construct, Visit&& visit) {
  for (const Region* region : {&construct->nest->body, &construct->nest->otherwise}) {
    for (Inst* inst : *region) {
      visit(inst);
      if (inst->kind() == kConstruct) forEachInst(inst, visit);
    }
  }
}

/// Whether an instruction may leave a branch that might not be taken. A load through a stale descriptor must not. It
/// shows that by depending on `active`, but only from when its binding is lowered until the function is masked.
inline bool mayRunInVain(const Inst* inst, const Function& function) {
  return inst->isPure() && (inst->op != Op::Load || (!function.masked && inst->args[kBase]->op != Op::BufferBase));
}

}  // namespace lanewise::ir
