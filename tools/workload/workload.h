// A workload: everything that a driver is asked to do, as plain data. Scripts and bare shaders both become one.
// Its parts refer to each other by index.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "tools/shader/source.h"
#include "tools/workload/element_type.h"

namespace lanewise::workload {

constexpr uint64_t kMaxResourceBytes = uint64_t{1} << 31;

// The workload needs something that the device, or this tool, does not offer. The message names it.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Any one of these Vulkan versions, extensions, features or properties will do.
struct Requirement {
  std::vector<std::string> anyOf;
  std::string reason;     // Empty when the workload declared it.
  bool optional = false;  // Enabled where it exists.
};

struct ImageShape {
  VkImageViewType viewType = VK_IMAGE_VIEW_TYPE_2D;
  uint32_t width = 0, height = 1, depth = 1;  // The width is 0 for a resource that is only ever a buffer.
  uint32_t layers = 1, levels = 1, samples = 1;

  VkExtent3D extent(uint32_t level) const;
};

// Eight bytes of a resource that hold the device address of another.
struct Pointer {
  uint64_t byteOffset;
  size_t target;
};

// Memory that may serve as a buffer, as an image, or as each in turn. An image's levels follow each other unpadded.
struct Resource {
  std::string name;
  ElementType type;
  ImageShape shape;
  Bytes data;
  std::vector<Pointer> pointers;

  uint64_t elementCount() const { return data.size() / type.stride; }
  uint64_t elementsBeforeLevel(uint32_t level) const;
  uint64_t stencilOffset(uint32_t level) const;
  uint64_t imageBytes() const;
};

struct Shader {
  shader::Spirv words;
  bool usesSubgroups = false;
  std::string name;  // What a script calls it.
};

struct ShaderStage {
  static constexpr uint32_t kSmallestSubgroup = UINT32_MAX - 1, kLargestSubgroup = UINT32_MAX;

  size_t shader = 0;
  shader::Stage stage = shader::Stage::Compute;
  std::string entryPoint = "main";
  std::map<uint32_t, uint32_t> specialization;
  VkPipelineShaderStageCreateFlags subgroupFlags = 0;
  uint32_t subgroupSize = 0;  // 0 leaves it to the driver.
};

// With neither a resource nor a sampler, it is a null descriptor.
struct Descriptor {
  std::optional<size_t> resource, sampler;
  VkDeviceSize offset = 0, range = VK_WHOLE_SIZE;
  uint32_t dynamicOffset = 0, baseLevel = 0;
};

constexpr bool isDynamic(VkDescriptorType type) {
  return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC || type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
}

struct Binding {
  VkDescriptorType type;
  std::vector<Descriptor> descriptors;
  bool readOnly = false;   // Every shader of the pipeline that uses it declares so.
  bool isMutable = false;  // The layout leaves its type open.

  bool isImage() const;
  bool isWritable() const;  // By its type.
  bool mayBeWritten() const { return isWritable() && !readOnly; }
};

struct Attachment {
  size_t resource;
  uint32_t level = 0;
  bool operator==(const Attachment&) const = default;
};

// The keys are locations and input attachment indices.
struct Targets {
  uint32_t width = 250, height = 250, layers = 1;
  uint32_t viewMask = 0;  // Not 0 for multiview.
  std::map<uint32_t, Attachment> colors, resolves, inputs;
  std::optional<Attachment> depthStencil;

