// The image instructions that take no sampler. Outside the image, reads and atomics give zero and nothing is written.
#pragma once

#include "jit/stages/image/view.h"

namespace lanewise::stages {

/// Fetch, Read, Write or Atomic. The record may be the null descriptor, unless the format is compressed.
ir::Values accessTexel(const ImageInstruction& instruction, const View& view);

/// Any query but QueryLod. These need none of the view's state.
ir::Values queryImage(const ImageInstruction& instruction);

/// The Format::index that a view's record holds at run time.
ir::UInt formatIndexAt(ir::Builder& b, ir::Value record);

}  // namespace lanewise::stages
