// The loops that move and multiply cooperative matrices. Their size does not depend on that of the matrices.
#pragma once

#include <functional>

#include "jit/ir/matrix.h"
#include "jit/ir/typed.h"

namespace lanewise::passes {

/// Elements in memory, in lines that are a stride apart. All its values are the same in every lane.
struct Grid {
  ir::Memory memory;
  ir::UInt offset;
  ir::UInt stride;
  ir::Element element = ir::Element::I32;
  ir::Value constant = nullptr;  ///< If there is one, it is every element, and there is no memory.

  ir::Value read(ir::Type type, ir::UInt line, ir::UInt byte) const;
  void write(ir::UInt line, ir::UInt byte, ir::Value value) const;
};

struct Extent {
  uint32_t lines;
  uint32_t length;
};

/// Runs `body(i)` for i = 0, step, ... below `end`, which is not 0.
void forEachStep(ir::Builder& b, uint32_t end, uint32_t step, const std::function<void(ir::UInt)>& body);

/// These convert the elements. The extent is that of `to`.
void copyGrid(const Grid& to, const Grid& from, Extent extent);
void transposeGrid(const Grid& to, const Grid& from, Extent extent);
/// Makes each word of `to` from the low bytes of four elements of `from`, which follow each other along a line, or
/// across lines.
void packAlongLines(const Grid& to, const Grid& from, Extent extent);
void packAcrossLines(const Grid& to, const Grid& from, Extent extent);

/// All hold words. With integers the factors are packed, `left` along its lines and `right` across them.
struct Product {
  Grid result, left, right, addend;
  Extent extent;
  uint32_t depth;  ///< In words.
  ir::ProductMode mode;
};
void multiply(const Product& product, unsigned vectorLanes);

}  // namespace lanewise::passes
