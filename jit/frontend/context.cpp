#include "jit/frontend/context.h"

#include <algorithm>

#include "jit/frontend/checks/shadow_memory.h"
#include "jit/frontend/memory/globals.h"
#include "jit/frontend/module/size_limits.h"
#include "jit/frontend/values/constants.h"
#include "jit/frontend/values/handles.h"

namespace lanewise::frontend {

Context::Context(const Source& input, const Module& index, ir::Shader& output)
    : source(input),
      module(index),
      shader(output),
      b(output.function),
      types(index, [this](Id id) { return constant(id); }, nesting_) {}

Context::~Context() = default;

const Object& Context::object(Id id) {
  if (module.isGlobal(id)) return global(id);
  Call& call = calls_.back();
  const auto found = call.meanings.find(id);
  if (found != call.meanings.end() && isOpen_[found->second.region]) return found->second.object;
  if (found == call.meanings.end() || !call.carriers.contains(id)) malformed(id, "is not a value defined before here");
  return receive(id);
}

const Object& Context::global(Id id) {
  const auto found = globals_.find(id);
  if (found != globals_.end() && isOpen_[found->second.region]) return found->second.object;
  const Instruction& instruction = module.definition(id);
  if (instruction.type == 0) malformed(id, "is not a value");
  return within(instruction, [&]() -> const Object& {
    const Nested nested(nesting_);
    // A resource's address is computed by instructions, so it is made anew in each region that needs it.
    const bool isResource = instruction.isVariable();
    Object made = isResource ? resourcePointer(*this, instruction) : evaluateConstant(*this, instruction);
    checkResult(instruction, made);
    return (globals_[id] = {std::move(made), isResource ? region_ : 0}).object;
  });
}

uint64_t Context::constant(Id id) {
  const ir::Values& scalars = object(id).scalars;
  if (scalars.size() != 1 || !scalars[0]->isConst()) malformed(id, "is not a scalar constant");
  return scalars[0]->imm;
}

const DataType& Context::pointeeOf(const Object& pointer) {
  require(pointer.type->kind == DataType::Pointer, "an operand is not a pointer");
  if (!pointer.type->isUntypedPointer()) return types[pointer.type->pointee];
  require(pointer.place.pointee != nullptr, "its pointer must have a type");
  return *pointer.place.pointee;
}

Object Context::zero(const DataType& type) {
  ir::Values scalars;
  for (const ir::Type scalar : scalarTypesOf(type)) scalars.push_back(b.constant(scalar, 0));
  return plainObject(type, std::move(scalars));
}

void Context::requireStage(ir::Stage stage) const { require(shader.stage == stage, "this stage cannot use it"); }

bool Context::hasQuads() const {
  return shader.stage == ir::Stage::Fragment || shader.derivativeGroup != ir::DerivativeGroup::None;
}

void Context::checkResult(const Instruction& instruction, const Object& object) {
  const DataType& type = types[instruction.type];
  spend(type.nodes);
  if (object.type) requireSameHandles(*object.type, type);
  require(std::ranges::equal(object.scalars, scalarTypesOf(type), {}, &ir::Inst::type),
          "its operands do not give a value of its result type");
}

void Context::define(const Instruction& instruction, Object object) {
  checkResult(instruction, object);
  object.type = &types[instruction.type];
  if (calls_.back().carriers.contains(instruction.result)) carry(instruction.result, object);
  calls_.back().meanings[instruction.result] = {std::move(object), region_};
}

void Context::declareCarrier(Id id, const DataType& type) {
  Carrier carrier{&type};
  for (const ir::Type scalar : scalarTypesOf(type)) carrier.variables.push_back(b.variable(scalar));
  spend(type.nodes);
  calls_.back().carriers[id] = std::move(carrier);
}

void Context::carry(Id id, const Object& object) {
  auto& [type, variables, isCombined] = calls_.back().carriers.at(id);
  require(variables.size() == object.scalars.size(), "a value has the wrong type");
  requireSameHandles(*object.type, *type);
  for (size_t i = 0; i < variables.size(); ++i) b.set(variables[i], object.scalars[i]);
  isCombined = type->kind == DataType::SampledImage && object.scalars[0] == object.scalars[1];
  spend(1);
}

const Object& Context::receive(Id id) {
  const Carrier& carrier = calls_.back().carriers.at(id);
  ir::Values scalars;
  for (ir::Value variable : carrier.variables) scalars.push_back(b.get(variable));
  if (carrier.isCombined) scalars[1] = scalars[0];
  spend(1);
  Meaning& meaning = calls_.back().meanings[id];
  Object received = plainObject(*carrier.type, std::move(scalars));
  if (meaning.object.type) received.place = meaning.object.place;
  received.place.strayIndex.reset();
  return (meaning = {std::move(received), region_}).object;
}

void Context::spend(uint64_t scalars) {
  spent_ += scalars;
  checkLimit(std::max<uint64_t>(spent_, shader.function.size()), kMaxExpandedSize, "the number of scalar operations");
}

}  // namespace lanewise::frontend
