#include "jit/ir/matrix.h"

#include "jit/ir/bfloat.h"

namespace lanewise::ir {

Value toWord(Builder& b, Element element, Value value) {
  if (element == Element::BF16) return fromBFloat({b, value});
  return element >= Element::F32 ? b.emit(Op::FConvert, Type::F32, {value}) : b.resize(Type::I32, value);
}

Value fromWord(Builder& b, Element element, Value word) {
  if (element == Element::BF16) return toBFloat({b, word}, Rounding::NearestEven);
  return element >= Element::F32 ? b.emit(Op::FConvert, typeOf(element), {word}) : b.resize(typeOf(element), word);
}

}  // namespace lanewise::ir
