#include "jit/stages/image/call.h"

#include <functional>
#include <string_view>

#include "jit/abi/image_calls.h"
#include "jit/ir/error.h"
#include "jit/stages/image/access.h"
#include "jit/stages/image/sample.h"
#include "jit/stages/image/ycbcr.h"

namespace lanewise::stages {

using namespace ir;

namespace {

// The exchange is rows with a value for each lane: the results, then the operands that follow the two records.
constexpr uint32_t kRowBytes = kMaxWidth * sizeof(uint64_t);
constexpr unsigned kResultRows = 4;
constexpr unsigned kOperandRows = 20;

/// Of a routine, after the scratch memory.
enum Argument : uint8_t { kCalls = 1, kView, kSampler, kExchange, kLanes };

class Exchange {
 public:
  Exchange(Value address, UInt lane) : memory_{address, nullptr, kOwnedMemory}, lane_(lane) {}

  void put(unsigned firstRow, std::span<const Value> values) const {
    for (Value value : values) lane_.builder().store(memory_, offsetOf(firstRow++, value->type), value);
  }
  Values take(unsigned firstRow, std::span<const Type> types) const {
    Values values;
    for (const Type type : types) values.push_back(lane_.builder().load(type, memory_, offsetOf(firstRow++, type)));
    return values;
  }

 private:
  UInt offsetOf(unsigned row, Type type) const { return lane_ * bytesOf(type) + row * kRowBytes; }

  Memory memory_;
  UInt lane_;
};

std::vector<Type> passedTypes(const ImageOp& op) {
  std::vector<Type> types;
  for (auto i = static_cast<size_t>(ImageOperand::Coordinate); i < static_cast<size_t>(ImageOperand::Count); ++i) {
    const auto role = static_cast<ImageOperand>(i);
    types.insert(types.end(), op.countOf(role), operandType(op, role));
  }
  ensure(types.size() <= kOperandRows, "an image instruction has too many operands");
  return types;
}

Value siteOf(Builder& b, const ImageOp& op) {
  static_assert(std::has_unique_object_representations_v<ImageSite>);
  const size_t hash = std::hash<std::string_view>{}({reinterpret_cast<const char*>(&op), sizeof op});
  return b.data(std::bit_cast<std::array<uint8_t, sizeof(ImageSite)>>(ImageSite{op, static_cast<uint32_t>(hash)})).base;
}

}  // namespace

Values inlineImage(const ImageInstruction& instruction, const ImageState& state, Value calls) {
  if (state.view.isNull()) return instruction.zeros();
  const View view(instruction.b, instruction.operand(ImageOperand::Image), state.view, calls);
  if (view.format().isPlanar()) return samplePlanes(instruction, view, state.sampler);
  return usesSampler(instruction.op) ? sampleImage(instruction, view, state.sampler) : accessTexel(instruction, view);
}

uint32_t imageExchangeBytes() { return (kResultRows + kOperandRows) * kRowBytes; }

Values callImage(const ImageInstruction& instruction, Value calls, Value exchange) {
  Builder& b = instruction.b;
  const Exchange rows(exchange, laneIndex(b));
  rows.put(kResultRows, std::span(instruction.args).subspan(instruction.op.firstOf(ImageOperand::Coordinate)));
  const UInt views = instruction.whole(ImageOperand::Image);
  const UInt samplers = usesSampler(instruction.op) ? instruction.whole(ImageOperand::Sampler) : UInt(b, b.i64(0));

  const Var<UInt> waiting(ballot(active(b)));
  Inst* loop = b.beginLoop();
  b.exitIf(waiting.get() == 0, loop);
  const UInt leader = UInt(b, b.emit(Op::Ctz, {waiting.get()})).resize(Type::I32);
  const UInt view = shuffle(views, leader);
  const UInt sampler = shuffle(samplers, leader);
  const UInt lanes = ballot((views == view) & (samplers == sampler));
  b.emit(Op::Call, Type::I64,
         {loadField(b, Type::I64, calls, offsetof(abi::ImageCalls, run)), calls, siteOf(b, instruction.op), view,
          sampler, exchange, lanes});
  waiting.set(waiting.get() & ~lanes);
  b.end();
  return rows.take(0, instruction.resultTypes());
}

Function buildImageRoutine(const ImageOp& op, const ImageState& state, unsigned width) {
  Function function({.width = width});
  Builder b(function);
  const UInt lanes(b, b.argument(kLanes));
  const Var<UInt> first(b, Type::I32);
  Inst* loop = b.beginLoop();
  const UInt chunk = (lanes >> first.get().resize(Type::I64)).resize(Type::I32);
  b.ifThen((chunk & UInt(b, b.i32(1)) << laneIndex(b)) != 0, [&] {
    const Exchange rows(b.argument(kExchange), first.get() + laneIndex(b));
    ImageInstruction instruction{b, op, {b.argument(kView)}};
    if (instruction.has(ImageOperand::Sampler)) instruction.args.push_back(b.argument(kSampler));
    for (Value operand : rows.take(kResultRows, passedTypes(op))) instruction.args.push_back(operand);
    rows.put(0, inlineImage(instruction, state, b.argument(kCalls)));
  });
  first.set(first.get() + width);
  b.exitIf((first.get() == kMaxWidth) | ((lanes >> first.get().resize(Type::I64)) == 0), loop);
  b.end();
  b.finish();
  return function;
}

}  // namespace lanewise::stages
