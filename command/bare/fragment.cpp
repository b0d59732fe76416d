// A bare fragment shader. The framebuffer is covered with a grid of cells, and a supplied vertex shader gives every
// corner of a cell the same seeded inputs, so that interpolation cannot add differences of its own.
#include <fmt/core.h>

#include <algorithm>

#include "command/bare/lowering.h"

namespace lanewise::bare {
namespace {

using namespace workload;
using spirv::Code;
using spirv::Id;

constexpr uint32_t kCellsPerSide = 16, kCornersPerCell = 6;

struct Varying {
  Id variable;
  spirv::Leaf leaf;
};

std::vector<Varying> findVaryings(const spirv::Reflection& shader) {
  std::vector<Varying> varyings;
  for (const Id variable : shader.variables(spv::StorageClassInput)) {
    if (shader.isBuiltIn(variable)) continue;
    if (shader.module.decoration(variable, spv::DecorationPerVertexKHR))
      throw Unsupported("per-vertex fragment inputs");
    for (spirv::Leaf& leaf : shader.types.interfaceLeaves(variable)) varyings.push_back({variable, std::move(leaf)});
  }
  return varyings;
}

// The vertex shader starts as a copy of the fragment shader's module, which keeps the types and decorations of the
// interface exactly as they are. The inputs become outputs, and all other variables and all functions go.
class VertexShaderWriter {
 public:
  VertexShaderWriter(const Lowering& lowering, std::span<const Varying> varyings)
      : lowering_(lowering), module_(lowering.shader.module), editor_(module_), varyings_(varyings) {}

  // Word `cell + cells * i` of the buffer is scalar i of that cell, as a 32-bit number of its kind.
  shader::Spirv write(Slot slot, uint32_t cells) {
    keepOnlyVaryings();
    const Id word = editor_.uintType(), vec4 = editor_.vectorType(editor_.floatType(), 4);
    const Id corner = addInterfaceVariable(spv::StorageClassInput, vec4, spv::DecorationLocation, 0);
    const Id vertex =
        addInterfaceVariable(spv::StorageClassInput, word, spv::DecorationBuiltIn, spv::BuiltInVertexIndex);
    const Id position =
        addInterfaceVariable(spv::StorageClassOutput, vec4, spv::DecorationBuiltIn, spv::BuiltInPosition);
    const Id buffer = varyings_.empty() ? 0 : editor_.addWordBuffer(slot.first, slot.second, false);
    if (buffer != 0 && editor_.listsAllGlobals()) interface_.push_back(buffer);

    Code& code = editor_.functions;
    const Id none = editor_.declare(spv::OpTypeVoid, 0, {});
    const Id main = editor_.emit(code, spv::OpFunction, none,
                                 {spv::FunctionControlMaskNone, editor_.declare(spv::OpTypeFunction, 0, {none})});
    editor_.emit(code, spv::OpLabel, 0, {});
    store(position, editor_.emit(code, spv::OpLoad, vec4, {corner}));
    const Id cell =
        editor_.emit(code, spv::OpUDiv, word,
                     {editor_.emit(code, spv::OpLoad, word, {vertex}), editor_.uintConstant(kCornersPerCell)});
    for (uint32_t i = 0; i < varyings_.size(); ++i) {
      const auto& [variable, leaf] = varyings_[i];
      const Id index = editor_.emit(code, spv::OpIAdd, word, {cell, editor_.uintConstant(cells * i)});
      const Id value =
          convert(editor_.emit(code, spv::OpLoad, word, {editor_.emitWordPointer(code, buffer, index)}), leaf.type);
      store(editor_.emitAccess(code, spv::StorageClassOutput, variable, leaf.type, leaf.path), value);
    }
    code.insert(code.end(), {{spv::OpReturn}, {spv::OpFunctionEnd}});

    constexpr uint32_t kMain = 'm' | 'a' << 8 | 'i' << 16 | 'n' << 24;
    interface_.insert(interface_.begin(), {spv::ExecutionModelVertex, main, kMain, 0});
    editor_.preamble.push_back({spv::OpEntryPoint, 0, 0, interface_});
    return editor_.finish();
  }

