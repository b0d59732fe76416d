// SPIR-V's types, with the three ways that one is taken apart: as a value, into a list of scalars; as a private
// variable, into leaves; and in memory, into bytes.
#pragma once

#include <functional>
#include <map>

#include "jit/frontend/module/module.h"
#include "jit/ir/image_op.h"

namespace lanewise::frontend {

/// How the matrices in a struct member lie in memory. A stride of 0 packs them.
struct MatrixLayout {
  uint32_t stride = 0;
  bool isRowMajor = false;
};

struct DataType;

struct Member {
  const DataType* type = nullptr;
  uint64_t firstScalar = 0;
  uint64_t firstLeaf = 0;
  uint32_t offset = 0;
  MatrixLayout matrix;
  bool isCoherent = false;
};

/// The scalars of a pointer. One that does not point into memory has only the last, as an index.
enum PointerPart : uint8_t { kPointerBase, kPointerSize, kPointerOffset };
/// The scalars of a pointer to a texel, which has room for three coordinates.
enum TexelPart : uint8_t { kTexelImage, kTexelSample, kTexelCoordinates };

struct DataType {
  enum Kind : uint8_t {
    Void,
    Scalar,
    Vector,
    Matrix,
    Array,
    Struct,
    RayQuery,
    AccelerationStructure,
    CooperativeMatrix,
    Pointer,
    Image,
    Sampler,
    SampledImage
  };

  Kind kind = Void;
  Id id = 0;
  /// The scalars of a type that is not a composite.
  std::vector<ir::Type> parts;
  /// Of a scalar, a vector or a matrix.
  ir::Type component = ir::Type::Void;
  bool isSigned = false;
  bool isBFloat = false;  ///< The component is then an i16, which holds its bits.

  /// Of a vector, a matrix or an array. The length of a runtime array is 0.
  const DataType* element = nullptr;
  uint32_t length = 0;
  std::vector<Member> members;

  /// Of a cooperative matrix, which is one scalar of the IR and so has no `element`.
  const DataType* entry = nullptr;
  uint32_t rows = 0;
  uint32_t columns = 0;

  spv::StorageClass storage = {};
  Id pointee = 0;  ///< By id, since a struct may hold a pointer to itself. It is 0 for an untyped pointer.
  /// The fields that the type of an image or a sampled image settles.
  ir::ImageOp image;

  /// Whether it is or contains an image, a sampler, or a pointer other than a device address. See handles.h.
  bool holdsHandles = false;
  /// Types of one form take up the same scalars and leaves, and have the same kinds of handle in the same places.
  uint32_t form = 0;

  // These sizes saturate.
  uint64_t scalars = 0;
  /// Each scalar member of a struct is a leaf, and the arrays, matrices and vectors around it give it elements.
  uint64_t leaves = 0;
  uint64_t nodes = 1;  ///< What a walk over a value visits.
  unsigned depth = 1;

  /// In memory. Where no decoration says otherwise, each scalar follows the last at its own alignment.
  uint64_t bytes = 0;
  uint32_t alignment = 1;
  uint32_t stride = 0;  ///< Of an array or a pointer.

  bool isPhysicalPointer() const { return kind == Pointer && storage == spv::StorageClass::PhysicalStorageBuffer; }
  bool isUntypedPointer() const { return kind == Pointer && pointee == 0; }
  /// The type inside all of the arrays.
  const DataType& innermost() const { return kind == Array ? element->innermost() : *this; }
};

/// Memory holds a bool as an i32.
constexpr ir::Type storedType(ir::Type type) { return type == ir::Type::Bool ? ir::Type::I32 : type; }

/// Refuses a type that is too large to be loaded, stored or computed as a whole.
void checkValueSize(const DataType& type);

/// The IR type of each scalar of a value.
std::vector<ir::Type> scalarTypesOf(const DataType& type);

/// Reads each type when it is first asked for.
class Types {
 public:
  /// `constant` gives an array's length, which may be specialized.
  Types(const Module& module, std::function<uint64_t(Id)> constant, unsigned& nesting)
      : module_(module), constant_(std::move(constant)), nesting_(nesting) {}

  const DataType& operator[](Id id);

 private:
  DataType read(const Instruction& instruction);
  DataType sequence(DataType::Kind kind, const DataType& element, uint64_t length, uint32_t stride = 0);
  DataType array(const Instruction& instruction);
  DataType structure(const Instruction& instruction);
  DataType pointer(const Instruction& instruction);
  DataType image(const Instruction& instruction);
  DataType cooperativeMatrix(const Instruction& instruction);
  /// The value of whichever of the two decorations the target has. The second names a constant.
  std::optional<uint32_t> layoutNumber(Decorated target, spv::Decoration literal, spv::Decoration byId) const;
  void findForm(DataType& type);

  const Module& module_;
  std::function<uint64_t(Id)> constant_;
  unsigned& nesting_;
  std::unordered_map<Id, DataType> types_;
  std::map<std::vector<uint64_t>, uint32_t> forms_;
};

}  // namespace lanewise::frontend
