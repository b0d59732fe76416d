#include "jit/frontend/module/instruction.h"

#include <fmt/core.h>

#include <algorithm>

#include "jit/frontend/module/size_limits.h"

namespace lanewise::frontend {
namespace {

struct Opcode {
  uint32_t number;
  std::string_view name;
  bool hasType;
  bool hasResult;
};

#include "grammar.inc"

const Opcode* find(spv::Op opcode) {
  const auto number = static_cast<uint32_t>(opcode);
  const Opcode* found = std::ranges::lower_bound(kOpcodes, number, {}, &Opcode::number);
  return found != std::end(kOpcodes) && found->number == number ? found : nullptr;
}

}  // namespace

std::string describe(const Instruction& instruction) {
  const Opcode* known = find(instruction.opcode);
  std::string text =
      known ? std::string(known->name) : fmt::format("opcode {}", static_cast<uint32_t>(instruction.opcode));
  if (instruction.result != 0) text += fmt::format(" %{}", instruction.result);
  text += fmt::format(" at word {}", instruction.offset);
  return instruction.line != 0 ? fmt::format("{} (source line {})", text, instruction.line) : text;
}

void malformed(std::string_view what) { throw Refusal(std::string(what), true); }
void malformed(Id id, std::string_view what) { malformed(fmt::format("%{} {}", id, what)); }
void unsupported(std::string_view what) { throw Refusal(fmt::format("{} is not supported", what), false); }
void tooLarge(std::string_view what, uint64_t limit) {
  throw Refusal(fmt::format("{} is over the limit of {}", what, limit), false);
}

Nested::Nested(unsigned& depth) : depth_(depth) {
  checkLimit(depth + 1, kMaxNesting, "the depth of nesting");
  ++depth_;
}

size_t Instruction::decode(std::span<const uint32_t> words) {
  const size_t count = words[0] >> spv::WordCountShift;
  opcode = static_cast<spv::Op>(words[0] & spv::OpCodeMask);
  if (opcode == spv::Op::OpExtInstWithForwardRefsKHR) opcode = spv::Op::OpExtInst;  // Only debug information uses it.
  require(count != 0, "its word count is 0");
  require(count <= words.size(), "it runs past the end of the module");
  operands = words.subspan(1, count - 1);
  if (const Opcode* known = find(opcode)) {
    size_t next = 0;
    if (known->hasType) type = word(next++);
    if (known->hasResult) result = word(next++);
    require((type != 0) == known->hasType && (result != 0) == known->hasResult, "0 is not an id");
    operands = from(next);
  }
  return count;
}

std::string_view Instruction::string(size_t index) const {
  const std::span<const uint32_t> rest = from(index);
  const std::string_view bytes(reinterpret_cast<const char*>(rest.data()), rest.size_bytes());
  const size_t end = bytes.find('\0');
  require(end != std::string_view::npos, "a string has no end");
  return bytes.substr(0, end);
}

std::span<const Id> Instruction::possibleIds() const {
  const auto atMost = [&](size_t count) { return std::min(count, operands.size()); };
  using enum spv::Op;
  switch (opcode) {
    case OpLoad:
    case OpArrayLength:
    case OpCooperativeMatrixReduceNV:
    case OpCompositeExtract:
    case OpBranchConditional:
    case OpSwitch: return operands.first(atMost(1));
    case OpStore:
    case OpCopyMemory:
    case OpUntypedArrayLengthKHR:
    case OpCompositeInsert:
    case OpVectorShuffle: return operands.first(atMost(2));
    case OpVariable: return from(atMost(1));
    case OpUntypedVariableKHR:
    case OpExtInst: return from(atMost(2));
    default: return operands;
  }
}

void blame(const Instruction& instruction) {
  try {
    throw;
  } catch (const Refusal& refusal) {
    const std::string text = fmt::format("{}: {}", describe(instruction), refusal.what());
    if (refusal.isMalformed) throw MalformedModule(text);
    throw ir::InputError(text);
  } catch (const std::logic_error& error) {
    // The IR builder checks every operand's type, and `at` every count, so the rules need not do it again.
    throw MalformedModule(fmt::format("{}: its operands do not fit it ({})", describe(instruction), error.what()));
  }
}

}  // namespace lanewise::frontend
