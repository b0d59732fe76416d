// The transfers that convert or combine texels, which run kernels: blits and resolves.
#include "jit/abi/align.h"
#include "jit/compiler/image_routines.h"
#include "jit/compiler/timeline.h"
#include "runtime/exec/transfer.h"
#include "runtime/exec/workers.h"

namespace lanewise::exec {
namespace {

constexpr uint32_t kTexelsPerJob = 32 << 10;

std::array<int32_t, 3> axesOf(Offset offset) { return {offset.x, offset.y, offset.z}; }

Offset cornerOpposite(Offset corner, const ImageBox& box) {
  return {corner.x + static_cast<int32_t>(box.extent.width), corner.y + static_cast<int32_t>(box.extent.height),
          corner.z + static_cast<int32_t>(box.extent.depth * box.layers)};
}

abi::ImageDescriptor describe(const Subresource& subresource) {
  const abi::ImageShape& shape = subresource.image.shape;
  return abi::describeView(subresource.image, {.format = shape.format,
                                               .aspect = subresource.aspect,
                                               .is3D = shape.extent.depth > 1,
                                               .firstLevel = subresource.level,
                                               .firstLayer = subresource.firstLayer,
                                               .layers = shape.layers - subresource.firstLayer});
}

void runBlit(Workers& workers, compiler::ImageRoutines& routines, const Blit& blit, abi::Reduction reduction) {
  constexpr auto kClamp = abi::AddressMode::ClampToEdge;
  const abi::SamplerState sampler{.magFilter = blit.filter,
                                  .minFilter = blit.filter,
                                  .address = {kClamp, kClamp, kClamp},
                                  .reduction = reduction,
                                  .unnormalized = true};
  stages::BlitArguments arguments{.source = describe(blit.source), .target = describe(blit.target), .calls = &routines};
  std::array<uint32_t, 3> first{};
  std::array<uint32_t, 3> count{};
  for (unsigned axis = 0; axis < 3; ++axis) {
    const int32_t sourceStart = axesOf(blit.sourceCorners[0])[axis];
    const int32_t targetStart = axesOf(blit.targetCorners[0])[axis];
    const int32_t targetSpan = axesOf(blit.targetCorners[1])[axis] - targetStart;
    if (targetSpan == 0) return;
    arguments.sourceOrigin[axis] = static_cast<float>(sourceStart);
    arguments.targetOrigin[axis] = static_cast<float>(targetStart);
    arguments.scale[axis] =
        static_cast<float>(axesOf(blit.sourceCorners[1])[axis] - sourceStart) / static_cast<float>(targetSpan);
    first[axis] = targetStart + std::min(targetSpan, 0);
    count[axis] = std::abs(targetSpan);
  }
  arguments.firstX = first[0];
  arguments.endX = first[0] + count[0];

  const compiler::Kernel& kernel = routines.blit({{arguments.source.texels.state, sampler},
                                                  arguments.target.texels.state,
                                                  static_cast<uint8_t>(arguments.source.samples)});
  const uint32_t rowsPerJob = kTexelsPerJob / count[0] + 1;
  const uint32_t jobsPerSlice = abi::divideUp(count[1], rowsPerJob);
  workers.startAfterBarrier(jobsPerSlice * count[2], [=, &kernel](uint32_t job, Worker& worker) {
    const compiler::TimedWork timed("blit");
    const uint32_t row = job % jobsPerSlice * rowsPerJob;
    kernel.run(worker.scratch(kernel.scratchBytes), &arguments, first[1] + row,
               first[1] + std::min(row + rowsPerJob, count[1]), first[2] + job / jobsPerSlice);
  });
}

}  // namespace

void blitImage(Workers& workers, compiler::ImageRoutines& routines, const Blit& blit) {
  runBlit(workers, routines, blit, abi::Reduction::WeightedAverage);
}

void resolveImage(Workers& workers, compiler::ImageRoutines& routines, const ImageBox& source,
                  const Subresource& target, Offset targetOffset, ResolveMode mode) {
  const bool isInteger = abi::formatOf(target.image.shape.format).plane(target.aspect).isInteger();
  if (mode == ResolveMode::SampleZero || (mode == ResolveMode::Average && isInteger)) {
    return copyImage(workers, source, target, targetOffset);
  }
  const Blit blit{source.subresource,
                  target,
                  {source.offset, cornerOpposite(source.offset, source)},
                  {targetOffset, cornerOpposite(targetOffset, source)}};
  runBlit(workers, routines, blit,
          mode == ResolveMode::Average ? abi::Reduction::WeightedAverage
          : mode == ResolveMode::Min   ? abi::Reduction::Min
                                       : abi::Reduction::Max);
}

}  // namespace lanewise::exec
