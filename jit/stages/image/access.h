// The image instructions that take no sampler. Outside the image, reads and atomics give zero and nothing is written.
#pragma once

#include "jit/stages/image/view.h"

namespace lanewise::stages {

/// Fetch, Read, Write or Atomic. The record may be the null descriptor, unless the format is compressed.
ir::Values accessTexel(const ImageInstruction& instruction, const View& view);

/// QuerySize, QueryLevels or QuerySamples, which need none of the view's state.
ir::Values queryImage(const ImageInstruction& instruction);

}  // namespace lanewise::stages
