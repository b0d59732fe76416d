// The task and mesh stages, which run workgroups as the compute stage does. jit/abi/mesh.h says how they are called.
#pragma once

#include "jit/stages/graphics/stage_source.h"

namespace lanewise::stages {

/// `task` may be null. `read` is what the fragment shader takes.
MeshLinkage linkMesh(const ir::Shader* task, const ir::Shader& mesh, const Varyings& read);

/// Of either stage.
ir::Function buildMeshKernel(const StageSource& source);

}  // namespace lanewise::stages