 private:
  void keepOnlyVaryings() {
    editor_.functions.clear();
    std::erase_if(editor_.preamble, [](const auto& in) {
      return in.op != spv::OpCapability && in.op != spv::OpExtension && in.op != spv::OpMemoryModel;
    });
    std::erase_if(editor_.globals, [](const auto& in) {
      return in.op == spv::OpVariable || in.op == spv::OpExtInst || in.op == spv::OpLine;
    });
    for (const Varying& varying : varyings_) {
      if (!interface_.empty() && interface_.back() == varying.variable) continue;
      const Id pointer =
          editor_.pointerType(spv::StorageClassOutput, lowering_.shader.types.valueType(varying.variable));
      editor_.globals.push_back({spv::OpVariable, pointer, varying.variable, {spv::StorageClassOutput}});
      interface_.push_back(varying.variable);
    }
    std::set<Id> kept;
    for (const Code* section : {&editor_.globals, &editor_.annotations}) {
      for (const spirv::Instruction& in : *section) kept.insert(in.result);
    }
    const auto gone = [&](Id id) { return !kept.contains(id); };
    for (spirv::Instruction& in : editor_.annotations) {
      if (in.op == spv::OpGroupDecorate) std::erase_if(in.operands, gone);
    }
    std::erase_if(editor_.annotations, [&](const auto& in) { return !in.operands.empty() && gone(in[0]); });
  }

  Id addInterfaceVariable(spv::StorageClass storage, Id type, spv::Decoration decoration, uint32_t value) {
    interface_.push_back(editor_.addVariable(storage, type));
    editor_.decorate(interface_.back(), decoration, {value});
    return interface_.back();
  }

  void store(Id pointer, Id value) { editor_.functions.push_back({spv::OpStore, 0, 0, {pointer, value}}); }

  Id convert(Id word, Id type) {
    Code& code = editor_.functions;
    const Field field = lowering_.fieldOf(type);
    if (field.bits == 32) return type == editor_.uintType() ? word : editor_.emit(code, spv::OpBitcast, type, {word});
    if (!field.isFloat()) return editor_.emit(code, field.isSigned() ? spv::OpSConvert : spv::OpUConvert, type, {word});
    return editor_.emit(code, spv::OpFConvert, type, {editor_.emit(code, spv::OpBitcast, editor_.floatType(), {word})});
  }

