#include "jit/quick/fallback.h"

#include <utility>

namespace lanewise::quick {
namespace {

using ir::Type;

bool needsConversion(const Location& location) {
  return location.kind != Location::Varying || location.type == Type::Bool;
}

}  // namespace

Fallback::Fallback(const ir::Inst* inst, const Plan& plan, const Frame& frame, uint32_t room)
    : function_(plan.function), step_{.inst = inst} {
  const unsigned width = function_.width;
  const auto slotFor = [&](const Location& location) {
    return needsConversion(location) ? std::exchange(room, room + width * sizeof(uint64_t)) : location.offset;
  };
  for (size_t i = 0; i < inst->args.size(); ++i) step_.args[i] = slotFor(operands_.at(i) = frame[inst->args[i]]);
  if (inst->type != Type::Void) {
    step_.result = slotFor(result_ = frame[inst]);
    step_.sameLanes = plan.shapes[inst].withoutGuess().flatRun();
  }
  step_.run = interpreter::choose(inst, step_.sameLanes);
}

void Fallback::run(const Fallback* self, std::byte* frame) noexcept {
  const interpreter::Step& step = self->step_;
  interpreter::Frame slots{frame, self->function_.width};
  for (size_t i = 0; i < step.inst->args.size(); ++i) {
    const auto [kind, type, offset, bits] = self->operands_[i];
    const uint64_t mask = onesOf(type);
    if (kind == Location::Constant || kind == Location::Uniform) {
      slots.fill(step.args[i], type, 0, slots.width,
                 (kind == Location::Uniform ? *slots.at<uint64_t>(offset) : bits) & mask);
    } else if (kind == Location::Table) {
      for (unsigned lane = 0; lane < slots.width; ++lane)
        slots.fill(step.args[i], type, lane, 1, self->function_.lanes[bits][lane]);
    } else if (type == Type::Bool) {
      std::transform(slots.at<uint32_t>(offset), slots.at<uint32_t>(offset) + slots.width,
                     slots.at<uint32_t>(step.args[i]), [](uint32_t word) { return word & 1; });
    }
  }
  step.run(step, slots);
  const Location& result = self->result_;
  if (result.kind == Location::Uniform) {
    *slots.at<uint64_t>(result.offset) = wordOf(result.type, slots.get(step.result, result.type, 0));
  } else if (result.type == Type::Bool) {
    std::transform(slots.at<uint32_t>(step.result), slots.at<uint32_t>(step.result) + slots.width,
                   slots.at<uint32_t>(result.offset), [](uint32_t word) { return 0 - word; });
  }
}

}  // namespace lanewise::quick