  uint32_t attachmentLayers() const { return std::max<uint32_t>(layers, std::bit_width(viewMask)); }
  bool operator==(const Targets&) const = default;
};

struct GraphicsState {
  VkPipelineRasterizationStateCreateInfo raster{.sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
                                                .lineWidth = 1};
  VkPipelineDepthStencilStateCreateInfo depthStencil{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
      .depthCompareOp = VK_COMPARE_OP_ALWAYS,
      .front = {.compareOp = VK_COMPARE_OP_ALWAYS, .compareMask = 0xff, .writeMask = 0xff},
      .back = {.compareOp = VK_COMPARE_OP_ALWAYS, .compareMask = 0xff, .writeMask = 0xff}};
  VkPipelineColorBlendAttachmentState blend{
      .srcColorBlendFactor = VK_BLEND_FACTOR_ONE, .srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE, .colorWriteMask = 0xf};
  std::array<float, 4> blendConstants{};
  std::optional<VkLogicOp> logicOp;
  std::map<uint32_t, VkViewport>
      viewports;  // By index. One that is left out covers the framebuffer, as does a scissor.
  std::map<uint32_t, VkRect2D> scissors;
  uint32_t patchControlPoints = 3;
  bool primitiveRestart = false, alphaToCoverage = false;

  // Each of these needs an extension unless it is left as it is.
  VkPipelineRasterizationLineStateCreateInfoEXT lines{
      VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO_EXT};
  std::optional<bool> depthClip;
  bool depthFromMinusOne = false, lastVertexProvokes = false;
  std::set<uint32_t> unwrittenColors;  // Locations.

  uint32_t viewportCount() const {
    return 1 +
           std::max(viewports.empty() ? 0 : viewports.rbegin()->first, scissors.empty() ? 0 : scissors.rbegin()->first);
  }
};

struct Pipeline {
  using Slot = std::pair<uint32_t, uint32_t>;  // Descriptor set and binding.

  std::string name;
  bool graphics = false;
  std::vector<ShaderStage> stages;
  std::map<Slot, Binding> bindings;
  std::optional<size_t> pushConstants;
  Targets targets;
  GraphicsState state;
  std::map<uint32_t, size_t> feedback;  // The resource of each transform feedback binding.
  bool pushesLastSet = false;
  // What the shaders need of the device's limits, where that is known.
  std::array<uint32_t, 3> workgroupSize{};
  uint64_t sharedBytes = 0;
  uint32_t varyingLocations = 0, distances = 0;
};

struct Dispatch {
  size_t pipeline;
  std::array<uint32_t, 3> groups;
  std::optional<size_t> indirect;  // Holds the numbers of groups instead.
};

struct VertexInput {
  size_t resource;
  uint32_t location;
  VkFormat format;
  uint32_t stride, offset = 0;
  VkVertexInputRate rate = VK_VERTEX_INPUT_RATE_VERTEX;
  uint32_t divisor = 1;
};

struct Draw {
  size_t pipeline;
  VkPrimitiveTopology topology;
  std::vector<VertexInput> inputs;
  std::optional<size_t> indices;
  uint32_t first = 0, count = 0, firstInstance = 0, instanceCount = 1;
  std::vector<VkMultiDrawInfoEXT> ranges;  // If there are any, they replace `first` and `count`.
  // A resource full of draw commands that replace all the numbers above, and one that says how many of them to run.
  std::optional<size_t> indirect, drawCount;

  uint32_t indirectStride() const {
    return indices ? sizeof(VkDrawIndexedIndirectCommand) : sizeof(VkDrawIndirectCommand);
  }
};

struct Clear {
  size_t pipeline = 0;
  std::array<uint32_t, 4> color{};  // 0 to 255.
  VkClearDepthStencilValue depthStencil{1, 0};
};

struct Copy {
  size_t from, to;
};

struct Margin {
  double amount = 0;
  bool percent = false;
};

enum class Comparator { Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual };

struct ExpectValues {
  size_t resource;
  uint64_t byteOffset;
  Comparator comparator = Comparator::Equal;
  std::vector<Number> values;
  std::vector<Margin> margins;
};

struct ExpectPixels {
  size_t resource;
  uint32_t x, y, width, height;
  std::vector<uint32_t> color;  // Three or four values of 0 to 255.
  std::vector<Margin> margins;
};

struct ExpectSimilar {
  enum class Measure { Bytes, RootMeanSquare, Histogram };
  size_t resource, other;
  Measure measure;
  double limit = 0;
};

// Runs the `length` commands that follow it `count` times.
struct Repeat {
  uint32_t count;
  size_t length;
};

// A 32-bit word that decides whether a draw or dispatch happens.
struct Condition {
  size_t resource;
  uint32_t byteOffset;
  bool inverted;
};

// Counts something during a draw or dispatch, and writes the result to a resource as 32-bit words.
struct Query {
  VkQueryType type;
  VkQueryPipelineStatisticFlags statistic = 0;
  uint32_t stream = 0;
  size_t resource = 0;
  uint32_t byteOffset = 0;