  const Lowering& lowering_;
  const spirv::Module& module_;
  spirv::Editor editor_;
  std::span<const Varying> varyings_;
  std::vector<Id> interface_;
};

size_t addVaryingValues(Lowering& lowering, std::span<const Varying> varyings, uint32_t cells) {
  std::map<uint32_t, ElementType> locations;
  std::map<uint32_t, IntegerRange> ranges;
  for (uint32_t i = 0; i < varyings.size(); ++i) {
    const spirv::Leaf& leaf = varyings[i].leaf;
    ElementType& type = locations[leaf.location];
    type.stride = 4;
    lowering.integers.narrow(ranges, leaf.location, varyings[i].variable);
    type.fields.push_back({i * cells * 32, 32, lowering.fieldOf(leaf.type).numeric});
  }
  Resource resource{
      .name = "fragment inputs", .type = *parseType("uint32"), .data = Bytes(varyings.size() * cells * 4)};
  for (const auto& [location, type] : locations) {
    const Part part{"", type, 0, cells};
    fill(resource.data, {&part, 1}, lowering.inputValues[location],
         Random(~(uint64_t{lowering.options.seed} << 32 | location)), ranges[location]);
  }
  lowering.pipeline.varyingLocations = locations.rbegin()->first + 1;
  return lowering.workload.addResource(std::move(resource));
}

// The cells' edges lie between pixels, so every driver covers the same ones.
Draw drawCells(Lowering& lowering, uint32_t columns, uint32_t rows) {
  const Targets& targets = lowering.pipeline.targets;
  const auto edge = [](uint32_t cell, uint32_t cells, uint32_t pixels) {
    const uint32_t pixel = cell * pixels / cells;
    return static_cast<float>(pixel) * 2 / static_cast<float>(pixels) - 1;
  };
  std::vector<float> corners;
  for (uint32_t row = 0; row < rows; ++row) {
    for (uint32_t column = 0; column < columns; ++column) {
      for (const auto& [right, down] : {std::pair{0, 0}, {0, 1}, {1, 0}, {1, 0}, {0, 1}, {1, 1}}) {
        corners.insert(corners.end(),
                       {edge(column + right, columns, targets.width), edge(row + down, rows, targets.height), 0.5f, 1});
      }
    }
  }
  const ElementType type = layOut({.rows = 4});
  const size_t buffer = lowering.workload.addResource({.name = "corners", .type = type, .data = toBytes(corners)});
  return {0, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, {{buffer, 0, type.format, type.stride}}, {},
          0, columns * rows * kCornersPerCell};
}

void addAttachments(Lowering& lowering) {
  const spirv::Reflection& shader = lowering.shader;
  Workload& workload = lowering.workload;
  Pipeline& pipeline = lowering.pipeline;
  const ImageShape shape{.width = pipeline.targets.width, .height = pipeline.targets.height};
  const auto attach = [&](const std::string& name, const ElementType& type) {
    const size_t image = lowering.addImage(name, type, shape);
    workload.outputs.push_back(imageOutputs(workload, image, name)[0]);
    return Attachment{image};
  };
  for (const Id variable : shader.variables(spv::StorageClassOutput)) {
    if (shader.builtIn(variable) == spv::BuiltInFragDepth) {
      pipeline.targets.depthStencil = attach("depth", *formatType("D32_SFLOAT"));
      pipeline.state.depthStencil.depthTestEnable = pipeline.state.depthStencil.depthWriteEnable = VK_TRUE;
      pipeline.state.raster.depthClampEnable = VK_TRUE;  // Without it, a depth outside 0 to 1 is undefined.
    }
    // The second source of dual-source blending reaches no attachment.
    if (shader.builtIn(variable) || shader.module.decoration(variable, spv::DecorationIndex) == 1) continue;
    for (const spirv::Leaf& leaf : shader.types.interfaceLeaves(variable)) {
      if (leaf.location >= 32) throw Unsupported(fmt::format("a color attachment at location {}", leaf.location));
      if (!pipeline.targets.colors.contains(leaf.location)) {
        const std::string name = fmt::format("{} (location {})", lowering.nameOf(variable), leaf.location);
        pipeline.targets.colors[leaf.location] = attach(name, lowering.texelTypeOf(leaf.type));
        workload.outputs.back().undefinedChannels = 0xf;
      }
      const auto output =
          std::ranges::find(workload.outputs, pipeline.targets.colors[leaf.location].resource, &Output::resource);
      output->undefinedChannels &= ~(1u << leaf.component);
    }
  }
}

}  // namespace

void lowerFragmentShader(Lowering& lowering) {
  Pipeline& pipeline = lowering.pipeline;
  Workload& workload = lowering.workload;
  // Fragments that store, but cannot tell each other apart, would only race.
  const bool single =
      lowering.options.size.empty() && lowering.writesDescriptors() && !lowering.shader.reads(spv::BuiltInFragCoord);
  pipeline.graphics = true;
  pipeline.targets = {single ? 1 : lowering.width, single ? 1 : lowering.height};
  lowering.invocations = uint64_t{pipeline.targets.width} * pipeline.targets.height;
  addAttachments(lowering);
  bindResources(lowering);
  if (lowering.writesDescriptors()) workload.require("fragmentStoresAndAtomics");
  for (const auto& [index, input] : pipeline.targets.inputs) {
    if (workload.resources[input.resource].shape.samples > 1)
      throw Unsupported("multisampled input attachments without a script");
  }

  const uint32_t columns = std::min(kCellsPerSide, pipeline.targets.width),
                 rows = std::min(kCellsPerSide, pipeline.targets.height);
  const std::vector<Varying> varyings = findVaryings(lowering.shader);
  const Slot slot = lowering.freeSlot();
  if (!varyings.empty())
    pipeline.bindings[slot] = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                               {{addVaryingValues(lowering, varyings, columns * rows)}}};
  workload.commands.push_back({drawCells(lowering, columns, rows)});
  const size_t vertexShader = workload.addShader(VertexShaderWriter(lowering, varyings).write(slot, columns * rows));
  workload.shaders[vertexShader].usesSubgroups = false;
  pipeline.stages.push_back({vertexShader, shader::Stage::Vertex});
}

}  // namespace lanewise::bare
