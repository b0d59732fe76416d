// The ACCELERATION_STRUCTURE and BUILD statements.
#include <fmt/core.h>

#include <cstring>

#include "command/amber/parser.h"

namespace lanewise::amber {
namespace {

using namespace workload;

constexpr uint32_t kLargest24Bits = (1U << 24) - 1;

constexpr Choice<VkFlags> kBuildFlags[] = {
    {"PREFER_FAST_TRACE", VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR},
    {"PREFER_FAST_BUILD", VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_BUILD_BIT_KHR},
    {"LOW_MEMORY", VK_BUILD_ACCELERATION_STRUCTURE_LOW_MEMORY_BIT_KHR},
    {"ALLOW_DATA_ACCESS", VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_DATA_ACCESS_BIT_KHR}};
constexpr Choice<VkFlags> kGeometryFlags[] = {
    {"OPAQUE", VK_GEOMETRY_OPAQUE_BIT_KHR},
    {"NO_DUPLICATE_ANY_HIT", VK_GEOMETRY_NO_DUPLICATE_ANY_HIT_INVOCATION_BIT_KHR}};
constexpr Choice<VkFlags> kInstanceFlags[] = {
    {"TRIANGLE_FACING_CULL_DISABLE", VK_GEOMETRY_INSTANCE_TRIANGLE_FACING_CULL_DISABLE_BIT_KHR},
    {"TRIANGLE_FLIP_FACING", VK_GEOMETRY_INSTANCE_TRIANGLE_FLIP_FACING_BIT_KHR},
    {"FORCE_OPAQUE", VK_GEOMETRY_INSTANCE_FORCE_OPAQUE_BIT_KHR},
    {"FORCE_NO_OPAQUE", VK_GEOMETRY_INSTANCE_FORCE_NO_OPAQUE_BIT_KHR},
    {"FORCE_OPACITY_MICROMAP_2_STATE", VK_GEOMETRY_INSTANCE_FORCE_OPACITY_MICROMAP_2_STATE_BIT_EXT},
    {"DISABLE_OPACITY_MICROMAPS", VK_GEOMETRY_INSTANCE_DISABLE_OPACITY_MICROMAPS_BIT_EXT}};

class GeometryReader {
 public:
  explicit GeometryReader(Parser& parser) : parser_(parser), in_(parser.in) {}

  Geometry read() {
    constexpr std::string_view kTypes[] = {"TRIANGLES", "AABBS"};
    geometry_.type = in_.ordinal<VkGeometryTypeKHR>(kTypes);
    for (const int line = in_.line(); in_.inBlock(line);) readItem();
    if (hasBuffer_ != numbers_.empty())
      in_.fail(fmt::format("a geometry has either coordinates or {}", bufferKeyword()));
    if (!hasBuffer_) storeNumbers();
    if (hasTriangles()) countTriangles();
    return geometry_;
  }

 private:
  bool hasTriangles() const { return geometry_.type == VK_GEOMETRY_TYPE_TRIANGLES_KHR; }
  const char* bufferKeyword() const { return hasTriangles() ? "VERTEX_DATA" : "AABB_DATA"; }
  const Resource& resource(size_t index) const { return parser_.workload.resources[index]; }

  void readItem() {
    if (in_.atNumber()) {
      numbers_.push_back(in_.real());
    } else if (in_.accept("FLAGS")) {
      geometry_.flags |= parseFlags(in_, kGeometryFlags);
    } else if (in_.accept(bufferKeyword())) {
      hasBuffer_ = true;
      hasTriangles() ? readVertices() : readBoxes();
    } else if (hasTriangles() && in_.accept("INDEX_DATA")) {
      geometry_.indices = parseBufferOf(parser_, 1);
      const ElementType& type = resource(*geometry_.indices).type;
      if (type.fields.size() != 1 || !type.holdsIntegers() || (type.stride != 2 && type.stride != 4))
        in_.fail(fmt::format("the indices of a geometry are integers of 16 or 32 bits, not {}", type.name));
    } else {
      in_.failExpecting(
          fmt::format("a coordinate, FLAGS, {}{} or END", bufferKeyword(), hasTriangles() ? ", INDEX_DATA" : ""));
    }
  }

  void readVertices() {
    geometry_.resource = parseBufferOf(parser_, 1);
    const ElementType vertex = in_.accept("FORMAT") ? parseFormat(in_) : *formatType("R32G32B32_SFLOAT");
    geometry_.format = vertex.format;
    geometry_.vertexCount = readStride(vertex.stride, vertex.packed ? vertex.stride : vertex.fields[0].bits / 8);
  }

  void readBoxes() {
    geometry_.resource = parseBufferOf(parser_, 1);
    geometry_.primitiveCount = readStride(sizeof(VkAabbPositionsKHR), 8);
  }

  // Returns how many items of `bytes` the buffer holds.
  uint32_t readStride(uint32_t bytes, uint32_t alignment) {
    const Resource& buffer = resource(geometry_.resource);
    geometry_.stride = in_.accept("STRIDE") ? in_.integer(1) : std::max(bytes, buffer.type.stride);
    if (alignment > 1 && geometry_.stride % alignment != 0)
      in_.fail(fmt::format("the stride is {}, but must be a multiple of {}", geometry_.stride, alignment));
    if (buffer.data.size() < bytes) in_.fail(fmt::format("{} must hold at least {} bytes", buffer.name, bytes));
    return static_cast<uint32_t>((buffer.data.size() - bytes) / geometry_.stride + 1);
  }

