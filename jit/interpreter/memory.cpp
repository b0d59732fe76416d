// Loads, stores and atomics. The lanes go in ascending order.
#include <bit>
#include <cmath>

#include "jit/interpreter/fence.h"
#include "jit/interpreter/step.h"
#include "jit/ir/evaluate.h"
#include "jit/passes/instructions.h"

namespace lanewise::interpreter {
namespace {

using ir::AtomicOp;
using ir::Op;

/// The operands of an access to elements of one size.
template <typename Element>
class Lanes {
 public:
  using Word = std::conditional_t<sizeof(Element) == 8, uint64_t, uint32_t>;

  Lanes(const Step& step, const Frame& frame)
      : bases_(frame.at<uint64_t>(step.args[ir::kBase])),
        sizes_(frame.at<uint32_t>(step.args[ir::kSize])),
        offsets_(frame.at<uint32_t>(step.args[ir::kOffset])),
        predicates_(frame.at<uint32_t>(step.args[step.inst->args.size() - 1])),
        isChecked_(step.inst->access().bounds == ir::Bounds::Checked) {}

  bool isActive(unsigned lane) const { return predicates_[lane] != 0; }
  bool fits(unsigned lane) const { return !isChecked_ || uint64_t{offsets_[lane]} + sizeof(Element) <= sizes_[lane]; }
  Element* at(unsigned lane) const { return reinterpret_cast<Element*>(bases_[lane] + offsets_[lane]); }
  Word read(unsigned lane) const {
    Element element;
    // It is one load, so it is indivisible if it is aligned. An atomic one might fault if it is not.
    std::memcpy(&element, static_cast<const void*>(at(lane)), sizeof element);
    return element;
  }
  void write(unsigned lane, Element element) const {
    std::memcpy(static_cast<void*>(at(lane)), &element, sizeof element);
  }

 private:
  const uint64_t* bases_;
  const uint32_t* sizes_;
  const uint32_t* offsets_;
  const uint32_t* predicates_;
  bool isChecked_;
};

template <typename Element>
const Step* load(const Step& step, Frame& frame) {
  const Lanes<Element> lanes(step, frame);
  auto* result = frame.at<typename Lanes<Element>::Word>(step.result);
  for (unsigned lane = 0, width = frame.width; lane < width; ++lane) {
    result[lane] = lanes.isActive(lane) && lanes.fits(lane) ? lanes.read(lane) : 0;
  }
  return &step + 1;
}

/// The lanes of a run get the same value, active or not, since a branch may look at any one of them.
template <typename Element>
const Step* loadRuns(const Step& step, Frame& frame) {
  const Lanes<Element> lanes(step, frame);
  auto* result = frame.at<typename Lanes<Element>::Word>(step.result);
  bool mayRead = step.inst->access().bounds != ir::Bounds::Raw;
  for (unsigned lane = 0; !mayRead && lane < frame.width; ++lane) mayRead = lanes.isActive(lane);
  for (unsigned lane = 0; lane < frame.width; lane += step.sameLanes) {
    std::fill_n(result + lane, step.sameLanes, mayRead && lanes.fits(lane) ? lanes.read(lane) : 0);
  }
  return &step + 1;
}

template <typename Element>
const Step* store(const Step& step, Frame& frame) {
  const Lanes<Element> lanes(step, frame);
  const auto* values = frame.at<typename Lanes<Element>::Word>(step.args[ir::kStored]);
  for (unsigned lane = 0, width = frame.width; lane < width; ++lane) {
    if (lanes.isActive(lane) && lanes.fits(lane)) lanes.write(lane, static_cast<Element>(values[lane]));
  }
  return &step + 1;
}

/// What an atomic leaves in memory.
uint64_t updated(AtomicOp op, ir::Type type, uint64_t old, uint64_t value, uint64_t compared) {
  // By AtomicOp, whose integer operations come first.
  constexpr Op kIntegerOps[] = {Op::Add, Op::And, Op::Or, Op::Xor, Op::UMin, Op::UMax, Op::SMin, Op::SMax};
  if (op < AtomicOp::Exchange) return ir::evaluate(kIntegerOps[static_cast<size_t>(op)], type, type, {old, value});
  if (op == AtomicOp::Exchange) return value;
  if (op == AtomicOp::CompareExchange) return old == compared ? value : old;
  if (op == AtomicOp::FAdd) return ir::evaluate(Op::FAdd, type, type, {old, value});
  if (std::isnan(ir::decodeFloat(type, old))) return value;
  return ir::evaluate(op == AtomicOp::FMin ? Op::FMin : Op::FMax, type, type, {value, old});
}

template <typename Element>
const Step* atomic(const Step& step, Frame& frame) {
  const Lanes<Element> lanes(step, frame);
  const ir::Inst& inst = *step.inst;
  for (unsigned lane = 0; lane < frame.width; ++lane) {
    Element old = 0;
    const auto next = [&] {
      return static_cast<Element>(updated(inst.access().atomic, inst.type, old, step.operand(frame, ir::kStored, lane),
                                          step.operand(frame, ir::kCompared, lane)));
    };
    if (lanes.isActive(lane) && lanes.fits(lane)) {
      old = lanes.read(lane);
      while (!__atomic_compare_exchange_n(lanes.at(lane), &old, next(), false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
      }
    }
    frame.fill(step.result, inst.type, lane, 1, old);
  }
  return &step + 1;
}

/// Runs an access, whose lanes are relaxed, between the fences that give it its order.
template <Step::Run kAccess>
const Step* ordered(const Step& step, Frame& frame) {
  const ir::Access access = step.inst->access();
  if (releases(access.order)) fenceFor(access);
  const Step* next = kAccess(step, frame);
  if (acquires(access.order)) fenceFor(access);
  return next;
}

template <typename Element>
Step::Run chooseOfSize(const ir::Inst* inst, unsigned sameLanes) {
  if (inst->op == Op::Atomic) return ordered<atomic<Element>>;
  const bool isPlain = inst->access().order == ir::Order::None;
  if (inst->op == Op::Store) return isPlain ? store<Element> : ordered<store<Element>>;
  if (sameLanes > 1) return isPlain ? loadRuns<Element> : ordered<loadRuns<Element>>;
  return isPlain ? load<Element> : ordered<load<Element>>;
}

}  // namespace

Step::Run chooseAccess(const ir::Inst* inst, unsigned sameLanes) {
  constexpr std::array kBySize{chooseOfSize<uint8_t>, chooseOfSize<uint16_t>, chooseOfSize<uint32_t>,
                               chooseOfSize<uint64_t>};
  return kBySize[std::countr_zero(passes::elementBytesOf(inst))](inst, sameLanes);
}

}  // namespace lanewise::interpreter
