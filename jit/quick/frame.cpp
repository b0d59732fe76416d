#include "jit/quick/frame.h"

#include "jit/abi/align.h"

namespace lanewise::quick {

static_assert(Frame::kArguments * sizeof(uint64_t) <= abi::kFrameAlignment);

uint32_t Frame::reserve(uint32_t bytes) {
  const uint32_t start = bytes_;
  bytes_ += abi::roundUp(bytes, abi::kFrameAlignment);
  return start;
}

Location Frame::temporaryLike(const ir::Inst* value, uint32_t position) {
  const Size size = plan_.isUniform(value) ? kUniform : isLong(value->type) ? kLongWords : kWords;
  std::vector<uint32_t>& unused = unused_[size];
  if (unused.empty()) {
    const uint32_t bytes = size == kUniform ? sizeof(uint64_t) : plan_.function.width * (size == kWords ? 4 : 8);
    // Small slots share a cache line.
    for (uint32_t offset = reserve(bytes); offset < bytes_; offset += bytes) unused.push_back(offset);
  }
  const uint32_t offset = unused.back();
  unused.pop_back();
  leases_.push({position, offset, size});
  return {kindOf(value), value->type, offset};
}

Location Frame::define(const ir::Inst* value) {
  const Location location = temporaryLike(value, std::max(plan_.lastUseOf(value), plan_.positionOf(value)));
  offsets_[value] = location.offset;
  return location;
}

void Frame::releaseBefore(uint32_t position) {
  for (; !leases_.empty() && leases_.top().end < position; leases_.pop()) {
    unused_[leases_.top().size].push_back(leases_.top().offset);
  }
}

Location Frame::operator[](const ir::Inst* value) const {
  switch (value->op) {
    case ir::Op::Const: return {Location::Constant, value->type, 0, wordOf(value->type, value->imm)};
    case ir::Op::Lanes: return {Location::Table, value->type, 0, value->imm};
    case ir::Op::Data:
      return {Location::Constant, value->type, 0, reinterpret_cast<uint64_t>(plan_.function.data[value->imm].data())};
    case ir::Op::Argument:
      return {Location::Uniform, value->type, static_cast<uint32_t>(value->imm * sizeof(uint64_t))};
    default: return {kindOf(value), value->type, offsets_[value]};
  }
}

}  // namespace lanewise::quick
