// Images in plain memory, and a way to run one image instruction on them.
#pragma once

#include <doctest/doctest.h>
#include <vulkan/vulkan_core.h>

#include <map>
#include <random>

#include "jit/compiler/image_routines.h"
#include "tests/images/reference.h"

namespace lanewise::test {

class TestImage {
 public:
  explicit TestImage(const abi::ImageShape& shape) : bytes_(abi::sizeOf(shape)), image_{shape, bytes_.data()} {}
  TestImage(const TestImage&) = delete;

  const abi::Image& image() const { return image_; }
  const abi::Format& format() const { return abi::formatOf(image_.shape.format); }
  std::byte* at(uint32_t x, uint32_t y, uint32_t slice = 0, uint32_t level = 0, uint32_t sample = 0) const;
  Color color(uint32_t x, uint32_t y, uint32_t slice = 0, uint32_t level = 0, uint32_t sample = 0) const {
    return decodeByTheBook(format(), at(x, y, slice, level, sample));
  }
  /// Floats come out finite and below 2 in size.
  void randomize(std::mt19937& random);
  abi::ViewInfo wholeView() const;
  abi::ImageDescriptor describe() const { return abi::describeView(image_, wholeView()); }
  const std::vector<std::byte>& bytes() const { return bytes_; }

 private:
  std::vector<std::byte> bytes_;
  abi::Image image_;
};

struct CombinedRecord {
  abi::ImageDescriptor view;
  abi::SamplerDescriptor sampler;
};

/// The bits of an operand or a result, for each invocation.
using Column = std::vector<uint32_t>;

struct ImageCall {
  ir::ImageOp op;
  std::vector<CombinedRecord> records;
  std::map<ir::ImageOperand, std::vector<Column>> operands;
  Column recordIndices;  ///< If it is empty, all take the first record.
};

enum class Path { Inlined, WithShortcuts, General };

std::vector<Column> run(ImageCall call, Path path = Path::Inlined, unsigned width = 16,
                        const compiler::Options& options = {.verify = true});
compiler::ImageRoutines& routines();

Column floats(const std::vector<float>& values);
/// A result as a number, read as the format's type.
double valueOf(uint32_t bits, const abi::Format& format);
/// Every uncompressed format with one plane and channels of up to 32 bits.
std::vector<abi::Format> plainFormats();

}  // namespace lanewise::test
