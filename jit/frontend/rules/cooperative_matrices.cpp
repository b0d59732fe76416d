// Cooperative matrices. Loads, stores and products are operations of the IR. All else is a loop over the invocation's
// elements, which applies the rule for a scalar or calls the shader's function.
#include <algorithm>

#include "jit/frontend/checks/checks.h"
#include "jit/frontend/memory/pointers.h"
#include "jit/frontend/rules/rule.h"
#include "jit/frontend/values/cooperative_matrix.h"

namespace lanewise::frontend {
namespace {

using enum spv::Op;
using ir::Element;
using ir::Op;
using ir::Type;
using ir::UInt;
using ir::Value;
using ir::Values;
using Matrix = CooperativeMatrix;

bool isCooperative(const DataType& type) { return type.kind == DataType::CooperativeMatrix; }

void requireShape(const DataType& type, uint32_t rows, uint32_t columns) {
  require(type.rows == rows && type.columns == columns, "the sizes of its matrices do not agree");
}

/// Checks each word as an access of its own. Returns whether all of them may be touched.
ir::Bool checkLines(Context& context, Object pointer, UInt stride, uint32_t lines, uint32_t lineBytes, Use use) {
  ir::Builder& b = context.b;
  const uint32_t lineWords = lineBytes / ir::kWordBytes;
  const uint32_t width = context.subgroupSize();
  const UInt start(b, pointer.scalars[kPointerOffset]);
  const ir::Var<ir::Bool> strays(b, Type::Bool);
  forEachIndex(context, (lines * lineWords + width - 1) / width, [&](UInt index) {
    const UInt word = index * width + laneIndex(b);
    b.ifThen(word < lines * lineWords, [&] {
      pointer.scalars[kPointerOffset] = start + word / lineWords * stride + word % lineWords * ir::kWordBytes;
      strays.set(strays.get() |
                 !ir::Bool(b, checkMemory(context, pointer, std::array{Extent{0, ir::kWordBytes}}, use)));
    });
  });
  return !any(strays.get());
}

/// Emits a load, or a store of the matrix. The layout, the stride and the memory operands start at `next`.
Value transfer(Site& s, const Matrix& matrix, size_t next, Use use) {
  ir::Builder& b = s.b;
  Object pointer = qualifiedPointer(s, 0, next + 2);
  const uint64_t layout = s.constant(next);
  if (layout > static_cast<uint64_t>(spv::CooperativeMatrixLayout::ColumnMajorKHR)) unsupported("this layout");
  const bool isColumnMajor = layout != 0;
  const uint64_t unit = pointer.type->isUntypedPointer() ? 1 : s.context.pointeeOf(pointer).innermost().bytes;
  const UInt stride = UInt(b, s.scalar(next + 1)).resize(Type::I32) * unit;
  if (use == Use::Store && pointer.type->storage == spv::StorageClass::StorageBuffer) {
    pointer.place.access.space = ir::Space::Global;
  }
  const Location location = use == Use::Store ? locateWritable(s.context, pointer) : locate(s.context, pointer);

  const DataType& type = matrix.type;
  Value allowed = b.boolean(true);
  checkIndices(s.context, pointer, use);
  if (s.context.source.checks) {
    allowed = checkLines(s.context, pointer, stride, isColumnMajor ? type.columns : type.rows,
                         (isColumnMajor ? type.rows : type.columns) * type.entry->bytes, use);
  }
  const ir::Memory& memory = location.memory;
  Values args{memory.base, memory.size ? memory.size : b.i32(~0U), location.offset, stride};
  args.insert(args.end(), {b.i32(type.rows), b.i32(type.columns), b.i32(static_cast<uint32_t>(matrix.element())),
                           b.boolean(isColumnMajor)});
  Value loaded = b.variable(Type::Matrix);
  b.ifThen(allowed, [&] {
    if (use == Use::Load) return b.set(loaded, b.emit(Op::MatrixLoad, Type::Matrix, args, memory.access.encode()));
    args.push_back(matrix.value);
    b.emit(Op::MatrixStore, Type::Void, args, memory.access.encode());
  });
  return b.get(loaded);
}

void multiplyAdd(Site& s) {
  using enum spv::CooperativeMatrixOperandsMask;
  const Matrix left(s.context, s.operand(0));
  const Matrix right(s.context, s.operand(1));
  const Matrix addend(s.context, s.operand(2));
  const Matrix result(s.context, s.type());
  const uint32_t rows = result.type.rows;
  const uint32_t columns = result.type.columns;
  const uint32_t depth = left.type.columns;
  requireShape(left.type, rows, depth);
  requireShape(right.type, depth, columns);
  requireShape(addend.type, rows, columns);

  const auto has = [&](spv::CooperativeMatrixOperandsMask bit) {
    return s.has(3) && (s.word(3) & static_cast<uint32_t>(bit)) != 0;
  };
  const std::array elements{left.element(), right.element(), addend.element(), result.element()};
  ir::ProductMode mode{.sum = result.element()};
  if (std::ranges::min(elements) < Element::F32) {
    if (elements != std::array{Element::I8, Element::I8, Element::I32, Element::I32}) {
      unsupported("a product of integers other than bytes with 32-bit sums");
    }
    mode.signs = static_cast<ir::ByteSigns>((has(MatrixASignedComponentsKHR) ? int{ir::kFirstSigned} : 0) |
                                            (has(MatrixBSignedComponentsKHR) ? int{ir::kSecondSigned} : 0));
    mode.saturates = has(SaturatingAccumulationKHR);
    if (mode.saturates && has(MatrixResultSignedComponentsKHR) != (mode.signs != ir::kUnsignedBytes)) {
      unsupported("a saturating sum whose signedness is not that of the product");
    }
  }
  s.give({s.b.emit(Op::MatrixProduct, Type::Matrix,
                   {left.value, right.value, addend.value, s.b.i32(rows), s.b.i32(columns), s.b.i32(depth)},
                   ir::toImm(mode))});
}

using Elements = std::vector<Object>;

/// Gives the matrix of `compute(operands, position)`, where each matrix among the operands stands for its element.
/// The result starts as the first operand, so it needs no place of its own if that is not used again.
void giveMapped(Site& s, const Elements& operands, const std::function<Value(Elements, UInt)>& compute) {
  const Matrix first(s.context, operands.at(0));
  const auto element = [&](const Matrix& current, UInt position) {
    Elements elements;
    for (const Object& operand : operands) {
      s.context.spend(operand.scalars.size());
      if (!isCooperative(*operand.type)) {
        elements.push_back(operand);
        continue;
      }
      requireShape(*operand.type, current.type.rows, current.type.columns);
      Value value = operand.scalars[0] == first.value ? current.value : operand.scalars[0];
      elements.push_back(Matrix(s.context, *operand.type, value).at(position));
    }
    return compute(std::move(elements), position);
  };
  s.give({Matrix(s.context, s.type(), first.value).transformed(element)});
}

Elements operandsFrom(Site& s, size_t first) {
  Elements operands;
  for (size_t i = first; s.has(i); ++i) operands.push_back(s.operand(i));
  return operands;
}

/// One element of the instruction's result, by the rule for a scalar.
Value applyOnce(Site& s, const Rule& rule, const Elements& elements) {
  Instruction scalar = s.instruction;
  scalar.type = s.type().entry->id;
  Site site{s.context, s.b, scalar, {}, elements};
  rule(site);
  return site.result.scalars.at(0);
}

void applyToElements(Site& s, const Rule& rule) {
  Elements operands = operandsFrom(s, 0);
  if (!std::ranges::all_of(operands, [](const Object& operand) { return operand.scalars.at(0)->isConst(); })) {
    return giveMapped(s, operands, [&](const Elements& elements, UInt) { return applyOnce(s, rule, elements); });
  }
  // Constants give a constant, as a specialization constant's operation must.
  for (Object& operand : operands) {
    if (isCooperative(*operand.type)) operand = Matrix(s.context, operand).at({s.b, s.b.i32(0)});
  }
  s.give({Matrix(s.context, s.type()).filledWith(applyOnce(s, rule, operands))});
}

/// Makes a rule do `forMatrix` instead, where its result is a cooperative matrix.
void extend(Rule& rule, const Rule& forMatrix) {
  rule = [forOthers = rule, forMatrix](Site& s) { isCooperative(s.type()) ? forMatrix(s) : forOthers(s); };
}

void perElement(Site& s) {
  Elements operands = operandsFrom(s, 2);
  operands.insert(operands.begin(), s.operand(0));
  const Function& function = s.context.module.function(s.word(1));
  giveMapped(s, operands, [&](Elements arguments, UInt position) {
    const DataType* number = &s.context.types[function.parameters.at(0)->type];
    arguments.insert(arguments.begin(),
                     {Object{number, {position / s.type().columns}}, Object{number, {position % s.type().columns}}});
    return s.context.call(s.word(1), std::move(arguments)).scalars.at(0);
  });
}

/// Gives the matrix of `compute(row, column)`.
void giveTabulated(Site& s, const std::function<Value(UInt, UInt)>& compute) {
  const uint32_t columns = s.type().columns;
  s.give({Matrix(s.context, s.type()).transformed([&](const Matrix&, UInt position) {
    return compute(position / columns, position % columns);
  })});
}

spv::Op conversionBetween(const DataType& from, const DataType& to) {
  const auto isReal = [](const DataType& type) { return isFloat(type.component) || type.isBFloat; };
  if (isReal(from)) return isReal(to) ? OpFConvert : to.isSigned ? OpConvertFToS : OpConvertFToU;
  if (isReal(to)) return from.isSigned ? OpConvertSToF : OpConvertUToF;
  return from.isSigned ? OpSConvert : OpUConvert;
}

/// It may change the component type too.
void transpose(Site& s, const Rules& rules) {
  const Matrix from(s.context, s.operand(0));
  requireShape(s.type(), from.type.columns, from.type.rows);
  const Rule& convert = rules.core.at(conversionBetween(*from.type.entry, *s.type().entry));
  giveTabulated(
      s, [&](UInt row, UInt column) { return applyOnce(s, convert, {from.at(column * from.type.columns + row)}); });
}

void changeUse(Site& s) {
  const Matrix from(s.context, s.operand(0));
  requireShape(s.type(), from.type.rows, from.type.columns);
  s.give({from.value});
}

/// Combines `count` elements, from the first to the last, so that no bit depends on the subgroup size.
Value combine(Site& s, const Matrix& from, uint32_t count, const std::function<UInt(UInt)>& positionOf) {
  ir::Builder& b = s.b;
  Value total = b.variable(from.type.entry->component);
  b.set(total, from.at(positionOf({b, b.i32(0)})).scalars[0]);
  forEachIndex(s.context, count - 1, [&](UInt index) {
    const Object sum{from.type.entry, {b.get(total)}};
    b.set(total, s.context.call(s.word(2), {sum, from.at(positionOf(index + 1))}).scalars.at(0));
  });
  return b.get(total);
}

void reduce(Site& s) {
  using enum spv::CooperativeMatrixReduceMask;
  const Matrix from(s.context, s.operand(0));
  const uint32_t rows = from.type.rows;
  const uint32_t columns = from.type.columns;
  const auto mode = s.instruction.as<spv::CooperativeMatrixReduceMask>(1);
  if (mode == CooperativeMatrixReduce2x2) {
    requireShape(from.type, 2 * s.type().rows, 2 * s.type().columns);
    return giveTabulated(s, [&](UInt row, UInt column) {
      return combine(s, from, 4, [&](UInt i) { return (row * 2 + i / 2) * columns + column * 2 + i % 2; });
    });
  }
  require(mode == Row || mode == Column || mode == (Row | Column), "its reduce mode is unknown");

  // The totals of the lines are a matrix of one row, in which each invocation has as many elements.
  const uint32_t lines = mode == Column ? columns : rows;
  DataType vector = from.type;
  vector.rows = 1;
  vector.columns = (lines + ir::kMaxWidth - 1) / ir::kMaxWidth * ir::kMaxWidth;
  const auto totalOf = [&](const Matrix&, UInt position) {
    const UInt line = min(position, lines - 1);
    if (mode == Column) return combine(s, from, rows, [&](UInt i) { return i * columns + line; });
    return combine(s, from, columns, [&](UInt i) { return line * columns + i; });
  };
  const Matrix totals(s.context, vector, Matrix(s.context, vector).transformed(totalOf));
  if (mode == (Row | Column)) {
    return s.give({Matrix(s.context, s.type()).filledWith(combine(s, totals, rows, std::identity()))});
  }
  giveTabulated(s, [&](UInt row, UInt column) { return totals.at(mode == Row ? row : column).scalars[0]; });
}

}  // namespace

void addCooperativeMatrixRules(Rules& rules) {
  rules[OpCooperativeMatrixLoadKHR] = [](Site& s) { s.give({transfer(s, {s.context, s.type()}, 1, Use::Load)}); };
  rules[OpCooperativeMatrixStoreKHR] = [](Site& s) { transfer(s, {s.context, s.operand(1)}, 2, Use::Store); };
  rules[OpCooperativeMatrixMulAddKHR] = multiplyAdd;
  rules[OpCooperativeMatrixLengthKHR] = [](Site& s) {
    s.give({s.b.i32(Matrix(s.context, s.context.types[s.word(0)]).length())});
  };
  rules[OpCooperativeMatrixConvertNV] = changeUse;
  rules[OpCooperativeMatrixTransposeNV] = [&rules](Site& s) { transpose(s, rules); };
  rules[OpCooperativeMatrixReduceNV] = reduce;
  rules[OpCooperativeMatrixPerElementOpNV] = perElement;

  for (const spv::Op opcode : {OpCompositeConstruct, OpCompositeConstructReplicateEXT}) {
    extend(rules[opcode], [](Site& s) { s.give({Matrix(s.context, s.type()).filledWith(s.scalar(0))}); });
  }
  extend(rules[OpMatrixTimesScalar],
         [](Site& s) { applyToElements(s, each(isFloat(s.type().entry->component) ? Op::FMul : Op::Mul)); });
  for (const spv::Op opcode :
       {OpSNegate, OpFNegate, OpIAdd, OpFAdd, OpISub, OpFSub, OpIMul, OpFMul, OpFDiv, OpSDiv, OpUDiv, OpConvertFToU,
        OpConvertFToS, OpConvertSToF, OpConvertUToF, OpUConvert, OpSConvert, OpFConvert, OpBitcast}) {
    extend(rules[opcode], [forScalar = rules[opcode]](Site& s) { applyToElements(s, forScalar); });
  }
}

}  // namespace lanewise::frontend
