#include "jit/stages/graphics/vertex.h"

#include "jit/stages/graphics/pre_raster.h"
#include "jit/stages/texel.h"

namespace lanewise::stages {

using namespace ir;
using abi::ShadedVertices;
using abi::VertexArguments;
using abi::VertexBuffer;

namespace {

class VertexStage : public PreRasterStage {
 public:
  /// `place` is the invocation's position in the ShadedVertices.
  VertexStage(const StageSource& source, const VertexKey& key, Builder& builder, UInt place)
      : PreRasterStage(source, builder), key_(key), place_(place) {}

  void shade() {
    // Fetching everything first lets neighbouring attributes share their loads.
    for (uint32_t location = 0; location < abi::kMaxVertexAttributes; ++location) {
      if (linkage.vertex.usesInputAt(location)) attributes_[location] = fetch(location);
    }
    shadeVertex(place_);
  }

 private:
  Value lowerInput(const Inst* inst) override {
    const uint32_t slot = fromImm<InputSlot>(inst->imm).slot;
    const bool isAbsent = key_.attributes[slot / 4].format == 0;
    if (isAbsent && slot % 4 == kAlpha && !isFloat(inst->type)) return b.i32(1);
    return b.bitcast(inst->type, attributes_[slot / 4][slot % 4]);
  }

  UInt listed(size_t list) const {
    const Memory vertices = argumentMemory(b, offsetof(abi::StageArguments, vertices), kGivenMemory);
    return {b, b.load(Type::I32, vertices, place_ * 4 + list)};
  }
  UInt vertexIndex() const { return listed(offsetof(ShadedVertices, vertexIndices)); }
  UInt instanceIndex() const { return listed(offsetof(ShadedVertices, instanceIndices)); }

  Value builtIn(BuiltInSlot slot) const override {
    switch (slot.builtIn) {
      case BuiltIn::VertexIndex: return vertexIndex();
      case BuiltIn::InstanceIndex: return instanceIndex();
      case BuiltIn::BaseVertex: return argumentField(b, Type::I32, offsetof(VertexArguments, baseVertex));
      case BuiltIn::BaseInstance: return argumentField(b, Type::I32, offsetof(VertexArguments, baseInstance));
      case BuiltIn::DrawIndex: return argumentField(b, Type::I32, offsetof(VertexArguments, drawIndex));
      default: return PreRasterStage::builtIn(slot);
    }
  }

  UInt bufferField(uint32_t binding, Type type, size_t offset) const {
    Value buffers = argumentField(b, Type::I64, offsetof(VertexArguments, buffers));
    return {b, loadField(b, type, buffers, binding * sizeof(VertexBuffer) + offset)};
  }

  UInt elementOf(uint32_t binding) const {
    if (key_.rates[binding] == InputRate::Vertex) return vertexIndex();
    const UInt instance = instanceIndex();
    if (key_.rates[binding] == InputRate::Instance) return instance;
    const UInt first(b, builtIn({BuiltIn::BaseInstance}));
    return first + (instance - first) / bufferField(binding, Type::I32, offsetof(VertexBuffer, divisor));
  }

  Texel fetch(uint32_t location) const {
    const auto [formatNumber, binding, offset] = key_.attributes[location];
    const abi::Format& format = abi::formatOf(formatNumber);
    if (!format.isDefined()) return {b.i32(0), b.i32(0), b.i32(0), b.real(Type::F32, 1)};
    const auto field = [&, binding = binding](size_t at) { return bufferField(binding, Type::I32, at); };
    // An attribute that is partly outside the buffer reads as zeros, so the buffer ends with the last whole one.
    const UInt size = field(offsetof(VertexBuffer, size));
    const UInt stride = field(offsetof(VertexBuffer, stride));
    const uint32_t firstEnd = offset + format.bytes;
    const Memory buffer{bufferField(binding, Type::I64, offsetof(VertexBuffer, base)),
                        select(size < firstEnd, 0, size - (size - firstEnd) % stride),
                        {Space::Constant}};
    const UInt element = min(elementOf(binding), field(offsetof(VertexBuffer, indexLimit)));
    return decodeTexel(b, format, loadTexel(b, format, buffer, element * stride + offset));
  }

  const VertexKey& key_;
  UInt place_;
  std::array<Texel, abi::kMaxVertexAttributes> attributes_{};
};

}  // namespace

Function buildVertexKernel(const StageSource& source, const VertexKey& key) {
  // The padding repeats a real vertex, so only a side effect or another lane can tell that it ran.
  const bool mayRunPadding = !source.linkage.vertex.hasSideEffects && !source.linkage.vertex.usesOtherLanes;
  return buildKernel(source, [&](Builder& b) {
    const UInt count = parameter(b, 0);
    b.forRange(b.i32(0), count, b.i32(source.width), [&](Value first) {
      const UInt place = UInt(b, first) + laneIndex(b);
      b.ifThen((place < count) | mayRunPadding, [&] { VertexStage(source, key, b, place).shade(); });
    });
  });
}

}  // namespace lanewise::stages
