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
  /// The offset of every lane, active or not, is in bounds and below 2 GiB. For a pure load that holds wherever it is
  /// moved. Any other access may rely on the uniform branches around it.
  Trusted,
  Raw,  ///< There is no size. Only the lanes that are active may touch memory.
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

/// A hint about a load. Rows and Sweep are for trusted loads of texels, and promise that 128 bytes from any lane's
/// offset on can be read.
enum class Locality : uint8_t {
  Unknown,
  Rows,   ///< A row of lanes is likely to read a short range of one row of texels, as in 2D drawing.
  Sweep,  ///< Later batches are likely to read further along the same rows, which are unlikely to be in the cache.
  Same,   ///< All lanes are likely to read the same bytes.
};

/// As in C++ and in Vulkan's memory model, which has no sequential consistency.
enum class Order : uint8_t {
  None,     ///< A plain load or store. An `atomic` is at least relaxed, and such a fence only holds the compiler back.
  Relaxed,  ///< Indivisible in each lane.
  Acquire,  ///< Also, no later access happens before it.
  Release,  ///< Also, no earlier access happens after it.
  AcquireRelease,
};

constexpr bool acquires(Order order) { return order == Order::Acquire || order == Order::AcquireRelease; }
constexpr bool releases(Order order) { return order == Order::Release || order == Order::AcquireRelease; }

/// Who must see the order. A workgroup stays on one thread, so SPIR-V's scopes up to Workgroup are all Thread.
enum class SyncScope : uint8_t { Device, Thread };

/// A fence has only an order and a scope.
struct Access {
  Space space = Space::Global;
  Bounds bounds = Bounds::Checked;
  bool isVolatile = false;  ///< Atomic, volatile or coherent: never merged, moved or dropped.
  AtomicOp atomic = AtomicOp::Add;
  Locality locality = Locality::Unknown;
  Order order = Order::None;  ///< A load or store that has one is also volatile.
  SyncScope scope = SyncScope::Device;
  uint8_t unused = 0;

  uint64_t encode() const { return std::bit_cast<uint64_t>(*this); }
  static Access decode(uint64_t imm) { return std::bit_cast<Access>(imm); }
};

}  // namespace lanewise::ir
