// All lanes are active here, so any lane may touch any word. The lanes form a tile: as many side by side as divide a
// line, and the rest on the lines below. Offsets are then a uniform value plus a constant for each lane, from which the
// back ends make whole vectors.
//
// A product keeps a block of tiles of sums in registers while it runs along k:
//
//   for each block:
//     sum[r][c] = addend[r][c]
//     for each k:  sum[r][c] = fma(left[r][k], right[k][c], sum[r][c])     a broadcast for each r, a vector for each c
//     result[r][c] = sum[r][c]
//
// Each sum takes its terms in ascending k, so the shapes of tiles and blocks change no bit.
#include "jit/passes/matrix_loops.h"

#include <numeric>

namespace lanewise::passes {
namespace {

using namespace ir;

/// What the back ends load from each lane at once, and transpose.
constexpr uint32_t kMaxTransposedBytes = 16;
/// The tiles that one trip of a plain copy moves.
constexpr uint32_t kCopiedTiles = 4;

uint32_t bytesOf(Element element) { return bytesOf(typeOf(element)); }

/// The lanes of a batch, laid over a grid.
struct Tile {
  Tile(Builder& b, uint32_t dividend)
      : length(std::gcd(dividend, b.function().width)),
        lines(b.function().width / length),
        line(laneIndex(b) / length),
        position(laneIndex(b) % length) {}

  uint32_t length;
  uint32_t lines;
  UInt line;
  UInt position;
};

/// Runs `body(lines, position)` so that some lane meets each element. A few may be met twice. Each of the lines is that
/// of a tile, and there are at most `tilesPerTrip`.
void forEachTrip(Builder& b, Extent extent, uint32_t tilesPerTrip,
                 const std::function<void(std::span<const UInt>, UInt)>& body) {
  const Tile tile(b, extent.length);
  const bool fits = extent.lines % tile.lines == 0;
  const uint32_t tiles = fits ? std::gcd(extent.lines / tile.lines, tilesPerTrip) : 1;
  forEachStep(b, extent.lines, tiles * tile.lines, [&](UInt first) {
    forEachStep(b, extent.length, tile.length, [&](UInt start) {
      std::vector<UInt> lines;
      for (uint32_t i = 0; i < tiles; ++i) {
        const UInt line = first + tile.line + i * tile.lines;
        lines.push_back(fits ? line : min(line, extent.lines - 1));
      }
      body(lines, start + tile.position);
    });
  });
}

void forEachTile(Builder& b, Extent extent, const std::function<void(UInt, UInt)>& body) {
  forEachTrip(b, extent, 1, [&](std::span<const UInt> lines, UInt position) { body(lines[0], position); });
}

Value convert(Builder& b, Element to, Element from, Value value) {
  return fromWord(b, to, b.bitcast(wordTypeOf(to), toWord(b, from, value)));
}

void pack(const Grid& to, Extent extent, const std::function<Value(UInt, UInt, uint32_t)>& part) {
  Builder& b = to.offset.builder();
  forEachTile(b, extent, [&](UInt line, UInt position) {
    UInt word(b, b.i32(0));
    for (uint32_t i = 0; i < kWordBytes; ++i) word |= UInt(b, part(line, position, i)).resize(Type::I32) << 8 * i;
    to.write(line, position * kWordBytes, word);
  });
}

class Multiplier {
 public:
  Multiplier(const Product& product, unsigned vectorLanes)
      : b(product.result.offset.builder()),
        p_(product),
        type_(wordTypeOf(product.mode.sum)),
        tile_(b, std::gcd(product.extent.length, kMaxTileRegisters * vectorLanes)) {
    // A block that is two registers wide loads the least for each `fma`.
    const uint32_t tiles = std::max(kSumRegisters / std::max(b.function().width / vectorLanes, 1U), 1U);
    const bool isNarrow = tile_.length <= vectorLanes && tiles > 1;
    across_ = std::gcd(p_.extent.length / tile_.length, isNarrow ? 2U : 1U);
    down_ = std::gcd(p_.extent.lines / tile_.lines, tiles / across_);
  }

  void run() {
    forEachStep(b, p_.extent.lines, down_ * tile_.lines, [&](UInt row) {
      forEachStep(b, p_.extent.length, across_ * tile_.length, [&](UInt column) { block(row, column); });
    });
  }

 private:
  /// Enough for two pipelines whose results take four cycles. More would only make the code longer.
  static constexpr uint32_t kSumRegisters = 8;
  static constexpr uint32_t kMaxTileRegisters = 2;
  /// The loop's own instructions count where two threads share a core.
  static constexpr uint32_t kStepsPerTrip = 4;

  /// With the start in the base, each access has a constant offset.
  Grid from(Grid grid, UInt line, UInt position) const {
    if (grid.constant) return grid;
    const UInt start = grid.offset + line * grid.stride + position * kWordBytes;
    grid.memory.base = UInt(b, grid.memory.base) + start.resize(Type::I64);
    grid.offset = {b, b.i32(0)};
    return grid;
  }
  UInt lineOf(uint32_t sum) const { return tile_.line + sum / across_ * tile_.lines; }
  UInt byteOf(uint32_t sum) const { return (tile_.position + sum % across_ * tile_.length) * kWordBytes; }

  void block(UInt row, UInt column) {
    const UInt zero(b, b.i32(0));
    const Grid addend = from(p_.addend, row, column);
    Values addends;
    for (uint32_t i = 0; i < down_ * across_; ++i) addends.push_back(addend.read(type_, lineOf(i), byteOf(i)));
    const Values sums = accumulate(from(p_.left, row, zero), from(p_.right, zero, column),
                                   p_.mode.saturates ? Values(addends.size(), zero) : addends);
    const Grid result = from(p_.result, row, column);
    for (uint32_t i = 0; i < sums.size(); ++i) result.write(lineOf(i), byteOf(i), finish(sums[i], addends[i]));
  }

