#include "jit/quick/access_form.h"

#include "jit/passes/instructions.h"

namespace lanewise::quick {

AccessForm::AccessForm(const Plan& plan, const ir::Inst* inst)
    : plan_(plan),
      inst_(inst),
      bounds_(inst->access().bounds),
      isChecked_(plan.accesses.groupOf(inst).checked),
      bytes_(passes::elementBytesOf(inst)) {
  if (const passes::AccessGroup* group = plan.groupOf(inst)) {
    for (const auto& member : group->members) positions_.push_back(member.position);
    words_ = positions_.back() / 4 + 1;
    leaderPosition_ = group->leaderPosition;
  } else {
    positions_.push_back(0);
  }
}

bool AccessForm::ignoresPredicate() const {
  // Whether or not a lane is active, other lanes may rely on what the shape says that it holds.
  return inst_->op == ir::Op::Load &&
         (bounds_ == ir::Bounds::Trusted || (bounds_ != ir::Bounds::Raw && plan_.shapes[inst_].isExact()));
}

std::optional<Slices> AccessForm::findSlices(unsigned mostLanes, bool takesConsecutive) const {
  const passes::Shape& shape = plan_.shapes[inst_->args[ir::kOffset]];
  for (unsigned lanes = std::min<unsigned>(shape.run, mostLanes); lanes >= passes::kMinRun; lanes /= 2) {
    for (const uint32_t stride : {laneBytes(), 0U}) {
      bool fits = stride == 0 || takesConsecutive;
      for (unsigned lane = 0; lane < plan_.function.width && fits; ++lane) {
        fits = shape.distance(lane / lanes * lanes, lane) == lane % lanes * stride;
      }
      if (fits) return Slices{lanes, stride == 0, shape.guessed};
    }
  }
  return std::nullopt;
}

}  // namespace lanewise::quick
