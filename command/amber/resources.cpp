// The BUFFER, IMAGE and POINTER statements.
#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "command/amber/parser.h"
#include "command/workload/picture.h"
#include "command/workload/random.h"

namespace lanewise::amber {
namespace {

using namespace workload;

constexpr uint32_t kMaxExtent = 65536;

ElementType parseDataType(Parser& parser) {
  Tokens& in = parser.in;
  const auto declared = parser.structs.find(in.peek());
  if (declared == parser.structs.end() && !parseType(in.peek()))
    in.failExpecting("a data type, such as uint32, vec4<float> or R8G8B8A8_UNORM");
  const std::string name = in.word("a data type");
  const bool std140 = !in.accept("STD430") && in.accept("STD140");
  if (declared == parser.structs.end()) return *parseType(name, std140);
  const LaidOut& layout = declared->second[std140 ? 1 : 0];
  if (!layout.conflict.empty()) in.fail(fmt::format("in {} by the std140 rules, {}", name, layout.conflict));
  return layout.type;
}

// Reads "FORMAT name" or "DATA_TYPE name".
ElementType parseElementType(Parser& parser) {
  Tokens& in = parser.in;
  if (in.accept("FORMAT")) return parseFormat(in);
  if (!in.accept("DATA_TYPE")) in.failExpecting("DATA_TYPE or FORMAT");
  return parseDataType(parser);
}

// Stores values one after another, in the order in which a script lists them.
class Writer {
 public:
  explicit Writer(Resource& resource) : resource_(resource), fields_(resource.type.literalFields()) {}

  const Field& field() const { return fields_[count_ % fields_.size()]; }
  uint64_t element() const { return count_ / fields_.size(); }
  bool isFull() const { return element() >= resource_.elementCount(); }

  void put(uint64_t raw) {
    if (isFull()) resource_.data.resize((element() + 1) * resource_.type.stride);
    field().store(&resource_.data[element() * resource_.type.stride], raw);
    ++count_;
  }
  void putNext(Tokens& in) { put(field().encode(parseValue(in, field()))); }

