// One SPIR-V instruction, read through checked accessors, and the way that a fault in it is reported.
#pragma once

#include <spirv/unified1/spirv.hpp11>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "jit/ir/error.h"

namespace lanewise::frontend {

using Id = uint32_t;

/// A fault whose instruction is not named yet. `within` names it.
struct Refusal : std::runtime_error {
  Refusal(const std::string& what, bool malformed) : std::runtime_error(what), isMalformed(malformed) {}
  bool isMalformed;
};

/// A module that breaks SPIR-V's rules, as opposed to one that is unsupported or too large.
struct MalformedModule : ir::InputError {
  using ir::InputError::InputError;
};

[[noreturn]] void malformed(std::string_view what);
/// The message is the id, then `what`.
[[noreturn]] void malformed(Id id, std::string_view what);
[[noreturn]] void unsupported(std::string_view what);
[[noreturn]] void tooLarge(std::string_view what, uint64_t limit);

inline void require(bool holds, std::string_view otherwise) {
  if (!holds) malformed(otherwise);
}
inline void checkLimit(uint64_t amount, uint64_t limit, std::string_view what) {
  if (amount > limit) tooLarge(what, limit);
}

/// Counts one level of recursion for as long as it lives.
class Nested {
 public:
  explicit Nested(unsigned& depth);
  ~Nested() { --depth_; }
  Nested(const Nested&) = delete;
  Nested& operator=(const Nested&) = delete;

 private:
  unsigned& depth_;
};

struct Instruction {
  spv::Op opcode = spv::Op::OpNop;
  Id type = 0;
  Id result = 0;
  uint32_t offset = 0;                 ///< In words, from the start of the module.
  uint32_t line = 0;                   ///< In the shader's source, or 0.
  Id file = 0;                         ///< The string that names the file of that line, or 0.
  std::span<const uint32_t> operands;  ///< What follows the type and the result.

  /// Fills in the type, the result and the operands from the start of `words`, and returns the word count.
  size_t decode(std::span<const uint32_t> words);

  bool isVariable() const { return opcode == spv::Op::OpVariable || opcode == spv::Op::OpUntypedVariableKHR; }
  /// Of a variable, or 0.
  Id initializer() const { return possibleIds().empty() ? 0 : possibleIds()[0]; }

  uint32_t word(size_t index) const {
    require(index < operands.size(), "an operand is missing");
    return operands[index];
  }
  template <typename Enum>
  Enum as(size_t index) const {
    require(word(index) <= INT32_MAX, "an enumerant is out of range");
    return static_cast<Enum>(word(index));
  }
  /// A number of one word or two.
  uint64_t literal(size_t index, unsigned bits) const {
    return bits > 32 ? word(index) | uint64_t{word(index + 1)} << 32 : word(index);
  }
  /// It fills `size() / 4 + 1` words.
  std::string_view string(size_t index) const;
  std::span<const uint32_t> from(size_t index) const {
    require(index <= operands.size(), "an operand is missing");
    return operands.subspan(index);
  }
  /// Every operand that is a value's id, and for some opcodes a few that are not.
  std::span<const Id> possibleIds() const;
};

/// Whether it is a terminator that leaves not only its function, but all those that have called it.
constexpr bool endsInvocation(spv::Op opcode) {
  using enum spv::Op;
  return opcode == OpKill || opcode == OpTerminateInvocation || opcode == OpIgnoreIntersectionKHR ||
         opcode == OpTerminateRayKHR || opcode == OpEmitMeshTasksEXT;
}

/// Its opcode, its result and its place in the module.
std::string describe(const Instruction& instruction);

/// Throws the exception being handled again, as an ir::InputError that names the instruction if it names none yet.
[[noreturn]] void blame(const Instruction& instruction);

template <typename Work>
decltype(auto) within(const Instruction& instruction, Work&& work) {
  try {
    return work();
  } catch (const Refusal&) {
    blame(instruction);
  } catch (const std::logic_error&) {
    blame(instruction);
  }
}

}  // namespace lanewise::frontend
