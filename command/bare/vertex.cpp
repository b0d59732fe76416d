// A bare vertex shader. Its triangles may land anywhere, so its outputs are not read off the picture: the shader is
// made to store them in a buffer, vertex by vertex.
#include <fmt/core.h>

#include <algorithm>

#include "command/bare/lowering.h"

namespace lanewise::bare {
namespace {

using namespace workload;
using spirv::Code;
using spirv::Id;

constexpr uint32_t kDefaultVertices = 96, kMostVertices = 1 << 24;

constexpr const char* kFragmentShader = R"(#version 450
layout(location = 0) out vec4 color;
void main() { color = vec4(1); })";

std::vector<VertexInput> makeAttributes(Lowering& lowering, uint32_t vertices) {
  const spirv::Reflection& shader = lowering.shader;
  std::map<uint32_t, ShaderType> shapes;
  std::map<uint32_t, IntegerRange> ranges;
  for (const Id variable : shader.variables(spv::StorageClassInput)) {
    if (shader.isBuiltIn(variable)) continue;
    for (const spirv::Leaf& leaf : shader.types.interfaceLeaves(variable)) {
      const Field field = lowering.fieldOf(leaf.type);
      // A 64-bit vector of three or four runs over into a second location, but is one attribute.
      const uint32_t index = leaf.path.empty() ? 0 : leaf.path.back();
      const bool overflow =
          field.bits == 64 && index >= 2 && (leaf.label.ends_with(".z") || leaf.label.ends_with(".w"));
      ShaderType& shape = shapes[leaf.location - overflow];
      lowering.integers.narrow(ranges, leaf.location - overflow, variable);
      const uint32_t row = field.bits == 64 ? leaf.component / 2 + 2 * overflow : leaf.component;
      shape = {field.numeric, std::max(field.bits, 32u), std::max(shape.rows, row + 1)};
    }
  }
  std::vector<VertexInput> inputs;
  for (const auto& [location, shape] : shapes) {
    const Part all{"", layOut(shape), 0, vertices};
    const Resource buffer{
        .name = fmt::format("location {}", location), .type = all.type, .data = Bytes(all.count * all.type.stride)};
    inputs.push_back({lowering.add(buffer, {&all, 1}, lowering.inputValues[location], ranges[location]), location,
                      all.type.format, all.type.stride});
  }
  return inputs;
}

// Makes the shader store each of its outputs in a buffer before it returns.
class Capture {
 public:
  Capture(Lowering& lowering, uint32_t vertices)
      : lowering_(lowering),
        shader_(lowering.shader),
        editor_(lowering.editor),
        vertices_(vertices),
        slot_(lowering.freeSlot()) {}

  void addToShader() {
    Resource resource{.name = "vertex outputs", .type = *parseType("uint32")};
    for (const Id variable : shader_.variables(spv::StorageClassOutput)) layOutVariable(variable);
    if (stores_.empty()) return;
    resource.data.resize(words_ * 4);
    lowering_.pipeline.bindings[slot_] = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                          {{lowering_.workload.addResource(std::move(resource))}}};
    lowering_.workload.require("vertexPipelineStoresAndAtomics", "reading a vertex shader's outputs");

    buffer_ = editor_.addWordBuffer(slot_.first, slot_.second, true);
    if (editor_.listsAllGlobals()) addToInterface(buffer_);
    const Id vertexIndex = findVertexIndex();
    Code edited;
    Id function = 0;
    for (const spirv::Instruction& in : editor_.functions) {
      if (in.op == spv::OpFunction) function = in.result;
      if (in.op == spv::OpReturn && function == shader_.entry.function) emitStores(edited, vertexIndex);
      edited.push_back(in);
    }
    editor_.functions = std::move(edited);
  }

 private:
  struct Store {
    Id variable;
    spirv::Leaf leaf;
    uint32_t firstWord, stride;  // Where vertex 0 has it, and how many words apart the vertices are.
  };

  void layOutVariable(Id variable) {
    const std::vector<spirv::Leaf> leaves = shader_.outputLeaves(variable);
    if (leaves.empty()) return;
    Output output{.name = lowering_.nameOf(variable),
                  .resource = lowering_.workload.resources.size(),
                  .byteOffset = words_ * 4,
                  .count = vertices_};
    if (!shader_.isBuiltIn(variable)) {
      output.name += fmt::format(" (location {})", leaves[0].location);
      lowering_.pipeline.varyingLocations = std::max(lowering_.pipeline.varyingLocations, leaves.back().location + 1);
    }
    for (const spirv::Leaf& leaf : leaves) {
      Field& field = output.type.fields.emplace_back(lowering_.fieldOf(leaf.type));
      field = {output.type.stride * 8, std::max(field.bits, 32u), field.numeric, 0, leaf.label};
      output.type.stride += field.bits / 8;
    }
    for (size_t i = 0; i < leaves.size(); ++i) {
      stores_.push_back({variable, leaves[i], static_cast<uint32_t>(words_) + output.type.fields[i].bitOffset / 32,
                         output.type.stride / 4});
    }
    words_ += output.byteSize() / 4;
    if (words_ * 4 > kMaxResourceBytes) throw Unsupported("more than 2 GiB of vertex outputs");
    lowering_.workload.outputs.push_back(std::move(output));
  }

