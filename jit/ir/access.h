// What a load, store or atomic knows about the memory that it touches.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace lanewise::ir {

/// Accesses in different spaces never touch the same bytes.
enum class Space : uint8_t {
  Global,    ///< Other threads may touch it, so the bytes of inactive lanes are never written.
  Local,     ///< Only this thread touches it while the kernel runs: shared memory, a tile, scratch.
  Constant,  ///< Nothing writes it while the kernel runs, so its loads are pure.
};

enum class Bounds : uint8_t {
  Checked,  ///< Against the size operand.
  Trusted,  ///< The offset of every lane, active or not, is in bounds and below 2 GiB, wherever the access is moved.
  Raw,      ///< There is no size. Only the lanes that are active may touch memory.
};

enum class AtomicOp : uint8_t {
  Add,
  And,
  Or,
  Xor,
  UMin,
  UMax,
  SMin,
  SMax,
  Exchange,
  CompareExchange,
  FAdd,
  FMin,
  FMax,
};

/// A hint about a trusted load of texels. With either, 128 bytes from any lane's offset on can be read.
enum class Locality : uint8_t {
  Unknown,
  Rows,   ///< A row of lanes is likely to read a short stretch of one row of texels, as in 2D drawing.
  Sweep,  ///< Later batches are likely to read further along the same rows, which are unlikely to be in the cache.
};

struct Access {
  Space space = Space::Global;
  Bounds bounds = Bounds::Checked;
  bool isVolatile = false;  ///< Atomic, volatile or coherent: never merged, moved or dropped.
  AtomicOp atomic = AtomicOp::Add;
  Locality locality = Locality::Unknown;
  std::array<uint8_t, 3> unused{};

  uint64_t encode() const { return std::bit_cast<uint64_t>(*this); }
  static Access decode(uint64_t imm) { return std::bit_cast<Access>(imm); }
};

}  // namespace lanewise::ir
