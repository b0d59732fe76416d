// Fetches, reads, writes and atomics on images and texel buffers. A sampler gives every coordinate a meaning.
#include <fmt/format.h>

#include "jit/frontend/checks/checks.h"
#include "jit/frontend/checks/descriptors.h"
#include "jit/frontend/checks/reporter.h"

namespace lanewise::frontend {
namespace {

using ir::Bool;
using ir::ImageAction;
using ir::UInt;
using ir::Value;
using ir::Values;
using Role = ir::ImageOperand;

constexpr unsigned kCubeFaces = 6;

class TexelCheck {
 public:
  TexelCheck(Context& context, const ir::ImageOp& op, std::span<const Value> operands, Bool isReported)
      : context_(context), b(context.b), op_(op), operands_(operands), isSettled_(isReported) {}

  void run() {
    const unsigned axes = op_.countOf(Role::Coordinate);
    const Values size = sizeInTexels(axes);
    if (context_.source.robustness.nullDescriptors) isSettled_ |= UInt(b, size[0]) == 0;
    if (op_.countOf(Role::Lod) != 0) checkNumber(Role::Lod, ImageAction::QueryLevels, "level");
    if (op_.countOf(Role::Sample) != 0) checkNumber(Role::Sample, ImageAction::QuerySamples, "sample");

    Values numbers;
    Bool isOutside(b, b.boolean(false));
    for (unsigned axis = 0; axis < axes; ++axis) {
      numbers.push_back(operand(Role::Coordinate, axis) +
                        (axis < op_.countOf(Role::Offset) ? operand(Role::Offset, axis) : 0));
      isOutside |= UInt(b, numbers.back()) >= UInt(b, size[axis]);
    }
    numbers.insert(numbers.end(), size.begin(), size.end());
    report(isOutside,
           fmt::format("texel ({}) of {} of {}", fmt::join(std::vector<std::string_view>(axes, "%d"), ", "),
                       op_.dim == ir::ImageDim::Buffer ? "a texel buffer" : "an image",
                       fmt::join(std::vector<std::string_view>(axes, "%u"), "x")),
           numbers);
  }

 private:
  UInt operand(Role role, unsigned index = 0) const { return {b, operands_[op_.firstOf(role) + index]}; }

  Values query(ImageAction action, size_t results) const {
    ir::ImageOp op{.action = action, .dim = op_.dim, .arrayed = op_.arrayed, .multisampled = op_.multisampled};
    Values operands{operand(Role::Image)};
    op.countOf(Role::Image) = 1;
    if (action == ImageAction::QuerySize && op_.countOf(Role::Lod) != 0) {
      op.countOf(Role::Lod) = 1;
      operands.push_back(operand(Role::Lod));
    }
    return b.image(op, operands, std::vector(results, ir::Type::I32));
  }

  Values sizeInTexels(unsigned axes) const {
    if (op_.dim != ir::ImageDim::Cube) return query(ImageAction::QuerySize, axes);
    const Values size = query(ImageAction::QuerySize, op_.arrayed ? 3 : 2);
    return {size[0], size[1], UInt(b, op_.arrayed ? size[2] : b.i32(1)) * kCubeFaces};
  }

  void checkNumber(Role role, ImageAction action, std::string_view noun) {
    const UInt count(b, query(action, 1)[0]);
    report(operand(role) >= count, fmt::format("{} %d of an image that has %u", noun), {operand(role), count});
  }

  void report(Bool isFault, std::string_view what, const Values& numbers) {
    const Use use = op_.action == ImageAction::Atomic ? Use::Update : op_.writes() ? Use::Store : Use::Load;
    reportIf(context_, isFault & !isSettled_,
             fmt::format("out of bounds: {} uses {}{}", nameOf(use, {}), what,
                         inBinding({.scalars = {operand(Role::Image)}})),
             numbers);
    isSettled_ |= isFault;
  }

  Context& context_;
  ir::Builder& b;
  const ir::ImageOp& op_;
  std::span<const Value> operands_;
  Bool isSettled_;  ///< The lane has had its report, or needs none.
};

}  // namespace

void checkTexel(Context& context, const ir::ImageOp& op, std::span<const Value> operands) {
  const Bool isUnwritten = checkImageDescriptors(context, op, operands);
  const bool namesTexel = op.action == ImageAction::Fetch || op.isStorageAccess();
  const Robustness& robustness = context.source.robustness;
  const bool isRobust = op.dim == ir::ImageDim::Buffer ? robustness.buffers : robustness.images;
  if (namesTexel && !isRobust && op.dim != ir::ImageDim::Subpass) TexelCheck(context, op, operands, isUnwritten).run();
}

}  // namespace lanewise::frontend