 private:
  Resource& resource_;
  std::vector<Field> fields_;
  uint64_t count_ = 0;
};

void fill(Tokens& in, Writer out) {
  const Number value = parseValue(in, out.field());
  if (value.integer == 0) return;  // A resource starts as zeros.
  while (!out.isFull()) out.put(out.field().encode(value));
}

void fillSeries(Tokens& in, Writer out) {
  Number value = parseValue(in, out.field());
  in.expect("INC_BY");
  const Number step = parseValue(in, out.field());
  while (!out.isFull()) {
    out.put(out.field().encode(value));
    value = {value.real + step.real, value.rounded() + step.rounded()};
  }
}

void fillRandom(Tokens& in, Writer out, uint64_t defaultSeed) {
  const Number low = parseValue(in, out.field()), high = parseValue(in, out.field());
  if (high.real < low.real) in.fail("RANDOM takes the lower bound first");
  Random random(in.accept("SEED") ? in.integer() : defaultSeed);
  while (!out.isFull()) out.put(random.between(out.field(), low, high));
}

void fillFromFile(Parser& parser, Resource& resource) {
  const bool binary = parser.in.accept("BINARY");
  if (!binary) parser.in.expect("TEXT");
  const std::string path = parser.filePath(), content = parser.readFile(path);
  if (binary) {
    resource.data.resize(std::max(resource.data.size(), content.size()));
    std::ranges::copy(content, resource.data.begin());
    return;
  }
  Tokens values(content, path);
  for (Writer out(resource); values.skipBlankLines();) out.putNext(values);
}

void parseInitializer(Parser& parser, Resource& resource) {
  Tokens& in = parser.in;
  const size_t declared = resource.data.size();
  if (in.accept("DATA")) {
    const int line = in.line();
    for (Writer out(resource); in.inBlock(line);) out.putNext(in);
  } else if (in.accept("FILE")) {
    fillFromFile(parser, resource);
  } else if (declared == 0) {
    in.failExpecting("SIZE or DATA");
  } else if (in.accept("FILL")) {
    fill(in, Writer(resource));
  } else if (in.accept("SERIES_FROM")) {
    fillSeries(in, Writer(resource));
  } else if (in.accept("RANDOM")) {
    fillRandom(in, Writer(resource), parser.workload.resources.size());
  } else {
    in.failExpecting("DATA, FILL, SERIES_FROM, RANDOM or FILE");
  }
  if (declared > 0 && resource.data.size() > declared) {
    in.fail(fmt::format("{} is given {} bytes of data, but holds {}", resource.name, resource.data.size(), declared));
  }
}

bool parseImageOption(Tokens& in, ImageShape& shape) {
  if (in.accept("MIP_LEVELS")) {
    shape.levels = in.integer(1, std::bit_width(kMaxExtent));
  } else if (in.accept("SAMPLES")) {
    shape.samples = in.integer(1, 64);
    if (!std::has_single_bit(shape.samples)) in.fail("SAMPLES must be a power of two");
  } else if (in.accept("WIDTH")) {
    shape.width = in.integer(1, kMaxExtent);
  } else if (in.accept("HEIGHT")) {
    shape.height = in.integer(1, kMaxExtent);
  } else if (in.accept("DEPTH")) {
    shape.depth = in.integer(1, kMaxExtent);
  } else {
    return false;
  }
  return true;
}

// Reads "PNG path", after "FILE".
void loadPng(Parser& parser, Resource& image) {
  parser.in.expect("PNG");
  const Picture picture = readPng(parser.filePath());
  image.shape.width = picture.width;
  image.shape.height = picture.height;
  allocateImage(parser.in, image);
  try {
    fillWithPicture(image, picture);
  } catch (const shader::InputError& error) {
    parser.in.fail(error.what());
  }
}

void makeLayered(Tokens& in, ImageShape& shape, uint32_t layers) {
  if (shape.viewType == VK_IMAGE_VIEW_TYPE_3D) in.fail("a 3D image cannot have LAYERS");
  shape.layers *= layers;
  shape.viewType = shape.viewType == VK_IMAGE_VIEW_TYPE_1D   ? VK_IMAGE_VIEW_TYPE_1D_ARRAY
                   : shape.viewType == VK_IMAGE_VIEW_TYPE_2D ? VK_IMAGE_VIEW_TYPE_2D_ARRAY
                                                             : VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
}

}  // namespace

void allocateImage(const Tokens& in, Resource& image) {
  const ImageShape& shape = image.shape;
  if (shape.levels > static_cast<uint32_t>(std::bit_width(std::max({shape.width, shape.height, shape.depth})))) {
    in.fail(fmt::format("{} is too small for {} mip levels", image.name, shape.levels));
  }
  if (image.imageBytes() > kMaxResourceBytes) in.fail(fmt::format("{} is larger than 2 GiB", image.name));
  image.data.resize(image.imageBytes());
}

void parseBuffer(Parser& parser) {
  Tokens& in = parser.in;
  Resource buffer{.name = parser.resources.declare(in, parser.workload.resources.size())};
  const bool attachment = in.peek() == "FORMAT";
  buffer.type = parseElementType(parser);
  while (parseImageOption(in, buffer.shape)) continue;
  if (buffer.shape.width > 0) {
    allocateImage(in, buffer);
  } else if (in.accept("SIZE")) {
    buffer.data.resize(uint64_t{in.integer(1, kMaxResourceBytes / buffer.type.stride)} * buffer.type.stride);
  }
  if (!attachment) {
    if (buffer.shape.width == 0 || !in.atLineEnd()) parseInitializer(parser, buffer);
  } else if (in.accept("FILE")) {
    loadPng(parser, buffer);
  }
  parser.workload.addResource(std::move(buffer));
}

void parseImage(Parser& parser) {
  constexpr std::string_view kDimensions[] = {"DIM_1D", "DIM_2D", "DIM_3D", "DIM_CUBE"};
  Tokens& in = parser.in;
  Resource image{.name = parser.resources.declare(in, parser.workload.resources.size())};
  ImageShape& shape = image.shape;
  uint32_t layers = 0;
  while (true) {
    if (in.peek() == "FORMAT" || in.peek() == "DATA_TYPE") {
      image.type = parseElementType(parser);
    } else if (in.peek().starts_with("DIM_")) {
      shape.viewType = in.ordinal<VkImageViewType>(kDimensions);
    } else if (in.accept("LAYERS")) {
      layers = in.integer(1, 2048);
    } else if (!parseImageOption(in, shape)) {
      break;
    }
  }
  if (image.type.fields.empty()) in.failExpecting("DATA_TYPE or FORMAT");
  const bool isFromPng = shape.width == 0 && in.accept("FILE");
  if (isFromPng && shape.viewType != VK_IMAGE_VIEW_TYPE_2D) in.fail("a PNG file makes a DIM_2D image");
  if (shape.width == 0 && !isFromPng) in.failExpecting("WIDTH, or FILE PNG");
  if (shape.depth > 1 && shape.viewType != VK_IMAGE_VIEW_TYPE_3D) in.fail("only a DIM_3D image has a DEPTH");
  if (shape.height > 1 && shape.viewType == VK_IMAGE_VIEW_TYPE_1D) in.fail("a DIM_1D image has no HEIGHT");
  if (shape.viewType == VK_IMAGE_VIEW_TYPE_CUBE) {
    if (shape.width != shape.height) in.fail("the faces of a cube must be square");
    shape.layers = 6;
  }
  if (layers > 0) makeLayered(in, shape, layers);
  if (shape.viewType == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY) parser.workload.require("imageCubeArray");
  isFromPng ? loadPng(parser, image) : allocateImage(in, image);
  if (!in.atLineEnd() && !isFromPng) parseInitializer(parser, image);
  parser.workload.addResource(std::move(image));
}

void parsePointer(Parser& parser) {
  const size_t holder = parseBufferOf(parser, 8);
  const uint32_t offset = parsePlace(parser, holder, 8, 8);
  parser.in.expect("TO");
  const size_t target = parseBufferOf(parser, 1);
  parser.workload.resources[holder].pointers.push_back({offset, target});
  parser.workload.require("bufferDeviceAddress");
}

}  // namespace lanewise::amber