  Values accumulate(Grid left, Grid right, Values sums) {
    const std::vector<Type> types = typesOf(sums);
    const size_t count = sums.size();
    sums.push_back(b.i64(0));
    Inst* loop = b.beginLoop(sums, types);
    sums = loop->nest->parameters;
    const UInt along(b, sums[count]);  // In bytes of a line of the left factor.
    if (!left.constant) left.memory.base = UInt(b, left.memory.base) + along;
    if (!right.constant) right.memory.base = UInt(b, right.memory.base) + along * p_.extent.length;

    const UInt zero(b, b.i32(0));
    const uint32_t steps = std::gcd(p_.depth, kStepsPerTrip);
    for (uint32_t k = 0; k < steps; ++k) {
      for (uint32_t i = 0; i < count; ++i) {
        Value y = right.read(type_, zero + k, byteOf(i));
        Value x = left.read(type_, lineOf(i), zero + k * kWordBytes);
        sums[i] = type_ == Type::F32 ? b.emit(Op::Fma, {x, y, sums[i]})
                                     : b.emit(Op::DotBytes, Type::I32, {x, y, sums[i]}, p_.mode.signs);
      }
    }
    sums[count] = along + steps * kWordBytes;
    b.ifThen(UInt(b, sums[count]) == p_.depth * kWordBytes, [&] { b.exit(loop, std::span(sums).first(count)); });
    b.repeat(sums);
    return b.end();
  }

  Value finish(Value sum, Value addend) const {
    if (!p_.mode.saturates) return toWord(b, p_.mode.sum, fromWord(b, p_.mode.sum, sum));
    if (p_.mode.signs == kUnsignedBytes) return min(UInt(b, addend), ~UInt(b, sum)) + UInt(b, sum);
    const Int x(b, sum);
    return clamp(Int(b, addend), INT32_MIN - min(x, 0), INT32_MAX - max(x, 0)) + x;
  }

  Builder& b;
  const Product& p_;
  Type type_;
  Tile tile_;
  uint32_t across_ = 1;  ///< The tiles of a block.
  uint32_t down_ = 1;
};

}  // namespace

Value Grid::read(Type type, UInt line, UInt byte) const {
  Builder& b = offset.builder();
  return constant ? b.bitcast(type, constant) : b.load(type, memory, offset + line * stride + byte);
}

void Grid::write(UInt line, UInt byte, Value value) const {
  offset.builder().store(memory, offset + line * stride + byte, value);
}

void forEachStep(Builder& b, uint32_t end, uint32_t step, const std::function<void(UInt)>& body) {
  if (step >= end) return body({b, b.i32(0)});
  const uint32_t trips = (end + step - 1) / step;
  Inst* loop = b.beginLoop(std::array{b.i32(0)});
  const UInt trip(b, loop->nest->parameters[0]);
  // The `min` changes nothing, but tells later passes the bound.
  body(min(trip, trips - 1) * step);
  b.exitIf(trip + 1 == trips, loop);
  b.repeat(std::array{(trip + 1).value()});
  b.end();
}

void copyGrid(const Grid& to, const Grid& from, Extent extent) {
  Builder& b = to.offset.builder();
  forEachTrip(b, extent, kCopiedTiles, [&](std::span<const UInt> lines, UInt position) {
    // With no store between them, the loads share a bounds test.
    Values values;
    for (const UInt line : lines)
      values.push_back(from.read(typeOf(from.element), line, position * bytesOf(from.element)));
    for (size_t i = 0; i < lines.size(); ++i)
      to.write(lines[i], position * bytesOf(to.element), convert(b, to.element, from.element, values[i]));
  });
}

/// Each lane reads a few words from one line of `from`, whose elements go to as many lines of `to`.
void transposeGrid(const Grid& to, const Grid& from, Extent extent) {
  Builder& b = to.offset.builder();
  const uint32_t bytes = bytesOf(from.element);
  const uint32_t count = std::gcd(extent.lines, kMaxTransposedBytes / bytes);
  forEachTile(b, {extent.lines / count, extent.length}, [&](UInt group, UInt position) {
    Values words;
    for (uint32_t byte = 0; byte < count * bytes; byte += kWordBytes) {
      words.push_back(from.read(Type::I32, position, group * (count * bytes) + byte));
    }
    for (uint32_t i = 0; i < count; ++i) {
      const UInt bits = UInt(b, words[i * bytes / kWordBytes]) >> 8 * (i * bytes % kWordBytes);
      Value value = b.bitcast(typeOf(from.element), bits.resize(integerType(8 * bytes)));
      to.write(group * count + i, position * bytesOf(to.element), convert(b, to.element, from.element, value));
    }
  });
}

void packAlongLines(const Grid& to, const Grid& from, Extent extent) {
  pack(to, extent, [&](UInt line, UInt position, uint32_t i) {
    return from.read(typeOf(from.element), line, (position * kWordBytes + i) * bytesOf(from.element));
  });
}

void packAcrossLines(const Grid& to, const Grid& from, Extent extent) {
  pack(to, extent, [&](UInt line, UInt position, uint32_t i) {
    return from.read(typeOf(from.element), line * kWordBytes + i, position * bytesOf(from.element));
  });
}

void multiply(const Product& product, unsigned vectorLanes) { Multiplier(product, vectorLanes).run(); }

}  // namespace lanewise::passes
