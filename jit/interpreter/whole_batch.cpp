// The operations that work across the lanes of a batch, or once for all of them.
#include "jit/abi/host_calls.h"
#include "jit/interpreter/fence.h"
#include "jit/interpreter/step.h"
#include "jit/ir/error.h"

namespace lanewise::interpreter {
namespace {

using ir::Op;

template <typename Word>
const Step* shuffle(const Step& step, Frame& frame) {
  const Word* values = frame.at<Word>(step.args[0]);
  const uint32_t* sources = frame.at<uint32_t>(step.args[1]);
  Word* result = frame.at<Word>(step.result);
  for (unsigned lane = 0, width = frame.width; lane < width; ++lane) result[lane] = values[sources[lane] & (width - 1)];
  return &step + 1;
}

const Step* ballot(const Step& step, Frame& frame) {
  const uint32_t* holds = frame.at<uint32_t>(step.args[0]);
  uint64_t bits = 0;
  for (unsigned lane = 0; lane < frame.width; ++lane) bits |= uint64_t{holds[lane]} << lane;
  frame.fill(step.result, ir::Type::I64, 0, frame.width, bits);
  return &step + 1;
}

const Step* any(const Step& step, Frame& frame) {
  uint32_t found = 0;
  for (const uint32_t holds : std::span(frame.at<uint32_t>(step.args[0]), frame.width)) found |= holds;
  frame.fill(step.result, ir::Type::Bool, 0, frame.width, found);
  return &step + 1;
}

/// Six integers or pointers go in registers, and a function ignores those that it lacks, so one type serves for all.
[[gnu::no_sanitize("undefined")]] const Step* call(const Step& step, Frame& frame) {
  using Function = uint64_t (*)(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);
  std::array<uint64_t, 7> args{};
  for (size_t i = 0; i < step.inst->args.size(); ++i) args[i] = step.operand(frame, i, 0);
  if (step.inst->args[0]->isConst()) args[0] = reinterpret_cast<uint64_t>(abi::hostRoutines()[args[0]].function);
  frame.fill(step.result, ir::Type::I64, 0, frame.width,
             reinterpret_cast<Function>(args[0])(args[1], args[2], args[3], args[4], args[5], args[6]));
  return &step + 1;
}

const Step* clear(const Step& step, Frame& frame) {
  std::memset(reinterpret_cast<void*>(step.operand(frame, 0, 0)), 0, step.inst->imm);
  return &step + 1;
}

const Step* fence(const Step& step, Frame&) {
  fenceFor(step.inst->access());
  return &step + 1;
}

}  // namespace

Step::Run chooseWholeBatch(const ir::Inst* inst) {
  switch (inst->op) {
    case Op::Shuffle: return isLong(inst->type) ? shuffle<uint64_t> : shuffle<uint32_t>;
    case Op::Ballot: return ballot;
    case Op::Any: return any;
    case Op::Call: return call;
    case Op::Clear: return clear;
    case Op::Fence: return fence;
    default: throw ir::InternalError(std::string(infoOf(inst->op).name) + " was not lowered");
  }
}

}  // namespace lanewise::interpreter
