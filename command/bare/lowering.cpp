#include "command/bare/lowering.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "command/bare/scalars.h"

namespace lanewise::bare {
namespace {

using namespace workload;
using shader::InputError;
using spirv::Id;

std::map<Slot, Values> parseBuffers(const std::vector<std::string>& assignments) {
  constexpr std::string_view kForm = "--buffer [SET.]BINDING=VALUES";
  std::map<Slot, Values> bySlot;
  for (const std::string& assignment : assignments) {
    const auto [key, values] = splitAssignment(assignment, kForm);
    const std::vector<uint32_t> place = parseIntegers(key, '.', 2, kForm);
    bySlot[{place.size() == 2 ? place[0] : 0, place.back()}] = Values::parse(values);
  }
  return bySlot;
}

std::map<uint32_t, Values> parseInputs(const std::vector<std::string>& assignments) {
  constexpr std::string_view kForm = "--input LOCATION=VALUES";
  std::map<uint32_t, Values> byLocation;
  for (const std::string& assignment : assignments) {
    const auto [key, values] = splitAssignment(assignment, kForm);
    byLocation[parseIntegers(key, ',', 1, kForm)[0]] = Values::parse(values);
  }
  return byLocation;
}

std::pair<uint32_t, uint32_t> parseSize(const std::string& text) {
  const std::vector<uint32_t> sides = parseIntegers(text, 'x', 2, "--size WxH");
  const auto [shortest, longest] = std::ranges::minmax(sides);
  if (shortest == 0 || longest > 16384) throw InputError("--size takes 1 to 16384 pixels a side");
  return {sides[0], sides.back()};
}

// This looks at the whole module: with several entry points, an option may be meant for another of them.
void refuseStrayValues(const Lowering& lowering) {
  const spirv::Reflection& shader = lowering.shader;
  std::set<Slot> slots;
  bool hasPushConstants = false;
  for (const spirv::Instruction* variable : shader.module.all(spv::OpVariable)) {
    if (shader.module.decoration(variable->result, spv::DecorationBinding)) slots.insert(shader.slot(variable->result));
    hasPushConstants |= shader.storageOf(variable->result) == spv::StorageClassPushConstant;
  }
  for (const auto& [slot, values] : lowering.bufferValues) {
    if (!slots.contains(slot))
      throw InputError(fmt::format("the shader has nothing at set {} binding {}", slot.first, slot.second));
  }
  if (!lowering.options.push.empty() && !hasPushConstants) throw InputError("the shader has no push constants");
}

}  // namespace

Lowering::Lowering(const spirv::Module& module, const spirv::EntryPoint& entry, const Options& given)
    : shader(module, entry),
      integers(shader),
      options(given),
      editor(module),
      bufferValues(parseBuffers(given.buffers)),
      inputValues(parseInputs(given.inputs)) {
  refuseStrayValues(*this);
  if (!options.size.empty()) std::tie(width, height) = parseSize(options.size);
}

size_t Lowering::add(Resource resource, std::span<const Part> parts, const Values& values, IntegerRange range) {
  fill(resource.data, parts, values, Random(uint64_t{options.seed} << 32 | workload.resources.size()), range);
  return workload.addResource(std::move(resource));
}

size_t Lowering::addImage(const std::string& name, const ElementType& type, const ImageShape& shape) {
  Resource image{name, type, shape};
  if (image.imageBytes() > kMaxResourceBytes) throw InputError(fmt::format("{} would be larger than 2 GiB", name));
  image.data.resize(image.imageBytes());
  return workload.addResource(std::move(image));
}

Slot Lowering::freeSlot() const {
  std::set<Slot> taken;
  for (const spirv::Instruction* variable : shader.module.all(spv::OpVariable))
    taken.insert(shader.slot(variable->result));
  Slot slot;
  while (taken.contains(slot) || pipeline.bindings.contains(slot)) ++slot.second;
  return slot;
}

Field Lowering::fieldOf(Id scalarType) const { return workload::fieldOf(shader.module.definition(scalarType)); }

ElementType Lowering::texelTypeOf(Id scalarType) const {
  const Numeric numeric = fieldOf(scalarType).numeric;
  return *formatType(numeric == Numeric::Float  ? "R32G32B32A32_SFLOAT"
                     : numeric == Numeric::Sint ? "R32G32B32A32_SINT"
                                                : "R32G32B32A32_UINT");
}

std::string Lowering::nameOf(Id variable) const {
  std::string name = shader.nameOf(variable);
  if (name.empty() && shader.builtIn(variable) == spv::BuiltInPosition) name = "position";
  return name.empty() ? fmt::format("%{}", variable) : name;
}

bool Lowering::writesDescriptors() const {
  return std::ranges::any_of(shader.descriptorVariables(), [&](Id variable) { return shader.isWritten(variable); });
}

}  // namespace lanewise::bare
