// Cooperative matrices in the IR.
//
// A value of the type `matrix` is a dense, row-major array of 32-bit words, which the lanes of a batch share: word
// i * width + l belongs to lane l. Under divergent control flow, each lane has its own words of the value that it
// would have had alone. The type has no size, so each operation states one. A constant has its bits in every word.
//
// Loads, stores, products and reads of another lane's word need every lane to be active, and their other operands to
// be the same in all lanes. Otherwise they are harmless, but their results are unspecified.
#pragma once

#include "jit/ir/builder.h"

namespace lanewise::ir {

/// The rows and the columns of a matrix are each a multiple of the first, and at most the second.
inline constexpr uint32_t kMatrixGranularity = 8;
inline constexpr uint32_t kMaxMatrixDimension = 1024;

inline constexpr uint32_t kWordBytes = sizeof(uint32_t);

/// What an element is in memory. Its word holds a float as an f32, and an integer with zeros above it.
enum class Element : uint8_t { I32, I16, I8, F32, F16, BF16 };

/// The type that holds an element's bits, outside a matrix.
constexpr Type typeOf(Element element) {
  return std::array{Type::I32, Type::I16, Type::I8, Type::F32, Type::F16, Type::I16}[static_cast<size_t>(element)];
}
constexpr Type wordTypeOf(Element element) { return element >= Element::F32 ? Type::F32 : Type::I32; }

/// Between an element and its word. A float that the element cannot hold is rounded to the nearest.
Value toWord(Builder& b, Element element, Value value);
Value fromWord(Builder& b, Element element, Value word);

/// The operands of `matrixload` and `matrixstore` that follow base, size and offset. The stride is in bytes, and those
/// after it are constants, but for the matrix.
enum MatrixOperand : uint8_t { kStride = kOffset + 1, kRows, kColumns, kElement, kIsColumnMajor, kStoredMatrix };

/// The operands of `matrixproduct`. The last three are constants.
enum ProductOperand : uint8_t { kLeft, kRight, kAddend, kProductRows, kProductColumns, kProductDepth };

/// With floats, each sum starts as the addend and takes one `fma` for each k, in ascending order. With integers, the
/// factors are bytes and the sums have 32 bits.
struct ProductMode {
  Element sum = Element::I32;  ///< What the result is rounded to.
  ByteSigns signs = kUnsignedBytes;
  bool saturates = false;  ///< Where the addend is added. It is signed if a factor is.
  std::array<uint8_t, 5> unused{};
};

}  // namespace lanewise::ir
