// Appends instructions to a function. On the way it folds constants, applies bit-exact algebra, reuses equal values
// and drops code that nothing reaches, so generators need not look for special cases.
#pragma once

#include <array>
#include <initializer_list>
#include <map>
#include <unordered_set>

#include "jit/ir/value_table.h"

namespace lanewise::ir {

/// A range of memory. `size` is null unless the bounds are checked.
struct Memory {
  Value base = nullptr;
  Value size = nullptr;
  Access access;
};

class Builder {
 public:
  /// Starts in the root scope of an empty function.
  explicit Builder(Function& function);
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  /// Ends the root scope.
  void finish();
  Function& function() const { return function_; }
  void setLine(uint32_t line) { line_ = line; }

  Value constant(Type type, uint64_t bits);
  Value boolean(bool value) { return constant(Type::Bool, value ? 1 : 0); }
  Value i32(uint32_t value) { return constant(Type::I32, value); }
  Value i64(uint64_t value) { return constant(Type::I64, value); }
  /// The nearest value of a float type.
  Value real(Type type, double value);
  /// A constant for each lane. A table shorter than kMaxWidth repeats.
  Value lanes(Type type, std::span<const uint64_t> values);
  Value laneIndex();
  /// A constant table, whose loads are checked.
  Memory data(std::span<const uint8_t> bytes);
  Value argument(unsigned index);
  /// The address of a new block of the worker's scratch memory, aligned to 64 bytes and not initialized.
  Value scratch(uint32_t bytes);

  /// Any instruction but a construct, a terminator or `image`. Arithmetic on f16 is done in f32 and rounded.
  Value emit(Op op, Type type, std::span<const Value> args, uint64_t imm = 0);
  Value emit(Op op, Type type, std::initializer_list<Value> args, uint64_t imm = 0) {
    return emit(op, type, std::span(args.begin(), args.size()), imm);
  }
  /// An instruction whose signature gives its type.
  Value emit(Op op, std::initializer_list<Value> args = {});
  Value select(Value condition, Value ifTrue, Value ifFalse) { return emit(Op::Select, {condition, ifTrue, ifFalse}); }
  Value invert(Value value) { return emit(Op::Xor, {value, constant(value->type, onesOf(value->type))}); }
  Value bitcast(Type type, Value value) { return emit(Op::Bitcast, type, {value}); }
  /// Extends or truncates an integer.
  Value resize(Type type, Value value, bool isSigned = false);

  /// Without a predicate, all active lanes take part. Memory holds no bools.
  Value load(Type type, const Memory& memory, Value offset, Value predicate = nullptr);
  void store(const Memory& memory, Value offset, Value value, Value predicate = nullptr);
  Value atomic(AtomicOp op, const Memory& memory, Value offset, Value value, Value compared = nullptr,
               Value predicate = nullptr);
  Values image(const ImageOp& op, std::span<const Value> args, std::span<const Type> results);

  /// Variables are how generators carry values out of constructs and around loops. `promote` makes SSA of them.
  Value variable(Type type, uint32_t count = 1) { return emit(Op::Variable, type, {}, count); }
  Value get(Value variable, Value index = nullptr) { return emit(Op::Get, {variable, index ? index : i32(0)}); }
  void set(Value variable, Value value, Value index = nullptr) {
    emit(Op::Set, {variable, index ? index : i32(0), value});
  }

  /// Each `begin` is matched by an `end`, which returns the construct's results. An arm or scope without results that
  /// runs off its end exits; a loop without parameters repeats.
  Inst* begin(Op op, std::span<const Value> args, std::span<const Type> results, uint64_t imm = 0);
  Inst* beginScope(std::span<const Type> results = {}) { return begin(Op::Scope, {}, results); }
  Inst* beginIf(Value condition, std::span<const Type> results = {}) { return begin(Op::If, {&condition, 1}, results); }
  void beginElse();
  Inst* beginLoop(std::span<const Value> initial = {}, std::span<const Type> results = {}) {
    return begin(Op::Loop, initial, results);
  }
  Inst* beginWorkgroup(unsigned batches) { return begin(Op::Workgroup, {}, {}, batches); }
  const Values& end();
  void exit(Inst* target, std::span<const Value> values = {});
  void repeat(std::span<const Value> values = {});
  /// False after a terminator, and after a construct that nothing exits. There, `emit` gives zeros and adds nothing.
  bool reachable() const { return reachable_; }

  template <typename Then>
  void ifThen(Value condition, Then&& then) {
    ifElse(condition, then, [] {});
  }
  template <typename Then, typename Otherwise>
  void ifElse(Value condition, Then&& then, Otherwise&& otherwise) {
    if (condition->isConst()) return condition->imm != 0 ? void(then()) : void(otherwise());
    beginIf(condition);
    then();
    beginElse();
    otherwise();
    end();
  }
  void exitIf(Value condition, Inst* target) {
    ifThen(condition, [&] { exit(target); });
  }
  /// Runs `body(i)` for i = first, first + step, ... while i < last, as unsigned.
  template <typename Body>
  void forRange(Value first, Value last, Value step, Body&& body) {
    Inst* loop = beginLoop({&first, 1});
    Value index = loop->nest->parameters[0];
    exitIf(emit(Op::ULe, {last, index}), loop);
    body(index);
    Value next = emit(Op::Add, {index, step});
    repeat({&next, 1});
    end();
  }

 private:
  struct Frame {
    Inst* construct;
    Region* region;
    size_t firstValue;  ///< Where this region's values start in visible_.
    bool entered;       ///< Whether the construct itself is reachable.
  };

  Value leaf(Op op, Type type, uint64_t imm);
  Value append(Op op, Type type, std::span<const Value> args, uint64_t imm);
  Value throughF32(Op op, Type type, std::span<const Value> args);
  Values project(Op op, Inst* owner, std::span<const Type> types);
  void terminate(Op op, Inst* target, std::span<const Value> values);
  void closeRegion();
  void noteWrite(Op op, uint64_t imm);

  Function& function_;
  std::vector<Frame> frames_;
  ValueTable leaves_;
  ValueTable visible_;
  std::unordered_set<const Inst*> exited_;
  std::map<std::vector<uint64_t>, size_t> laneTables_;
  std::array<uint32_t, 3> epochs_{};  ///< By Space. Each counts what may have written to it.
  uint32_t line_ = 0;
  bool reachable_ = true;
};

}  // namespace lanewise::ir
