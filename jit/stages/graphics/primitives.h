// The stages that see whole primitives. abi::PrimitiveArguments says how their kernels are called.
#pragma once

#include "jit/stages/graphics/stage_source.h"

namespace lanewise::stages {

enum class EvaluationForm : uint8_t {
  AnyPatches,  ///< Each lane has a patch of its own, which keeps batches full at low levels.
  OnePatch,    ///< All points of a call are of one patch, so what depends on the patch alone is computed once.
};

/// The width nearest to the wanted one at which a batch holds a whole patch, or all that a geometry shader emits.
unsigned fitWidth(const Linkage& linkage, ir::Stage stage, unsigned wanted);

ir::Function buildControlKernel(const StageSource& source);
ir::Function buildEvaluationKernel(const StageSource& source, EvaluationForm form);
ir::Function buildGeometryKernel(const StageSource& source);

}  // namespace lanewise::stages
