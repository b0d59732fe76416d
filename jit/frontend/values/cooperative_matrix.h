// The elements of a cooperative matrix, which is one scalar of the IR. Element i of an invocation is the matrix's
// element i * subgroup size + the invocation's index in its subgroup, counted along the rows.
#pragma once

#include "jit/frontend/context.h"
#include "jit/ir/matrix.h"

namespace lanewise::frontend {

/// The view of one value of a cooperative matrix type.
class CooperativeMatrix {
 public:
  /// Refuses any other type, and any stage but compute.
  CooperativeMatrix(Context& context, const DataType& matrixType, ir::Value matrix = nullptr);
  CooperativeMatrix(Context& context, const Object& object)
      : CooperativeMatrix(context, *object.type, object.scalars.at(0)) {}

  ir::Element element() const;
  /// The number of elements that each invocation has.
  uint32_t length() const { return type.rows * type.columns / subgroupSize_; }
  /// Where the invocation's element lies among all of them.
  ir::UInt positionOf(ir::UInt index) const;

  /// The element at any position, which needs every invocation to be active unless it is the invocation's own.
  Object at(ir::UInt position) const;
  /// The matrix with one of the invocation's elements replaced.
  ir::Value with(ir::UInt index, ir::Value scalar) const;
  /// The matrix that has the same element everywhere.
  ir::Value filledWith(ir::Value scalar) const;
  /// The matrix with each element replaced by `compute(current, position)`.
  ir::Value transformed(const std::function<ir::Value(const CooperativeMatrix&, ir::UInt)>& compute) const;

  const DataType& type;
  ir::Value value;

 private:
  Context& context_;
  ir::Builder& b;
  uint32_t subgroupSize_;
};

/// Runs `body(i)` for each i below `count`, in a loop of the IR.
void forEachIndex(Context& context, uint32_t count, const std::function<void(ir::UInt)>& body);

}  // namespace lanewise::frontend
