// Turns each image instruction into one `image` of the IR, with operands of fixed types in a fixed order.
#include "jit/frontend/rules/images.h"

#include "jit/frontend/checks/checks.h"
#include "jit/frontend/memory/pointers.h"

namespace lanewise::frontend {
namespace {

using enum spv::Op;
using ir::ImageAction;
using ir::ImageDim;
using ir::Type;
using ir::Value;
using ir::Values;
using Role = ir::ImageOperand;
using Mask = spv::ImageOperandsMask;

constexpr size_t kTexelComponents = 4;
constexpr size_t kGatherOffsets = 8;
constexpr size_t kMaxTexelCoordinates = 3;

unsigned dimensionsOf(ImageDim dim) {
  if (dim == ImageDim::D1 || dim == ImageDim::Buffer) return 1;
  return dim == ImageDim::D3 || dim == ImageDim::Cube ? 3 : 2;
}

/// The third integer coordinate of a cube counts faces through all of its layers.
unsigned texelCoordinatesOf(const ir::ImageOp& op) {
  return std::min<unsigned>(dimensionsOf(op.dim) + (op.arrayed ? 1 : 0), kMaxTexelCoordinates);
}

Value convert(ir::Builder& b, Value value, Type type, bool isSigned = true) {
  return isFloat(type) ? b.emit(ir::Op::FConvert, type, {value}) : b.resize(type, value, isSigned);
}

/// Collects operands in any order.
class Request {
 public:
  Request(Context& context, const DataType& type, const Place& place, ImageAction action, Value image)
      : op(type.image), context_(context), b_(context.b) {
    require(type.kind == DataType::Image || type.kind == DataType::SampledImage, "its operand is not an image");
    op.action = action;
    op.isVolatile = place.access.isVolatile;
    if (op.dim == ImageDim::Subpass) op.attachment = place.attachment;
    set(Role::Image, Type::I64, {image}, 1);
  }
  Request(Site& s, ImageAction action)
      : Request(s.context, *s.operand(0).type, s.operand(0).place, action, s.scalar(0)) {
    if (op.dim == ImageDim::Subpass) s.context.requireStage(ir::Stage::Fragment);
  }

  /// Takes the first `count` values.
  void set(Role role, Type type, const Values& values, size_t count) {
    require(count <= values.size(), "an operand has too few components");
    Values& operands = operands_[static_cast<size_t>(role)];
    operands.clear();
    for (size_t i = 0; i < count; ++i) {
      operands.push_back(convert(b_, values[i], type, role != Role::Texel || op.isSigned));
    }
    op.countOf(role) = count;
  }

  void setTexelType(Type type) {
    require(type > Type::Bool, "a texel is not made of numbers");
    op.texelType = isFloat(type) ? Type::F32 : std::max(type, Type::I32);
  }

  Values emit(Type type, size_t results) const {
    Values all;
    for (const Values& operands : operands_) all.insert(all.end(), operands.begin(), operands.end());
    if (context_.source.checks) checkTexel(context_, op, all);
    return b_.image(op, all, std::vector(results, type));
  }

  ir::ImageOp op;

