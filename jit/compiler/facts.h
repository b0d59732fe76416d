// What has held for a kernel's parameter words in the dispatches so far, and the kernel rebuilt to rely on that.
#pragma once

#include <array>
#include <atomic>
#include <span>
#include <string>

#include "jit/stages/parameter_words.h"

namespace lanewise::compiler {

inline constexpr size_t kMostWords = 64;

/// `word & mask` is `bits`. The mask is all ones for a constant, some low bits for a multiple, or 0.
struct Fact {
  uint32_t mask = 0;
  uint32_t bits = 0;
  bool operator==(const Fact&) const = default;
};
/// One for each word.
using Facts = std::vector<Fact>;

bool holdFor(const Facts& facts, std::span<const uint32_t> values);
/// The number of bits that they tell.
unsigned strengthOf(const Facts& facts);

/// Several threads may use it at once. A profile that is read while it changes gives poorer facts, never wrong code.
class Profile {
 public:
  /// How readily a word that has not changed is taken never to.
  enum class Trust : uint8_t {
    None,
    Wary,  ///< Unless it is a round number, as layers' sizes are. A multiple is then nearly as good, and lasts longer.
    Full,
  };

  void note(std::span<const uint32_t> values);
  Facts facts(size_t words, Trust trust) const;

 private:
  /// For each word, the bits that have been 1, and above them those that have been 0.
  std::array<std::atomic<uint64_t>, kMostWords> seen_{};
};

/// A kernel as its stage built it, with the words whose values could make its code better.
class GeneralKernel {
 public:
  GeneralKernel(ir::Function function, const stages::ParameterLoads& loads);

  const ir::Function& function() const { return function_; }
  std::span<const stages::ParameterWord> words() const { return words_; }
  /// Bytes that tell the words, and which instructions read them.
  std::string identity() const;
  /// It gives the same results wherever the facts hold, and is a valid kernel even where they do not.
  ir::Function assuming(const Facts& facts) const;
  std::string describe(const Facts& facts) const;

 private:
  ir::Function function_;
  std::vector<stages::ParameterWord> words_;
  std::vector<uint8_t> wordOf_;  ///< By the id of an instruction. kMostWords for one that reads none.
};

}  // namespace lanewise::compiler
