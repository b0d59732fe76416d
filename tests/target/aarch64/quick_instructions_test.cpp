// What the quick compiler's AArch64 code must do that no result shows under emulation.
#include <doctest/doctest.h>

#include <numeric>

#include "tests/compiler/quick_code.h"

/// Calls the kernel with these 19 words in x18 to x28 and d8 to d15, and then replaces them with what it left there.
extern "C" void callWithRegisters(uint64_t* words, const void* first, const void* second, void* frame,
                                  lanewise::abi::KernelEntry kernel);
asm(R"(
    .macro each_kept move, base
      mov x9, \base
      .irp r, x18, x19, x20, x21, x22, x23, x24, x25, x26, x27, x28, d8, d9, d10, d11, d12, d13, d14, d15
        \move \r, [x9], 8
      .endr
    .endm
    .pushsection .text
    .p2align 2
  callWithRegisters:
    stp x0, x30, [sp, -16]!
    sub sp, sp, 160
    each_kept str, sp
    each_kept ldr, x0
    mov x6, x3
    blr x4
    ldp x0, x30, [sp, 160]
    each_kept str, x0
    each_kept ldr, sp
    add sp, sp, 176
    ret
    .popsection)");

namespace lanewise::test {
namespace {

using namespace ir;

/// In the order of the code: F for `dmb ish`, A for `dmb ishld`, and m for each run of loads and stores whose base is
/// below x16. Only the shader's own accesses have such a base.
std::string ordersOf(const quick::Code& code) {
  constexpr uint32_t kFull = 0xD5033BBF, kAcquire = 0xD50339BF, kReturn = 0xD65F03C0;
  std::string letters;
  for (const auto* word = reinterpret_cast<const uint32_t*>(code.entry); *word != kReturn; ++word) {
    const bool touchesMemory = (*word & 0x0A000000) == 0x08000000 && (*word >> 5 & 31) < 16;
    if (*word == kFull || *word == kAcquire) letters += *word == kFull ? 'F' : 'A';
    if (touchesMemory && !letters.ends_with('m')) letters += 'm';
  }
  return letters;
}

TEST_CASE("quick code has a barrier before a release and after an acquire, unless one thread is their scope") {
  struct Row {
    Op op;
    Order order;
    const char* letters;
  };
  constexpr Row kRows[] = {
      {Op::Load, Order::Relaxed, "m"},         {Op::Load, Order::Acquire, "mA"},
      {Op::Store, Order::Relaxed, "m"},        {Op::Store, Order::Release, "Fm"},
      {Op::Atomic, Order::Relaxed, "m"},       {Op::Atomic, Order::Acquire, "mA"},
      {Op::Atomic, Order::Release, "Fm"},      {Op::Atomic, Order::AcquireRelease, "FmA"},
      {Op::Fence, Order::Acquire, "A"},        {Op::Fence, Order::Release, "F"},
      {Op::Fence, Order::AcquireRelease, "F"},
  };
  for (const Row& row : kRows) {
    for (const SyncScope scope : {SyncScope::Device, SyncScope::Thread}) {
      for (const uint32_t stride : {0, 4}) {
        const quick::Code code = compileQuickly([&](Builder& b) {
          const Memory memory{b.argument(1), b.i32(1024), {.isVolatile = true, .order = row.order, .scope = scope}};
          const Value offset = laneIndex(b) * stride;
          if (row.op == Op::Load) b.load(Type::I32, memory, offset);
          if (row.op == Op::Store) b.store(memory, offset, b.i32(1));
          if (row.op == Op::Atomic) b.atomic(AtomicOp::Add, memory, offset, b.i32(1));
          if (row.op == Op::Fence) b.emit(Op::Fence, Type::Void, {}, memory.access.encode());
        });
        std::string expected = row.letters;
        if (scope == SyncScope::Thread) std::erase_if(expected, [](char letter) { return letter != 'm'; });
        INFO(infoOf(row.op).name, ", stride ", stride);
        CHECK(ordersOf(code) == expected);
      }
    }
  }
}

TEST_CASE("quick code that needs every vector register leaves its caller x18 to x28 and d8 to d15") {
  constexpr uint32_t kRows = 40;
  const quick::Code code = compileQuickly([&](Builder& b) {
    std::vector<UInt> rows;
    for (uint32_t row = 0; row < kRows; ++row) {
      rows.emplace_back(b, b.load(Type::I32, trusted(b, 1), (laneIndex(b) + row) * 4));
    }
    UInt sum(b, b.i32(0));
    for (const UInt& row : rows) sum = sum * 3 + row;
    b.store(trusted(b, 2), laneIndex(b) * 4, sum);
  });
  std::array<uint32_t, kMaxWidth + kRows> input{}, output{};
  std::vector<FrameLine> frame = frameFor(code);
  std::array<uint64_t, 19> before{};
  std::iota(before.begin(), before.end(), 0x1234567800000000);
  std::array<uint64_t, 19> after = before;
  callWithRegisters(after.data(), input.data(), output.data(), frame.data(), code.entry);
  CHECK(after == before);
}

}  // namespace
}  // namespace lanewise::test
