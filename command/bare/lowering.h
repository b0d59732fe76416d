// The state that the steps of turning one entry point into a workload share.
#pragma once

#include "command/bare/bare.h"
#include "command/bare/integer_ranges.h"
#include "command/spirv/editor.h"
#include "command/spirv/reflection.h"

namespace lanewise::bare {

using Slot = workload::Pipeline::Slot;

struct Lowering {
  Lowering(const spirv::Module& module, const spirv::EntryPoint& entry, const Options& options);

  const spirv::Reflection shader;
  const IntegerRanges integers;
  const Options& options;
  spirv::Editor editor;  // The shader as the driver will get it.
  workload::Workload workload;
  workload::Pipeline pipeline;

  std::map<Slot, Values> bufferValues;
  std::map<uint32_t, Values> inputValues;

  uint32_t width = 32, height = 32;  // Of the framebuffer and of images.
  uint64_t invocations = 0;

  // Fills the resource, and adds it.
  size_t add(workload::Resource resource, std::span<const Part> parts, const Values& values, IntegerRange range);
  size_t addImage(const std::string& name, const workload::ElementType& type, const workload::ImageShape& shape);
  // A binding of set 0 that neither the module nor the pipeline has.
  Slot freeSlot() const;
  workload::Field fieldOf(spirv::Id scalarType) const;
  // Four 32-bit channels of the scalar's kind.
  workload::ElementType texelTypeOf(spirv::Id scalarType) const;
  std::string nameOf(spirv::Id variable) const;
  bool writesDescriptors() const;
};

// Binds a seeded resource to each descriptor and to the push constants, and lists the written ones as outputs.
void bindResources(Lowering& lowering);

// Each sizes its stage's job, binds the resources, and adds the dispatch, or the other stage's shader and the draw.
void lowerComputeShader(Lowering& lowering);
void lowerVertexShader(Lowering& lowering);
void lowerFragmentShader(Lowering& lowering);

}  // namespace lanewise::bare