  uint32_t byteSize() const { return type == VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT ? 8 : 4; }
};

struct Command {
  std::variant<Dispatch, Draw, Clear, Copy, Repeat, ExpectValues, ExpectPixels, ExpectSimilar> action;
  int line = 0;
  bool timed = true;  // False for set-up that a benchmark leaves out.
  std::optional<Condition> condition;
  std::optional<Query> query;

  bool isExpectation() const {
    return std::holds_alternative<ExpectValues>(action) || std::holds_alternative<ExpectPixels>(action) ||
           std::holds_alternative<ExpectSimilar>(action);
  }
};

// How far two drivers may differ. What is left open here takes the comparison's defaults.
struct Tolerance {
  std::optional<double> ulps, absolute, steps, edges, outliers;
};

// A typed range of a resource whose final content is a result of the workload.
struct Output {
  std::string name;
  size_t resource;
  ElementType type;
  uint64_t byteOffset = 0, count = 0;
  uint32_t width = 0;       // Pixels in a row, for an image. Layers and slices follow each other as further rows.
  bool rasterized = false;  // Drivers may then disagree on which primitive covers a pixel at an edge.
  Tolerance tolerance;
  uint32_t undefinedChannels = 0;  // One bit for each channel that is left out of comparisons.

  uint64_t byteSize() const { return count * type.stride; }
};

// A variant of one shader that makes another choice wherever Vulkan leaves the driver one.
struct Probe {
  enum class Kind { Undefined, Rounding };
  Kind kind;
  size_t shader;
  shader::Spirv words;
};

struct Workload {
  std::string path;
  std::string name;      // The path, and the entry point where a file has several.
  std::string identity;  // Its source, without the differences that editors make.
  std::vector<Requirement> requirements;
  std::vector<std::string> instanceExtensions;
  std::vector<Shader> shaders;
  std::vector<Resource> resources;
  std::vector<VkSamplerCreateInfo> samplers;
  std::map<size_t, VkClearColorValue> customBorders;  // By sampler.
  std::vector<Pipeline> pipelines;
  std::vector<Command> commands;
  std::vector<Output> outputs;
  std::vector<Probe> probes;
  std::map<std::string, std::string> peerFaults;  // Why a driver, by its short name, is known to get it wrong.
  double secondsAllowed = 0;                      // Lengthens the time limit.
  bool followsSubgroupSize = false;               // Its results may rightly differ between subgroup sizes.

  // Each returns the index of what it added. A shader brings the requirements of its version, capabilities and
  // extensions with it.
  size_t addShader(shader::Spirv words);
  size_t addResource(Resource resource);
  void require(std::string feature, std::string reason = {});
  void addToIdentity(std::string_view text);
  void addToIdentity(const shader::Source& source, const shader::Spirv& words);
};

// One output for each level and aspect of an image.
std::vector<Output> imageOutputs(const Workload& workload, size_t resource, const std::string& name);

VkSamplerCreateInfo defaultSampler();

template <class T>
Bytes toBytes(const std::vector<T>& values) {
  const auto* first = reinterpret_cast<const uint8_t*>(values.data());
  return {first, first + values.size() * sizeof(T)};
}

}  // namespace lanewise::workload
