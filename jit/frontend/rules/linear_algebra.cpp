// Products of vectors and matrices, and the geometric functions of GLSL.std.450.
#include "jit/frontend/rules/rule.h"
#include "jit/ir/math.h"

namespace lanewise::frontend {
namespace {

using enum spv::Op;
using ir::Float;

struct Matrix {
  Floats elements;  ///< Column after column.
  size_t rows;

  size_t columns() const { return elements.size() / rows; }
  Float at(size_t row, size_t column) const { return elements.at(column * rows + row); }
};

/// A vector is one column.
Matrix matrixOf(Site& s, size_t index) {
  Floats elements = s.floats(index);
  const DataType& type = *s.operand(index).type;
  return {std::move(elements), type.kind == DataType::Matrix ? type.element->length : type.scalars};
}

Matrix transposed(const Matrix& m) {
  Matrix result{{}, m.columns()};
  for (size_t row = 0; row < m.rows; ++row) {
    for (size_t column = 0; column < m.columns(); ++column) result.elements.push_back(m.at(row, column));
  }
  return result;
}

Float multiplyAdd(const Site& s, Float x, Float y, Float z) { return s.mayContract() ? fma(x, y, z) : x * y + z; }

Floats product(const Site& s, const Matrix& left, const Matrix& right) {
  require(left.columns() == right.rows, "the sizes of its operands do not match");
  Floats elements;
  for (size_t column = 0; column < right.columns(); ++column) {
    for (size_t row = 0; row < left.rows; ++row) {
      Float sum = left.at(row, 0) * right.at(0, column);
      for (size_t k = 1; k < right.rows; ++k) sum = multiplyAdd(s, left.at(row, k), right.at(k, column), sum);
      elements.push_back(sum);
    }
  }
  return elements;
}

Float dot(const Site& s, const Floats& x, const Floats& y) { return product(s, {x, 1}, {y, y.size()})[0]; }

Float length(const Site& s, const Floats& x) { return x.size() == 1 ? abs(x[0]) : sqrt(dot(s, x, x)); }

/// Gives `compute(i)` for each component of the first operand.
template <typename Compute>
void giveVector(Site& s, Compute compute) {
  Floats result;
  for (size_t i = 0; i < s.values(0).size(); ++i) result.push_back(compute(i));
  s.giveRounded(result);
}

Matrix without(const Matrix& m, size_t row, size_t column) {
  Matrix result{{}, m.rows - 1};
  for (size_t i = 0; i < m.elements.size(); ++i) {
    if (i % m.rows != row && i / m.rows != column) result.elements.push_back(m.elements[i]);
  }
  return result;
}

/// Expands along the first column. The builder shares the minors that repeat.
Float determinant(const Site& s, const Matrix& m) {
  require(m.rows == m.columns(), "the matrix is not square");
  if (m.rows == 1) return m.at(0, 0);
  Float sum = m.at(0, 0) * determinant(s, without(m, 0, 0));
  for (size_t row = 1; row < m.rows; ++row) {
    sum = multiplyAdd(s, row % 2 == 0 ? m.at(row, 0) : -m.at(row, 0), determinant(s, without(m, row, 0)), sum);
  }
  return sum;
}

void inverse(Site& s) {
  const Matrix m = matrixOf(s, 0);
  require(m.rows > 1, "its operand is not a matrix");
  const ir::Divisor divisor(determinant(s, m));
  giveVector(s, [&](size_t i) {
    const size_t row = i % m.rows;
    const size_t column = i / m.rows;
    const Float quotient = determinant(s, without(m, column, row)) / divisor;
    return (row + column) % 2 == 0 ? quotient : -quotient;
  });
}

void distance(Site& s) {
  Floats difference = s.floats(0);
  const Floats other = s.floats(1);
  for (size_t i = 0; i < difference.size(); ++i) difference[i] = difference[i] - other.at(i);
  s.giveRounded({length(s, difference)});
}

/// Not fused, so that the cross product of a vector with itself is exactly zero.
void cross(Site& s) {
  const Floats x = s.floats(0);
  const Floats y = s.floats(1);
  giveVector(s,
             [&](size_t i) { return x.at((i + 1) % 3) * y.at((i + 2) % 3) - y.at((i + 1) % 3) * x.at((i + 2) % 3); });
}

void normalize(Site& s) {
  const Floats x = s.floats(0);
  if (x.size() == 1) return s.giveRounded({x[0] / abs(x[0])});
  const Float scale = inverseSqrt(dot(s, x, x));
  giveVector(s, [&](size_t i) { return x[i] * scale; });
}

void faceForward(Site& s) {
  const Floats normal = s.floats(0);
  const ir::Bool faces = dot(s, s.floats(2), s.floats(1)) < 0.0;
  giveVector(s, [&](size_t i) { return select(faces, normal[i], -normal[i]); });
}

void reflect(Site& s) {
  const Floats incident = s.floats(0);
  const Floats normal = s.floats(1);
  const Float scale = dot(s, normal, incident) * -2.0;
  giveVector(s, [&](size_t i) { return multiplyAdd(s, scale, normal[i], incident[i]); });
}

void refract(Site& s) {
  const Floats incident = s.floats(0);
  const Floats normal = s.floats(1);
  const Float cosine = dot(s, normal, incident);
  const Float eta = s.floats(2)[0].resize(cosine.type());
  const Float k = multiplyAdd(s, eta * eta, multiplyAdd(s, cosine, cosine, -1.0), 1.0);
  const Float scale = -multiplyAdd(s, eta, cosine, sqrt(k));
  giveVector(s, [&](size_t i) { return select(k < 0.0, 0.0, multiplyAdd(s, scale, normal[i], eta * incident[i])); });
}

/// Moves the scalars as they are, since widening a half could change a NaN's bits.
void transpose(Site& s) {
  require(s.type().kind == DataType::Matrix, "its result is not a matrix");
  const size_t rows = s.type().element->length;
  s.giveEach([&](size_t i) { return s.component(0, i % rows * s.type().length + i / rows); });
}

}  // namespace

void addLinearAlgebraRules(Rules& rules) {
  rules[OpMatrixTimesMatrix] =
      rules[OpMatrixTimesVector] = [](Site& s) { s.giveRounded(product(s, matrixOf(s, 0), matrixOf(s, 1))); };
  rules[OpDot] = rules[OpVectorTimesMatrix] = [](Site& s) {
    s.giveRounded(product(s, transposed(matrixOf(s, 0)), matrixOf(s, 1)));
  };
  rules[OpOuterProduct] = [](Site& s) { s.giveRounded(product(s, matrixOf(s, 0), transposed(matrixOf(s, 1)))); };
  rules[OpTranspose] = transpose;
  rules[GLSLstd450Determinant] = [](Site& s) { s.giveRounded({determinant(s, matrixOf(s, 0))}); };
  rules[GLSLstd450MatrixInverse] = inverse;
  rules[GLSLstd450Length] = [](Site& s) { s.giveRounded({length(s, s.floats(0))}); };
  rules[GLSLstd450Distance] = distance;
  rules[GLSLstd450Cross] = cross;
  rules[GLSLstd450Normalize] = normalize;
  rules[GLSLstd450FaceForward] = faceForward;
  rules[GLSLstd450Reflect] = reflect;
  rules[GLSLstd450Refract] = refract;
}

}  // namespace lanewise::frontend