  void storeNumbers() {
    const size_t each = hasTriangles() ? 3 : 6;
    if (numbers_.size() % each != 0) {
      in_.fail(fmt::format("{} coordinates are no whole number of {}, which take {} each", numbers_.size(),
                           hasTriangles() ? "vertices" : "boxes", each));
    }
    (hasTriangles() ? geometry_.vertexCount : geometry_.primitiveCount) = static_cast<uint32_t>(numbers_.size() / each);
    geometry_.stride = static_cast<uint32_t>(each * sizeof(float));
    geometry_.resource =
        parser_.workload.addResource({.name = "coordinates", .type = layOut({}), .data = toBytes(numbers_)});
  }

  void countTriangles() {
    const uint64_t corners = geometry_.indices ? resource(*geometry_.indices).elementCount() : geometry_.vertexCount;
    if (corners % 3 != 0 || corners == 0) {
      in_.fail(
          fmt::format("{} {} are no whole number of triangles", corners, geometry_.indices ? "indices" : "vertices"));
    }
    geometry_.primitiveCount = static_cast<uint32_t>(corners / 3);
  }

  Parser& parser_;
  Tokens& in_;
  Geometry geometry_{};
  std::vector<float> numbers_;
  bool hasBuffer_ = false;
};

VkTransformMatrixKHR parseTransform(Tokens& in) {
  std::vector<float> numbers;
  for (const int line = in.line(); in.inBlock(line);) numbers.push_back(in.real());
  if (numbers.size() != 12) in.fail(fmt::format("a TRANSFORM has 12 numbers, not {}", numbers.size()));
  VkTransformMatrixKHR transform;
  std::memcpy(&transform, numbers.data(), sizeof(transform));
  return transform;
}

void parseTransformData(Parser& parser, Instances& run) {
  run.transforms = parseBufferOf(parser, sizeof(VkTransformMatrixKHR));
  const auto all =
      static_cast<uint32_t>(parser.workload.resources[*run.transforms].data.size() / sizeof(VkTransformMatrixKHR));
  run.first = parser.in.accept("START_IDX") ? parser.in.integer(0, all - 1) : 0;
  run.count = parser.in.accept("COUNT") ? parser.in.integer(1, all - run.first) : all - run.first;
}

Instances parseInstances(Parser& parser) {
  Tokens& in = parser.in;
  Instances run{parseStructureOf(parser, false),
                {.transform = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}}, .mask = 0xff}};
  for (const int line = in.line(); in.inBlock(line);) {
    if (in.accept("INDEX")) {
      run.record.instanceCustomIndex = in.integer(0, kLargest24Bits);
    } else if (in.accept("OFFSET")) {
      run.record.instanceShaderBindingTableRecordOffset = in.integer(0, kLargest24Bits);
    } else if (in.accept("MASK")) {
      run.record.mask = in.integer(0, UINT8_MAX);
    } else if (in.accept("FLAGS")) {
      run.record.flags = parseFlags(in, kInstanceFlags, UINT8_MAX);
    } else if (in.accept("TRANSFORM")) {
      run.record.transform = parseTransform(in);
    } else if (in.accept("TRANSFORM_DATA")) {
      parseTransformData(parser, run);
    } else {
      in.failExpecting("INDEX, OFFSET, MASK, FLAGS, TRANSFORM, TRANSFORM_DATA or END");
    }
  }
  return run;
}

void parsePart(Parser& parser, Structure& structure) {
  constexpr VkFlags kBothPreferences = kBuildFlags[0].value | kBuildFlags[1].value;
  Tokens& in = parser.in;
  if (in.accept("FLAGS")) {
    structure.flags |= parseFlags(in, kBuildFlags);
    if ((structure.flags & kBothPreferences) == kBothPreferences)
      in.fail("a structure cannot prefer both a fast trace and a fast build");
  } else if (structure.isTop && in.accept("BOTTOM_LEVEL_INSTANCE")) {
    structure.instances.push_back(parseInstances(parser));
  } else if (!structure.isTop && in.accept("GEOMETRY")) {
    structure.geometries.push_back(GeometryReader(parser).read());
    if (structure.geometries.back().type != structure.geometries[0].type)
      in.fail("a structure has either TRIANGLES or AABBS, and not both");
  } else {
    in.failExpecting(structure.isTop ? "BOTTOM_LEVEL_INSTANCE, FLAGS or END" : "GEOMETRY, FLAGS or END");
  }
}

}  // namespace

size_t parseStructureOf(Parser& parser, bool isTop) {
  const size_t index = parser.structures.use(parser.in);
  const Structure& structure = parser.workload.structures[index];
  if (structure.isTop != isTop)
    parser.in.fail(fmt::format("{} is no {} structure", structure.name, isTop ? "TOP_LEVEL" : "BOTTOM_LEVEL"));
  return index;
}

void parseAccelerationStructure(Parser& parser) {
  constexpr Choice<bool> kLevels[] = {{"BOTTOM_LEVEL", false}, {"TOP_LEVEL", true}};
  Tokens& in = parser.in;
  std::vector<Structure>& structures = parser.workload.structures;
  const bool isTop = in.oneOf(kLevels);
  structures.push_back({parser.structures.declare(in, structures.size()), isTop});
  for (const int line = in.line(); in.inBlock(line);) parsePart(parser, structures.back());
}

void parseBuild(Parser& parser) {
  Tokens& in = parser.in;
  const bool timed = in.accept("TIMED_EXECUTION");
  const Build build{parser.structures.use(in), in.accept("UPDATE")};
  if (build.isUpdate)
    parser.workload.structures[build.structure].flags |= VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_KHR;
  parser.add(build);
  parser.workload.commands.back().timed = timed;
}

}  // namespace lanewise::amber
