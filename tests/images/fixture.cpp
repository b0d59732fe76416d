#include "tests/images/fixture.h"

#include "jit/stages/resources.h"

namespace lanewise::test {

using namespace ir;

namespace {

constexpr uint32_t kMaxInvocations = 1024;
const abi::Layout kLayout{
    {.stride = sizeof(CombinedRecord), .count = 8, .samplerOffset = sizeof(abi::ImageDescriptor)}};

/// Argument 2 is the columns of operands, 3 those of results, and 4 the number of invocations that are left.
Function buildShader(const ImageCall& call, unsigned width, size_t& resultCount) {
  Function function({.width = width});
  Builder b(function);
  b.ifThen(laneIndex(b) < UInt(b, b.argument(4)).resize(Type::I32), [&] {
    const auto place = [&](size_t column) { return (laneIndex(b) + column * kMaxInvocations) * 4; };
    size_t columns = 0;
    const auto next = [&](Type type) {
      return b.load(type, {b.argument(2), nullptr, {.bounds = Bounds::Trusted}}, place(columns++));
    };
    Value index = next(Type::I32);
    const Values record{b.emit(Op::Descriptor, Type::I64, {call.recordIndices.empty() ? b.i32(0) : index})};
    stages::ImageInstruction instruction{b, call.op, {}};
    instruction.replace(ImageOperand::Image, record);
    if (stages::usesSampler(call.op)) instruction.replace(ImageOperand::Sampler, record);
    for (const auto& [role, operand] : call.operands) {
      Values values;
      while (values.size() < operand.size()) values.push_back(next(stages::operandType(call.op, role)));
      instruction.replace(role, values);
    }
    for (Value result : b.image(instruction.op, instruction.args, instruction.resultTypes())) {
      b.store({b.argument(3), nullptr, {.bounds = Bounds::Trusted}}, place(resultCount++), result);
    }
  });
  b.finish();
  return function;
}

compiler::Kernel compile(const Function& shader, const abi::Bindings& bindings, Path path,
                         const compiler::Options& options) {
  const stages::BoundImages bound = stages::BoundImages(shader, kLayout).capture(bindings);
  Function kernel(static_cast<const Attributes&>(shader));
  Builder b(kernel);
  stages::ResourceLowering lowering(shader, b, kLayout, b.argument(1));
  if (path != Path::General) lowering.specializeOn(&bound);
  if (path == Path::WithShortcuts) lowering.allowShortcuts();
  lowering.run();
  return compiler::compile(std::move(kernel), "test", options);
}

}  // namespace

std::byte* TestImage::at(uint32_t x, uint32_t y, uint32_t slice, uint32_t level, uint32_t sample) const {
  return image_.memory + abi::layoutOf(image_.shape, abi::Aspect::Color, level).offsetOf(x, y, slice, sample);
}

void TestImage::randomize(std::mt19937& random) {
  for (std::byte& byte : bytes_) byte = static_cast<std::byte>(random());
  if (!format().isFloat() || format().isCompressed()) return;
  // Clearing the highest bit of each exponent does it.
  for (size_t word = 0; word < bytes_.size(); word += 4) {
    for (const abi::Channel channel : format().channels) {
      if (channel.bits == 0) continue;
      const unsigned signBits = format().numeric == abi::Numeric::Sfloat ? 1 : 0;
      const unsigned bit = format().sharedExponent ? 31 : (channel.offset + channel.bits - 1 - signBits) % 32;
      bytes_[word + bit / 8] &= ~static_cast<std::byte>(1U << bit % 8);
      if (channel.bits == 16) bytes_[word + (bit / 8 ^ 2)] &= ~static_cast<std::byte>(1U << bit % 8);
    }
  }
}

abi::ViewInfo TestImage::wholeView() const {
  const abi::ImageShape& shape = image_.shape;
  return {.format = shape.format, .is3D = shape.extent.depth > 1, .levels = shape.levels, .layers = shape.layers};
}

compiler::ImageRoutines& routines() {
  static compiler::ImageRoutines shared({.verify = true});
  return shared;
}

std::vector<Column> run(ImageCall call, Path path, unsigned width, const compiler::Options& options) {
  Column inputs = call.recordIndices;
  size_t count = 1;
  inputs.resize(kMaxInvocations);
  for (const auto& [role, operand] : call.operands) {
    for (Column column : operand) {
      count = column.size();
      REQUIRE(count <= kMaxInvocations);
      column.resize(kMaxInvocations);
      inputs.insert(inputs.end(), column.begin(), column.end());
    }
  }
  abi::Bindings bindings{.imageCalls = &routines()};
  bindings.sets[0] = {.records = reinterpret_cast<const std::byte*>(call.records.data()),
                      .recordBytes = static_cast<uint32_t>(call.records.size() * sizeof(CombinedRecord))};
  size_t resultCount = 0;
  const compiler::Kernel kernel = compile(buildShader(call, width, resultCount), bindings, path, options);

  struct alignas(64) Line {
    std::array<std::byte, 64> bytes;
  };
  std::vector<Line> scratch(kernel.scratchBytes / sizeof(Line) + 1);
  Column outputs(4 * kMaxInvocations);
  for (size_t first = 0; first < count; first += width) {
    kernel.run(scratch[0].bytes.data(), &bindings, reinterpret_cast<uint64_t>(&inputs[first]),
               reinterpret_cast<uint64_t>(&outputs[first]), count - first, 0);
  }
  routines().rethrowFailure();
  std::vector<Column> results;
  for (size_t i = 0; i < resultCount; ++i) {
    results.emplace_back(&outputs[i * kMaxInvocations], &outputs[i * kMaxInvocations] + count);
  }
  return results;
}

Column floats(const std::vector<float>& values) {
  Column column;
  for (const float value : values) column.push_back(std::bit_cast<uint32_t>(value));
  return column;
}

double valueOf(uint32_t bits, const abi::Format& format) {
  if (format.numeric == abi::Numeric::Sint) return static_cast<int32_t>(bits);
  return format.numeric == abi::Numeric::Uint ? static_cast<double>(bits) : std::bit_cast<float>(bits);
}

std::vector<abi::Format> plainFormats() {
  std::vector<abi::Format> formats;
  for (const abi::Format& format : abi::allFormats().subspan(1)) {
    const bool twoPlanes = format.hasDepth() && format.hasStencil();
    if (!format.isCompressed() && !format.isPlanar() && !twoPlanes && format.channels[0].bits <= 32)
      formats.push_back(format);
  }
  return formats;
}

}  // namespace lanewise::test
