// Subgroup operations. The first operand of most is their scope, which in Vulkan is always the subgroup.
#include "jit/frontend/rules/rule.h"
#include "jit/ir/subgroup.h"

namespace lanewise::frontend {
namespace {

using enum spv::Op;
using ir::Bool;
using ir::Op;
using ir::Type;
using ir::UInt;

UInt integer(Site& s, size_t index) { return UInt(s.b, s.scalar(index)).resize(Type::I32); }

/// The bits of a ballot operand that stand for lanes, in the narrowest type that has room.
UInt maskOperand(Site& s, size_t index) {
  const unsigned size = s.context.subgroupSize();
  const UInt low(s.b, s.component(index, 0));
  if (size <= 32) return low & ((uint64_t{1} << size) - 1);
  return joinWords(low, UInt(s.b, s.component(index, 1)));
}

Bool bitOf(UInt mask, UInt index) { return (mask >> index.resize(mask.type()) & 1) != 0; }

UInt countBits(Op op, UInt mask) { return {mask.builder(), mask.builder().emit(op, {mask})}; }

void giveNumber(Site& s, UInt number) { s.give({number.resize(s.type().component)}); }

void ballotBitCount(Site& s) {
  UInt mask = maskOperand(s, 2);
  const auto operation = s.instruction.as<spv::GroupOperation>(1);
  const UInt lane = ir::laneIndex(s.b);
  if (operation == spv::GroupOperation::InclusiveScan) mask = mask & lanesThrough(lane).resize(mask.type());
  if (operation == spv::GroupOperation::ExclusiveScan) mask = mask & lanesBelow(lane).resize(mask.type());
  giveNumber(s, countBits(Op::PopCount, mask));
}

/// Each lane takes the value operand from the lane that `source` names.
Rule readFrom(size_t value, UInt (*source)(Site&, UInt lane)) {
  return [=](Site& s) {
    const UInt lane = source(s, ir::laneIndex(s.b));
    s.giveEach([&](size_t i) { return readLane(s.component(value, i), lane); });
  };
}

UInt rotate(Site& s, UInt lane) {
  const uint32_t last = (s.has(3) ? s.constant(3) : s.context.subgroupSize()) - 1;
  return (lane & ~last) | ((lane + integer(s, 2)) & last);
}

Rule combine(Op op) {
  return [=](Site& s) {
    const unsigned size = s.context.subgroupSize();
    s.giveEach([&](size_t i) {
      ir::Value value = s.component(2, i);
      using enum spv::GroupOperation;
      switch (s.instruction.as<spv::GroupOperation>(1)) {
        case Reduce: return reduce(s.b, op, value, size, size);
        case InclusiveScan: return inclusiveScan(s.b, op, value, size);
        case ExclusiveScan: return exclusiveScan(s.b, op, value, size);
        case ClusteredReduce: return reduce(s.b, op, value, s.constant(3), size);
        default: unsupported("this group operation");
      }
    });
  };
}

/// The opcodes of the votes, which SPIR-V has both with a scope and, from the earlier extensions, without.
struct VoteOpcodes {
  spv::Op all, any, allEqual, ballot, first, broadcast;
};

template <size_t kFirst>
void addVotes(Rules& rules, const VoteOpcodes& opcodes) {
  rules[opcodes.all] = [](Site& s) { s.give({!any(!Bool(s.b, s.scalar(kFirst)))}); };
  rules[opcodes.any] = [](Site& s) { s.give({any(Bool(s.b, s.scalar(kFirst)))}); };
  rules[opcodes.allEqual] = [](Site& s) {
    Bool equal(s.b, s.b.boolean(true));
    for (ir::Value value : s.values(kFirst)) equal &= allEqual(s.b, value);
    s.give({equal});
  };
  rules[opcodes.ballot] = [](Site& s) {
    const UInt bits = ballot(Bool(s.b, s.scalar(kFirst)));
    ir::Value zero = s.b.i32(0);
    s.give({bits.resize(Type::I32), s.context.subgroupSize() > 32 ? (bits >> 32).resize(Type::I32) : zero, zero, zero});
  };
  rules[opcodes.first] = readFrom(kFirst, [](Site& s, UInt) { return firstActiveLane(s.b); });
  rules[opcodes.broadcast] = readFrom(kFirst, [](Site& s, UInt) { return integer(s, kFirst + 1); });
}

Bool anyInQuad(Bool condition) {
  const UInt first = ir::laneIndex(condition.builder()) & ~3U;
  return (ballot(condition) >> first.resize(Type::I64) & 15) != 0;
}

void addBallots(Rules& rules) {
  rules[OpGroupNonUniformQuadAnyKHR] = [](Site& s) { s.give({anyInQuad(Bool(s.b, s.scalar(0)))}); };
  rules[OpGroupNonUniformQuadAllKHR] = [](Site& s) { s.give({!anyInQuad(!Bool(s.b, s.scalar(0)))}); };
  rules[OpGroupNonUniformElect] = [](Site& s) { s.give({ir::laneIndex(s.b) == firstActiveLane(s.b)}); };
  rules[OpGroupNonUniformInverseBallot] = [](Site& s) { s.give({bitOf(maskOperand(s, 1), ir::laneIndex(s.b))}); };
  rules[OpGroupNonUniformBallotBitExtract] = [](Site& s) { s.give({bitOf(maskOperand(s, 1), integer(s, 2))}); };
  rules[OpGroupNonUniformBallotBitCount] = ballotBitCount;
  rules[OpGroupNonUniformBallotFindLSB] = [](Site& s) { giveNumber(s, countBits(Op::Ctz, maskOperand(s, 1))); };
  rules[OpGroupNonUniformBallotFindMSB] = [](Site& s) {
    const UInt mask = maskOperand(s, 1);
    giveNumber(s, (bitsOf(mask.type()) - 1) - countBits(Op::Clz, mask));
  };
}

void addShuffles(Rules& rules) {
  rules[OpGroupNonUniformShuffle] = readFrom(1, [](Site& s, UInt) { return integer(s, 2); });
  rules[OpGroupNonUniformShuffleXor] = readFrom(1, [](Site& s, UInt lane) { return lane ^ integer(s, 2); });
  rules[OpGroupNonUniformShuffleUp] = readFrom(1, [](Site& s, UInt lane) { return lane - integer(s, 2); });
  rules[OpGroupNonUniformShuffleDown] = readFrom(1, [](Site& s, UInt lane) { return lane + integer(s, 2); });
  rules[OpGroupNonUniformRotateKHR] = readFrom(1, rotate);
  rules[OpGroupNonUniformQuadBroadcast] =
      readFrom(1, [](Site& s, UInt lane) { return (lane & ~3U) | (integer(s, 2) & 3); });
  // The directions are horizontal, vertical and diagonal.
  rules[OpGroupNonUniformQuadSwap] = readFrom(1, [](Site& s, UInt lane) { return lane ^ (s.constant(2) % 3 + 1); });
}

void addArithmetic(Rules& rules) {
  constexpr std::pair<spv::Op, Op> kOperations[] = {
      {OpGroupNonUniformIAdd, Op::Add},       {OpGroupNonUniformFAdd, Op::FAdd},
      {OpGroupNonUniformIMul, Op::Mul},       {OpGroupNonUniformFMul, Op::FMul},
      {OpGroupNonUniformSMin, Op::SMin},      {OpGroupNonUniformSMax, Op::SMax},
      {OpGroupNonUniformUMin, Op::UMin},      {OpGroupNonUniformUMax, Op::UMax},
      {OpGroupNonUniformFMin, Op::FMin},      {OpGroupNonUniformFMax, Op::FMax},
      {OpGroupNonUniformBitwiseAnd, Op::And}, {OpGroupNonUniformLogicalAnd, Op::And},
      {OpGroupNonUniformBitwiseOr, Op::Or},   {OpGroupNonUniformLogicalOr, Op::Or},
      {OpGroupNonUniformBitwiseXor, Op::Xor}, {OpGroupNonUniformLogicalXor, Op::Xor}};
  for (const auto& [opcode, op] : kOperations) rules[opcode] = combine(op);
}

}  // namespace

void addSubgroupRules(Rules& rules) {
  Rules own;
  addVotes<1>(own, {OpGroupNonUniformAll, OpGroupNonUniformAny, OpGroupNonUniformAllEqual, OpGroupNonUniformBallot,
                    OpGroupNonUniformBroadcastFirst, OpGroupNonUniformBroadcast});
  addVotes<0>(own, {OpSubgroupAllKHR, OpSubgroupAnyKHR, OpSubgroupAllEqualKHR, OpSubgroupBallotKHR,
                    OpSubgroupFirstInvocationKHR, OpSubgroupReadInvocationKHR});
  addBallots(own);
  addShuffles(own);
  addArithmetic(own);
  // Each of them can tell which invocations share its batch, so the batch has to be the subgroup.
  for (auto& entry : own.core) {
    rules[entry.first] = [rule = std::move(entry.second)](Site& s) {
      s.context.observeSubgroups();
      rule(s);
    };
  }
}

}  // namespace lanewise::frontend
