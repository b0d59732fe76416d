#include "jit/stages/graphics/fragment_shader.h"

#include "jit/ir/error.h"

namespace lanewise::stages {

using namespace ir;

Bool anyCovered(std::span<const Sample> samples) {
  Bool covered = samples[0].covered;
  for (const Sample& sample : samples) covered |= sample.covered;
  return covered;
}

FragmentShader::FragmentShader(const StageSource& source, const Pixel& pixel, std::span<const Sample> samples,
                               const Neighbours* neighbours)
    : ResourceLowering(source.shader.function, pixel.builder(), source.layout,
                       argumentField(pixel.builder(), Type::I64, offsetof(abi::FragmentArguments, bindings))),
      linkage_(source.linkage),
      inputs_(source.linkage, pixel, samples),
      neighbours_(neighbours),
      helper_(!anyCovered(samples)) {
  specializeOn(source.images);
}

void FragmentShader::shade() {
  for (uint32_t slot = 0; slot < kSlotCount; ++slot) {
    if (linkage_.fragment.outputs[slot]) colors_.try_emplace(slot, b, Type::I32);
  }
  for (const BuiltIn builtIn : {BuiltIn::FragDepth, BuiltIn::SampleMask, BuiltIn::FragStencilRef}) {
    if (linkage_.fragment.writes(builtIn)) builtIns_.try_emplace(builtIn, b, Type::I32);
  }
  // Emitted together, the loads share whole vectors. The shader reuses these values, and the unused ones are dropped.
  for (uint32_t varying = 0; varying < linkage_.fragment.inputs.size(); ++varying) {
    if (linkage_.carries(varying)) inputs_.interpolate(varying, Interpolation::Smooth, inputs_.pixel().center());
  }
  inlineSource();
}

Texel FragmentShader::color(uint32_t location, Type type) const {
  Texel texel = defaultTexel(b, type);
  for (uint32_t component = 0; component < 4; ++component) {
    const auto found = colors_.find(location * 4 + component);
    if (found != colors_.end()) texel[component] = b.bitcast(type, found->second.get());
  }
  return texel;
}

Value FragmentShader::output(BuiltIn builtIn, Type type) const {
  const auto found = builtIns_.find(builtIn);
  return found == builtIns_.end() ? nullptr : b.bitcast(type, found->second.get());
}

void FragmentShader::visit(Inst* inst) {
  const auto bits = [&] { return UInt(b, b.bitcast(Type::I32, mapped(inst->args[0]))); };
  switch (inst->op) {
    case Op::Input: return map(inst, lowerInput(inst, inputs_));
    case Op::BuiltIn: return map(inst, inputs_.builtIn(fromImm<BuiltInSlot>(inst->imm)));
    case Op::Output: return colors_.at(inst->imm).set(bits());
    case Op::SetBuiltIn: {
      const auto slot = fromImm<BuiltInSlot>(inst->imm);
      if (!builtIns_.contains(slot.builtIn)) throw InputError("the fragment shader writes a built-in of another stage");
      if (slot.component == 0) builtIns_.at(slot.builtIn).set(bits());
      return;
    }
    case Op::Demote: return helper_.set(true);
    case Op::IsHelper: return map(inst, isHelper());
    case Op::Store:
    case Op::Atomic: return visitWrite(inst);
    case Op::Image: return visitImage(inst);
    case Op::Shuffle: return neighbours_ ? map(inst, lowerShuffle(inst)) : copy(inst);
    default: return ResourceLowering::visit(inst);
  }
}

void FragmentShader::visitWrite(Inst* inst) {
  Values args = mapped(inst->args);
  if (inst->access().space == Space::Global) args.back() = Bool(b, args.back()) & !isHelper();
  map(inst, b.emit(inst->op, inst->type, args, inst->imm));
}

void FragmentShader::visitImage(Inst* inst) {
  const ImageOp& op = source().imageOps[inst->imm];
  cornerCoordinates_ = {};
  if (neighbours_ && takesDerivatives(op)) {
    const auto coordinates =
        inst->args.subspan(op.firstOf(ImageOperand::Coordinate), op.countOf(ImageOperand::Coordinate));
    for (uint32_t corner = 0; corner < 3; ++corner)
      cornerCoordinates_[corner] = valuesAt(coordinates, {b, b.i32(corner)});
  }
  if (!op.writes()) return ResourceLowering::visit(inst);
  // An image instruction has no predicate, so a branch keeps helpers from writing.
  const Values& results = inst->nest->results;
  Values variables;
  for (Value result : results) variables.push_back(b.variable(result->type));
  b.ifThen(!isHelper(), [&] {
    ResourceLowering::visit(inst);
    for (size_t i = 0; i < results.size(); ++i) b.set(variables[i], mapped(results[i]));
  });
  for (size_t i = 0; i < results.size(); ++i) map(results[i], b.get(variables[i]));
}

Value FragmentShader::lowerShuffle(const Inst* inst) {
  const uint32_t corners = Neighbours::cornersRead(source(), inst).value_or(0);
  const bool isFixed = corners == corners % 4 * 0b01010101;  // All four read the same corner.
  return valuesAt(inst->args.first(1),
                  isFixed ? UInt(b, b.i32(corners % 4)) : corners >> inputs_.pixel().corner() * 2 & 3)[0];
}

Values FragmentShader::valuesAt(std::span<const Value> values, UInt corner) {
  const FragmentInputs there = inputs_.neighbour(corner);
  std::map<Value, Value> repeated;
  Values results;
  for (Value value : values) results.push_back(repeat(value, there, repeated));
  return results;
}

Value FragmentShader::repeat(Inst* inst, const FragmentInputs& inputs, std::map<Value, Value>& repeated) {
  if (!neighbours_->differ(inst)) return mapped(inst);
  if (inst->op == Op::Input) return lowerInput(inst, inputs);
  if (inst->op == Op::BuiltIn) return inputs.builtIn(fromImm<BuiltInSlot>(inst->imm));
  Value& result = repeated[inst];
  if (result) return result;
  Values args;
  for (Value arg : inst->args) args.push_back(repeat(arg, inputs, repeated));
  return result = b.emit(inst->op, inst->type, args, inst->imm);
}

void FragmentShader::adjust(ImageInstruction& instruction) const {
  for (uint32_t corner = 1; corner < 3 && !cornerCoordinates_[0].empty(); ++corner) {
    const auto at = [&](uint32_t of, unsigned axis) {
      return Float(b, cornerCoordinates_[of][axis]).resize(Type::F32);
    };
    Values gradient;
    for (unsigned axis = 0; axis < instruction.directions(); ++axis) gradient.push_back(at(corner, axis) - at(0, axis));
    instruction.replace(corner == 1 ? ImageOperand::GradientX : ImageOperand::GradientY, gradient);
  }
  // An input attachment is an array image that is read at the fragment's own place.
  if (instruction.op.dim != ImageDim::Subpass) return;
  const auto offset = [&](unsigned axis) { return Int(instruction.whole(ImageOperand::Coordinate, axis)); };
  const Pixel& pixel = inputs_.pixel();
  const UInt layer = UInt(b, inputs_.builtIn({BuiltIn::Layer})) + UInt(b, inputs_.builtIn({BuiltIn::ViewIndex}));
  instruction.replace(ImageOperand::Coordinate, Values{pixel.x() + offset(0), pixel.y() + offset(1), layer});
  instruction.op.dim = ImageDim::D2;
  instruction.op.arrayed = true;
}

Value FragmentShader::lowerInput(const Inst* inst, const FragmentInputs& inputs) {
  const auto input = fromImm<InputSlot>(inst->imm);
  if (input.interpolation == Interpolation::Flat || !isFloat(inst->type)) {
    return b.bitcast(inst->type, inputs.flat(input.slot));
  }
  const auto offset = [&](size_t axis) { return (Float(b, mapped(inst->args[axis])) + 0.5F) * float{abi::kSubPixels}; };
  const auto at = [&](PixelOffset position) { return inputs.interpolate(input.slot, input.interpolation, position); };
  switch (input.position) {
    case Position::Centroid: return at(inputs.centroid());
    case Position::Sample: return at(inputs.shadingPosition());
    case Position::AtSample: return at(inputs.pixel().positionOf({b, mapped(inst->args[0])}));
    case Position::AtOffset: return at({offset(0), offset(1)});
    default: return at(inputs.pixel().center());
  }
}

}  // namespace lanewise::stages
