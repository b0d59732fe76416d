#include "jit/ir/builder.h"

#include <algorithm>
#include <numeric>

#include "jit/ir/algebra.h"
#include "jit/ir/error.h"
#include "jit/ir/evaluate.h"
#include "jit/ir/known_bits.h"
#include "jit/ir/signature.h"

namespace lanewise::ir {
namespace {

/// Scratch offsets are 32-bit and trusted, so a kernel's scratch must stay below 2 GiB.
constexpr uint64_t kMaxScratchBytes = INT32_MAX - 64;

template <typename Table, typename Entry>
size_t intern(Table& table, const Entry& entry) {
  const auto found = std::ranges::find(table, entry);
  if (found != table.end()) return found - table.begin();
  table.push_back(entry);
  return table.size() - 1;
}

/// Few CPUs compute in half precision, so f16 only ever converts, to and from wider floats.
bool needsF32(Op op, Type type, std::span<const Value> args) {
  if (!isArithmetic(op) || op == Op::Select || op == Op::Bitcast) return false;
  if (op == Op::FConvert) return args[0]->type == Type::F16 && type == Type::F64;
  return type == Type::F16 || args[0]->type == Type::F16;
}

Value sizeOperand(Builder& b, const Memory& memory) { return memory.size ? memory.size : b.i32(~0U); }
Value predicateOperand(Builder& b, Value predicate) { return predicate ? predicate : b.boolean(true); }

}  // namespace

Builder::Builder(Function& function) : function_(function) {
  frames_.push_back({function.root(), &function.root()->nest->body, 0, true});
  for (size_t i = 0; i < function.lanes.size(); ++i) laneTables_.emplace(function.lanes[i], i);
}

void Builder::finish() {
  ensure(frames_.size() == 1, "a construct was not ended");
  closeRegion();
}

Value Builder::leaf(Op op, Type type, uint64_t imm) {
  if (Value known = leaves_.find({op, type, 0, imm, {}})) return known;
  Value value = function_.create(op, type, {}, imm);
  inferKnownBits(function_, value);
  return leaves_.add(value);
}

Value Builder::constant(Type type, uint64_t bits) { return leaf(Op::Const, type, bits & onesOf(type)); }
Value Builder::real(Type type, double value) { return constant(type, encodeFloat(type, value)); }
Value Builder::argument(unsigned index) { return leaf(Op::Argument, Type::I64, index); }

Value Builder::lanes(Type type, std::span<const uint64_t> values) {
  const size_t period = std::min<size_t>(values.size(), function_.width != 0 ? function_.width : kMaxWidth);
  std::vector<uint64_t> table(kMaxWidth);
  for (size_t lane = 0; lane < kMaxWidth; ++lane) table[lane] = values[lane % period] & onesOf(type);
  if (std::ranges::count(table, table[0]) == kMaxWidth) return constant(type, table[0]);
  const auto [entry, isNew] = laneTables_.emplace(table, function_.lanes.size());
  if (isNew) function_.lanes.push_back(std::move(table));
  return leaf(Op::Lanes, type, entry->second);
}

Value Builder::laneIndex() {
  std::array<uint64_t, kMaxWidth> indices{};
  std::iota(indices.begin(), indices.end(), 0);
  return lanes(Type::I32, indices);
}

Memory Builder::data(std::span<const uint8_t> bytes) {
  const size_t index = intern(function_.data, std::vector(bytes.begin(), bytes.end()));
  return {leaf(Op::Data, Type::I64, index), i32(bytes.size()), {.space = Space::Constant}};
}

Value Builder::scratch(uint32_t bytes) {
  const uint64_t start = function_.scratchBytes;
  const uint64_t next = start + (uint64_t{bytes} + 63) / 64 * 64;
  if (next > kMaxScratchBytes) throw InputError("the shader needs more than 2 GiB of memory for one batch");
  function_.scratchBytes = next;
  return emit(Op::Add, {argument(0), i64(start)});
}

Value Builder::emit(Op op, std::initializer_list<Value> args) { return emit(op, impliedType(op, args), args); }

Value Builder::emit(Op op, Type type, std::span<const Value> args, uint64_t imm) {
  if (op == Op::Const) return constant(type, imm);
  if (op == Op::Lanes) return lanes(type, function_.lanes[imm]);
  if (infoOf(op).kind == kLeaf) return leaf(op, type, imm);
  if (!reachable_) return type == Type::Void ? nullptr : constant(type, 0);
  checkSignature(op, type, args);
  if (needsF32(op, type, args)) return throughF32(op, type, args);
  if (infoOf(op).kind == kCommutes && goesSecond(args[0], args[1])) return emit(op, type, {args[1], args[0]}, imm);
  if (op == Op::Store && args.back()->isConst(0)) return nullptr;
  // A matrix has no constant for each lane, which such a choice would be folded to.
  const bool mixesMatrices = op == Op::Select && type == Type::Matrix && args[0]->op == Op::Lanes;
  if (Value simpler = mixesMatrices ? nullptr : simplify(*this, op, type, args, imm)) return simpler;

  // A pure operation reuses an equal one. So does a load, while nothing has written to its space.
  const bool loads = op == Op::Load || op == Op::MatrixLoad;
  const Access access = loads ? Access::decode(imm) : Access{};
  if (infoOf(op).kind > kPure && (!loads || access.isVolatile)) {
    noteWrite(op, imm);
    return append(op, type, args, imm);
  }
  const uint32_t epoch = loads ? epochs_[static_cast<size_t>(access.space)] : 0;
  Value known = visible_.find({op, type, epoch, imm, args});
  return known ? known : visible_.add(append(op, type, args, imm), epoch);
}

Value Builder::append(Op op, Type type, std::span<const Value> args, uint64_t imm) {
  Inst* inst = function_.create(op, type, args, imm);
  inst->line = line_;
  inferKnownBits(function_, inst);
  if (reachable_) frames_.back().region->push_back(inst);
  return inst;
}

Value Builder::throughF32(Op op, Type type, std::span<const Value> args) {
  Values wide(args.begin(), args.end());
  for (Value& arg : wide) {
    if (arg->type == Type::F16) arg = emit(Op::FConvert, Type::F32, {arg});
  }
  if (type != Type::F16) return emit(op, type, wide);
  return emit(Op::FConvert, Type::F16, {emit(op, Type::F32, wide)});
}

void Builder::noteWrite(Op op, uint64_t imm) {
  // What other invocations wrote becomes visible at an acquire, in any space.
  const bool seesOthers = isAccess(op) && acquires(Access::decode(imm).order);
  if (!seesOthers && (op == Op::Store || op == Op::Atomic || op == Op::MatrixStore)) {
    ++epochs_[static_cast<size_t>(Access::decode(imm).space)];
  } else if (seesOthers || (op != Op::Set && infoOf(op).kind >= kEffect)) {
    ++epochs_[static_cast<size_t>(Space::Global)];
    ++epochs_[static_cast<size_t>(Space::Local)];
  }
}

Value Builder::resize(Type type, Value value, bool isSigned) {
  return emit(bitsOf(type) < bitsOf(value->type) ? Op::Truncate : isSigned ? Op::SExt : Op::ZExt, type, {value});
}

Value Builder::load(Type type, const Memory& memory, Value offset, Value predicate) {
  return emit(Op::Load, type, {memory.base, sizeOperand(*this, memory), offset, predicateOperand(*this, predicate)},
              memory.access.encode());
}

void Builder::store(const Memory& memory, Value offset, Value value, Value predicate) {
  emit(Op::Store, Type::Void,
       {memory.base, sizeOperand(*this, memory), offset, value, predicateOperand(*this, predicate)},
       memory.access.encode());
}

Value Builder::atomic(AtomicOp op, const Memory& memory, Value offset, Value value, Value compared, Value predicate) {
  Access access = memory.access;
  access.atomic = op;
  return emit(Op::Atomic, value->type,
              {memory.base, sizeOperand(*this, memory), offset, value, compared ? compared : constant(value->type, 0),
               predicateOperand(*this, predicate)},
              access.encode());
}

Values Builder::image(const ImageOp& op, std::span<const Value> args, std::span<const Type> results) {
  ensure(args.size() == op.firstOf(ImageOperand::Count), "an image instruction has the wrong number of operands");
  checkSignature(Op::Image, Type::Void, args);
  if (op.writes()) noteWrite(Op::Image, 0);
  Inst* inst = append(Op::Image, Type::Void, args, intern(function_.imageOps, op));
  return function_.createNest(inst)->results = project(Op::Result, inst, results);
}

Values Builder::project(Op op, Inst* owner, std::span<const Type> types) {
  Values values;
  for (const Type type : types) {
    values.push_back(function_.create(op, type, {}, values.size()));
    values.back()->target = owner;
  }
  return values;
}

Inst* Builder::begin(Op op, std::span<const Value> args, std::span<const Type> results, uint64_t imm) {
  checkSignature(op, Type::Void, args);
  Inst* construct = append(op, Type::Void, args, imm);
  Nest& nest = *function_.createNest(construct);
  nest.results = project(Op::Result, construct, results);
  if (op == Op::Loop) nest.parameters = project(Op::Parameter, construct, typesOf(args));
  if (op == Op::Workgroup) {
    nest.parameters = project(Op::Parameter, construct, std::array{Type::I32});
    nest.parameters[0]->limit = imm - 1;
  }
  if (op == Op::Loop || op == Op::Workgroup) noteWrite(op, 0);  // A later iteration sees the stores of an earlier one.
  frames_.push_back({construct, &nest.body, visible_.size(), reachable_});
  return construct;
}

void Builder::beginElse() {
  closeRegion();
  Frame& frame = frames_.back();
  frame.region = &frame.construct->nest->otherwise;
  reachable_ = frame.entered;
}

const Values& Builder::end() {
  Inst* construct = frames_.back().construct;
  if (construct->op == Op::If && frames_.back().region == &construct->nest->body) beginElse();
  closeRegion();
  frames_.pop_back();
  reachable_ = exited_.erase(construct) != 0;
  return construct->nest->results;
}

void Builder::closeRegion() {
  const Frame& frame = frames_.back();
  if (frame.construct->op == Op::Loop) {
    repeat();
  } else {
    exit(frame.construct);
  }
  visible_.shrinkTo(frame.firstValue);
}

void Builder::exit(Inst* target, std::span<const Value> values) {
  if (reachable_) exited_.insert(target);
  terminate(Op::Exit, target, values);
}

void Builder::repeat(std::span<const Value> values) {
  ensure(!reachable_ || frames_.back().construct->op == Op::Loop, "repeat can only end a loop's body");
  terminate(Op::Repeat, frames_.back().construct, values);
}

void Builder::terminate(Op op, Inst* target, std::span<const Value> values) {
  if (!reachable_) return;
  const Values& receivers = op == Op::Exit ? target->nest->results : target->nest->parameters;
  ensure(std::ranges::equal(values, receivers, {}, &Inst::type, &Inst::type), "a jump carries the wrong values");
  append(op, Type::Void, values, 0)->target = target;
  reachable_ = false;
}

}  // namespace lanewise::ir