  void addToInterface(Id variable) {
    for (spirv::Instruction& in : editor_.preamble) {
      if (in.op == spv::OpEntryPoint && in[1] == shader_.entry.function) in.operands.push_back(variable);
    }
  }

  Id findVertexIndex() {
    for (const Id variable : shader_.variables(spv::StorageClassInput)) {
      if (shader_.builtIn(variable) != spv::BuiltInVertexIndex) continue;
      indexType_ = shader_.types.valueType(variable);
      return variable;
    }
    indexType_ = editor_.uintType();
    const Id variable = editor_.addVariable(spv::StorageClassInput, indexType_);
    editor_.decorate(variable, spv::DecorationBuiltIn, {spv::BuiltInVertexIndex});
    addToInterface(variable);
    return variable;
  }

  std::vector<Id> emitWords(Code& code, Id value, Id type) {
    const Field field = lowering_.fieldOf(type);
    const Id word = editor_.uintType();
    if (field.bits == 64) {
      const Id pair = editor_.emit(code, spv::OpBitcast, editor_.vectorType(word, 2), {value});
      return {editor_.emit(code, spv::OpCompositeExtract, word, {pair, 0}),
              editor_.emit(code, spv::OpCompositeExtract, word, {pair, 1})};
    }
    if (field.bits < 32 && !field.isFloat())
      return {editor_.emit(code, field.isSigned() ? spv::OpSConvert : spv::OpUConvert, word, {value})};
    if (field.bits < 32) value = editor_.emit(code, spv::OpFConvert, editor_.floatType(), {value});
    return {type == word ? value : editor_.emit(code, spv::OpBitcast, word, {value})};
  }

  void emitStores(Code& code, Id vertexIndex) {
    const Id word = editor_.uintType(), vertex = editor_.emit(code, spv::OpLoad, indexType_, {vertexIndex});
    for (const Store& store : stores_) {
      const Id pointer =
          editor_.emitAccess(code, spv::StorageClassOutput, store.variable, store.leaf.type, store.leaf.path);
      const Id value = editor_.emit(code, spv::OpLoad, store.leaf.type, {pointer});
      const Id start = editor_.emit(code, spv::OpIMul, word, {vertex, editor_.uintConstant(store.stride)});
      uint32_t offset = store.firstWord;
      for (const Id bits : emitWords(code, value, store.leaf.type)) {
        const Id index = editor_.emit(code, spv::OpIAdd, word, {start, editor_.uintConstant(offset++)});
        const Id target = editor_.emitWordPointer(code, buffer_, index);
        code.push_back({spv::OpStore, 0, 0, {target, bits}});
      }
    }
  }

  Lowering& lowering_;
  const spirv::Reflection& shader_;
  spirv::Editor& editor_;
  uint32_t vertices_;
  Slot slot_;
  uint64_t words_ = 0;
  std::vector<Store> stores_;
  Id buffer_ = 0, indexType_ = 0;
};

}  // namespace

void lowerVertexShader(Lowering& lowering) {
  const uint32_t asked = lowering.options.vertices > 0 ? lowering.options.vertices : kDefaultVertices;
  if (asked > kMostVertices) throw shader::InputError(fmt::format("--vertices takes at most {}", kMostVertices));
  const uint32_t vertices = (asked + 2) / 3 * 3;  // A vertex of an incomplete triangle need not be shaded.
  lowering.invocations = vertices;
  Pipeline& pipeline = lowering.pipeline;
  Workload& workload = lowering.workload;
  pipeline.graphics = true;
  pipeline.targets = {.width = 1,
                      .height = 1,
                      .colors = {{0, {lowering.addImage("color", *formatType("R8G8B8A8_UNORM"), {.width = 1})}}}};
  bindResources(lowering);
  if (lowering.writesDescriptors()) workload.require("vertexPipelineStoresAndAtomics");
  workload.commands.push_back(
      {Draw{0, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, makeAttributes(lowering, vertices), {}, 0, vertices}});
  Capture(lowering, vertices).addToShader();
  pipeline.stages.push_back(
      {workload.addShader(shader::compileGlsl(shader::Stage::Fragment, kFragmentShader)), shader::Stage::Fragment});
}

}  // namespace lanewise::bare