 private:
  Context& context_;
  ir::Builder& b_;
  std::array<Values, static_cast<size_t>(Role::Count)> operands_;
};

/// Reads the optional operands, which follow their mask in the order of its bits.
void addOptionalOperands(Site& s, Request& request, size_t next) {
  if (!s.has(next)) return;
  const uint32_t mask = s.word(next++);
  ir::ImageOp& op = request.op;
  const auto has = [&](Mask bits) { return (mask & static_cast<uint32_t>(bits)) != 0; };
  const auto take = [&](Mask bit, Role role, Type type, size_t count) {
    if (has(bit)) request.set(role, type, s.values(next++), count);
  };
  const bool filters = op.action == ImageAction::Sample || op.action == ImageAction::Gather;
  const unsigned dimensions = dimensionsOf(op.dim);
  take(Mask::Bias, Role::Bias, Type::F32, 1);
  take(Mask::Lod, Role::Lod, filters ? Type::F32 : Type::I32, 1);
  take(Mask::Grad, Role::GradientX, Type::F32, dimensions);
  take(Mask::Grad, Role::GradientY, Type::F32, dimensions);
  take(Mask::ConstOffset, Role::Offset, Type::I32, dimensions);
  take(Mask::Offset, Role::Offset, Type::I32, dimensions);
  take(Mask::ConstOffsets, Role::Offset, Type::I32, kGatherOffsets);
  take(Mask::Sample, Role::Sample, Type::I32, 1);
  take(Mask::MinLod, Role::MinLod, Type::F32, 1);
  next += (has(Mask::MakeTexelAvailable) ? 1 : 0) + (has(Mask::MakeTexelVisible) ? 1 : 0);
  take(Mask::Offsets, Role::Offset, Type::I32, kGatherOffsets);
  op.isVolatile |= has(Mask::MakeTexelAvailable | Mask::MakeTexelVisible | Mask::VolatileTexel);
  if (has(Mask::SignExtend | Mask::ZeroExtend)) op.isSigned = has(Mask::SignExtend);
}

void giveResults(Site& s, const Request& request, Type type, size_t count) {
  const Values results = request.emit(type, count);
  s.giveEach([&](size_t i) { return convert(s.b, results.at(i), s.type().component, request.op.isSigned); });
}

void giveTexel(Site& s, Request& request, size_t count) {
  request.setTexelType(s.type().component);
  giveResults(s, request, request.op.texelType, count);
}

Request withSampler(Site& s, ImageAction action) {
  Request request(s, action);
  require(s.operand(0).type->kind == DataType::SampledImage, "its operand is not a sampled image");
  require(request.op.dim <= ImageDim::Cube && !request.op.multisampled, "an image of this kind cannot be sampled");
  request.set(Role::Sampler, Type::I64, {s.values(0)[1]}, 1);
  const bool hasLayer = request.op.arrayed && action != ImageAction::QueryLod;
  request.set(Role::Coordinate, Type::F32, s.values(1), dimensionsOf(request.op.dim) + (hasLayer ? 1 : 0));
  return request;
}

/// Divides the coordinates and the reference by the component that follows the coordinates.
void project(Site& s, Request& request, bool compares) {
  const unsigned count = dimensionsOf(request.op.dim);
  require(!request.op.arrayed, "an arrayed image cannot be sampled with a projection");
  const Floats given = s.floats(1);
  const ir::Float scale = 1.0 / given.at(count);
  Values coordinates;
  for (unsigned i = 0; i < count; ++i) coordinates.push_back(given[i] * scale);
  request.set(Role::Coordinate, Type::F32, coordinates, count);
  if (compares) request.set(Role::Reference, Type::F32, {s.floats(2)[0] * scale}, 1);
}

/// What "Proj" and "Dref" in an opcode's name stand for.
struct Variant {
  bool projects = false;
  bool compares = false;
};

Rule sample(Variant variant) {
  return [=](Site& s) {
    Request request = withSampler(s, ImageAction::Sample);
    if (variant.compares) request.set(Role::Reference, Type::F32, s.values(2), 1);
    if (variant.projects) project(s, request, variant.compares);
    addOptionalOperands(s, request, variant.compares ? 3 : 2);
    const bool isImplicit = request.op.countOf(Role::Lod) + request.op.countOf(Role::GradientX) == 0;
    if (isImplicit && !s.context.hasQuads()) {
      request.set(Role::Lod, Type::F32, {s.b.real(Type::F32, 0)}, 1);
    }
    giveTexel(s, request, variant.compares ? 1 : kTexelComponents);
  };
}

Rule gather(Variant variant) {
  return [=](Site& s) {
    Request request = withSampler(s, ImageAction::Gather);
    if (variant.compares) {
      request.set(Role::Reference, Type::F32, s.values(2), 1);
    } else {
      request.op.component = s.constant(2) % kTexelComponents;
    }
    addOptionalOperands(s, request, 3);
    giveTexel(s, request, kTexelComponents);
  };
}

Request atTexel(Site& s, ImageAction action, size_t firstOptional) {
  Request request(s, action);
  request.set(Role::Coordinate, Type::I32, s.values(1), texelCoordinatesOf(request.op));
  addOptionalOperands(s, request, firstOptional);
  return request;
}

Rule read(ImageAction action) {
  return [=](Site& s) {
    Request request = atTexel(s, action, 2);
    giveTexel(s, request, kTexelComponents);
  };
}

void write(Site& s) {
  Request request = atTexel(s, ImageAction::Write, 3);
  const Type type = s.scalar(2)->type;
  Values texel = s.values(2);
  texel.resize(kTexelComponents, s.b.constant(type, 0));
  request.setTexelType(type);
  request.set(Role::Texel, request.op.texelType, texel, kTexelComponents);
  request.emit(Type::Void, 0);
}

void querySize(Site& s) {
  Request request(s, ImageAction::QuerySize);
  if (s.has(1)) request.set(Role::Lod, Type::I32, s.values(1), 1);
  const unsigned dimensions = request.op.dim == ImageDim::Cube ? 2 : dimensionsOf(request.op.dim);
  giveResults(s, request, Type::I32, dimensions + (request.op.arrayed ? 1 : 0));
}

void queryLod(Site& s) {
  require(s.context.hasQuads(), "this stage cannot use it");
  giveResults(s, withSampler(s, ImageAction::QueryLod), Type::F32, 2);
}

void texelPointer(Site& s) {
  // The untyped form starts with the image's type.
  const size_t first = s.instruction.opcode == spv::Op::OpImageTexelPointer ? 0 : 1;
  const Object image = load(s.context, first == 0 ? s.operand(0) : viewAs(s.operand(1), s.context.types[s.word(0)]));
  require(image.type->kind == DataType::Image, "its operand does not point to an image");
  require(s.type().storage == spv::StorageClass::Image, "its result is not a pointer to a texel");
  Values scalars{image.scalars[0], s.b.resize(Type::I32, s.scalar(first + 2))};
  for (Value coordinate : s.values(first + 1)) scalars.push_back(s.b.resize(Type::I32, coordinate, true));
  scalars.resize(kTexelCoordinates + kMaxTexelCoordinates, s.b.i32(0));
  s.give(std::move(scalars));
  s.result.place.image = image.type;
}

Request throughPointer(Context& context, const Object& pointer, ImageAction action, Type type) {
  const Values& scalars = pointer.scalars;
  Request request(context, *pointer.place.image, pointer.place, action, scalars[kTexelImage]);
  request.set(Role::Coordinate, Type::I32, {scalars.begin() + kTexelCoordinates, scalars.end()},
              texelCoordinatesOf(request.op));
  if (request.op.multisampled) request.set(Role::Sample, Type::I32, {scalars[kTexelSample]}, 1);
  request.setTexelType(type);
  return request;
}

}  // namespace

Value atomicOnTexel(Context& context, const Object& pointer, ir::AtomicOp op, Value value, Value compared) {
  Request request = throughPointer(context, pointer, ImageAction::Atomic, value->type);
  request.op.atomic = op;
  request.set(Role::Texel, request.op.texelType, {value, compared ? compared : context.b.constant(value->type, 0)}, 2);
  return request.emit(request.op.texelType, 1)[0];
}

Value loadTexel(Context& context, const Object& pointer, Type type) {
  const Request request = throughPointer(context, pointer, ImageAction::Read, type);
  return request.emit(request.op.texelType, kTexelComponents)[0];
}

void addImageRules(Rules& rules) {
  rules[OpSampledImage] = [](Site& s) { s.give({s.scalar(0), s.scalar(1)}); };
  rules[OpImage] = [](Site& s) { s.give({s.scalar(0)}); };
  rules[OpImageSampleImplicitLod] = rules[OpImageSampleExplicitLod] = sample({});
  rules[OpImageSampleDrefImplicitLod] = rules[OpImageSampleDrefExplicitLod] = sample({.compares = true});
  rules[OpImageSampleProjImplicitLod] = rules[OpImageSampleProjExplicitLod] = sample({.projects = true});
  rules[OpImageSampleProjDrefImplicitLod] = rules[OpImageSampleProjDrefExplicitLod] =
      sample({.projects = true, .compares = true});
  rules[OpImageGather] = gather({});
  rules[OpImageDrefGather] = gather({.compares = true});
  rules[OpImageFetch] = read(ImageAction::Fetch);
  rules[OpImageRead] = read(ImageAction::Read);
  rules[OpImageWrite] = write;
  rules[OpImageTexelPointer] = rules[OpUntypedImageTexelPointerEXT] = texelPointer;
  rules[OpImageQuerySize] = rules[OpImageQuerySizeLod] = querySize;
  rules[OpImageQueryLod] = queryLod;
  rules[OpImageQueryLevels] = [](Site& s) { giveResults(s, {s, ImageAction::QueryLevels}, Type::I32, 1); };
  rules[OpImageQuerySamples] = [](Site& s) { giveResults(s, {s, ImageAction::QuerySamples}, Type::I32, 1); };
}

}  // namespace lanewise::frontend
