#include "jit/stages/graphics/vertex.h"

#include "jit/ir/error.h"
#include "jit/stages/resources.h"
#include "jit/stages/texel.h"

namespace lanewise::stages {

using namespace ir;
using abi::ShadedVertices;
using abi::VertexArguments;
using abi::VertexBuffer;

namespace {

UInt argumentField(Builder& b, Type type, size_t offset) { return {b, loadField(b, type, b.argument(1), offset)}; }

class VertexLowering : public ResourceLowering {
 public:
  /// `place` is the invocation's position in the ShadedVertices.
  VertexLowering(const StageSource& source, const VertexKey& key, Builder& builder, UInt place)
      : ResourceLowering(source.shader.function, builder, source.layout,
                         argumentField(builder, Type::I64, offsetof(VertexArguments, bindings))),
        linkage_(source.linkage),
        key_(key),
        place_(place),
        vertices_(argumentField(builder, Type::I64, offsetof(VertexArguments, vertices))) {
    specializeOn(source.images);
  }

  void shade() {
    // Fetching everything first lets neighbouring attributes share their loads.
    for (uint32_t location = 0; location < abi::kMaxVertexAttributes; ++location) {
      if (linkage_.vertex.usesInputAt(location)) attributes_[location] = fetch(location);
    }
    for (uint32_t word = 0; word < linkage_.recordBytes() / 4; ++word) record_.emplace_back(b, Type::I32);
    inlineSource();
    const Memory records{argumentField(b, Type::I64, offsetof(VertexArguments, varyings)), nullptr, kOwned};
    for (uint32_t word = 0; word < record_.size(); ++word) {
      b.store(records, place_ * linkage_.recordBytes() + word * 4, record_[word].get());
    }
  }

 private:
  static constexpr Access kOwned{Space::Local, Bounds::Trusted};

  void visit(Inst* inst) override {
    switch (inst->op) {
      case Op::Input: {
        const uint32_t slot = fromImm<InputSlot>(inst->imm).slot;
        return map(inst, b.bitcast(inst->type, attributes_[slot / 4][slot % 4]));
      }
      case Op::BuiltIn: return map(inst, builtIn(fromImm<BuiltInSlot>(inst->imm).builtIn));
      case Op::Output: return setVarying(inst->imm, mapped(inst->args[0]));
      case Op::SetBuiltIn: return setBuiltIn(fromImm<BuiltInSlot>(inst->imm), mapped(inst->args[0]));
      default: return ResourceLowering::visit(inst);
    }
  }

  UInt listed(size_t list) const {
    return {b, b.load(Type::I32, {vertices_, nullptr, {Space::Constant, Bounds::Trusted}}, place_ * 4 + list)};
  }

  UInt builtIn(BuiltIn builtIn) const {
    switch (builtIn) {
      case BuiltIn::VertexIndex: return listed(offsetof(ShadedVertices, vertexIndices));
      case BuiltIn::InstanceIndex: return listed(offsetof(ShadedVertices, instanceIndices));
      case BuiltIn::BaseVertex: return argumentField(b, Type::I32, offsetof(VertexArguments, baseVertex));
      case BuiltIn::BaseInstance: return argumentField(b, Type::I32, offsetof(VertexArguments, baseInstance));
      case BuiltIn::DrawIndex: return argumentField(b, Type::I32, offsetof(VertexArguments, drawIndex));
      case BuiltIn::ViewIndex: return argumentField(b, Type::I32, offsetof(VertexArguments, viewIndex));
      default: throw InputError("the vertex shader reads a built-in that belongs to another stage");
    }
  }

  UInt bufferField(uint32_t binding, Type type, size_t offset) const {
    const UInt buffers = argumentField(b, Type::I64, offsetof(VertexArguments, buffers));
    return {b, loadField(b, type, buffers, binding * sizeof(VertexBuffer) + offset)};
  }

  UInt elementOf(uint32_t binding) const {
    if (key_.rates[binding] == InputRate::Vertex) return builtIn(BuiltIn::VertexIndex);
    const UInt instance = builtIn(BuiltIn::InstanceIndex);
    if (key_.rates[binding] == InputRate::Instance) return instance;
    const UInt first = builtIn(BuiltIn::BaseInstance);
    return first + (instance - first) / bufferField(binding, Type::I32, offsetof(VertexBuffer, divisor));
  }

  Texel fetch(uint32_t location) const {
    const auto [formatNumber, binding, offset] = key_.attributes[location];
    const abi::Format& format = abi::formatOf(formatNumber);
    if (!format.isDefined()) return {b.i32(0), b.i32(0), b.i32(0), b.real(Type::F32, 1)};
    const auto field = [&, binding = binding](size_t at) { return bufferField(binding, Type::I32, at); };
    const Memory buffer{bufferField(binding, Type::I64, offsetof(VertexBuffer, base)),
                        field(offsetof(VertexBuffer, size)),
                        {Space::Constant}};
    const UInt element = min(elementOf(binding), field(offsetof(VertexBuffer, indexLimit)));
    return decodeTexel(b, format,
                       loadTexel(b, format, buffer, element * field(offsetof(VertexBuffer, stride)) + offset));
  }

  void setVarying(uint32_t varying, Value value) {
    if (linkage_.carries(varying)) record_[linkage_.offsetOf(varying) / 4].set({b, b.bitcast(Type::I32, value)});
  }

  void setOutput(uint32_t output, Value value) {
    const size_t row = offsetof(ShadedVertices, outputs) + output * sizeof(ShadedVertices::outputs[0]);
    b.store({vertices_, nullptr, kOwned}, place_ * 4 + row, value);
  }

  void setBuiltIn(BuiltInSlot slot, Value value) {
    if (const auto varying = varyingOf(slot)) setVarying(*varying, value);
    if (slot == BuiltInSlot{BuiltIn::Position, 3}) setVarying(kClipWVarying, value);
    switch (slot.builtIn) {
      case BuiltIn::Position: return setOutput(abi::kClipX + slot.component, value);
      case BuiltIn::PointSize: return setOutput(abi::kPointSize, value);
      case BuiltIn::Layer: return setOutput(abi::kLayer, value);
      case BuiltIn::ViewportIndex: return setOutput(abi::kViewport, value);
      case BuiltIn::ClipDistance: return setOutput(abi::kFirstDistance + slot.component, value);
      case BuiltIn::CullDistance:
        return setOutput(abi::kFirstDistance + linkage_.vertex.clipDistances + slot.component, value);
      default: throw InputError("the vertex shader writes a built-in that belongs to another stage");
    }
  }

  const Linkage& linkage_;
  const VertexKey& key_;
  UInt place_;
  Value vertices_;
  std::array<Texel, abi::kMaxVertexAttributes> attributes_{};
  std::vector<Var<UInt>> record_;
};

}  // namespace

Function buildVertexKernel(const StageSource& source, const VertexKey& key) {
  Function kernel(static_cast<const Attributes&>(source.shader.function));
  kernel.width = source.width;
  Builder b(kernel);
  const UInt count = UInt(b, b.argument(2)).resize(Type::I32);
  b.forRange(b.i32(0), count, b.i32(source.width), [&](Value first) {
    const UInt place = UInt(b, first) + laneIndex(b);
    const auto shade = [&] { VertexLowering(source, key, b, place).shade(); };
    // The padding repeats a real vertex, so only a side effect can tell that it ran.
    b.ifThen(source.linkage.vertex.hasSideEffects ? (place < count).value() : b.boolean(true), shade);
  });
  b.finish();
  return kernel;
}

}  // namespace lanewise::stages
