#include "jit/compiler/facts.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "jit/ir/rewriter.h"

namespace lanewise::compiler {
namespace {

using namespace ir;

/// In low bits that are zero. Fewer than the first are likely to be chance, and more than the last two to end soon.
constexpr int kLeastAlignment = 2;
constexpr int kRoundAlignment = 5;
constexpr int kMostWaryAlignment = 8;
constexpr int kMostAlignment = 10;

class Assume : public Rewriter {
 public:
  Assume(const Function& source, Builder& builder, std::span<const uint8_t> wordOf, const Facts& facts)
      : Rewriter(source, builder), wordOf_(wordOf), facts_(facts) {}

 private:
  void visit(Inst* inst) override {
    const Fact fact = wordOf_[inst->id] < facts_.size() ? facts_[wordOf_[inst->id]] : Fact();
    if (fact.mask == UINT32_MAX) return map(inst, b.i32(fact.bits));
    copy(inst);
    if (fact.mask != 0) map(inst, b.emit(Op::And, {mapped(inst), b.i32(~fact.mask)}));
  }

  std::span<const uint8_t> wordOf_;
  const Facts& facts_;
};

/// By id. To know a value that only becomes a float, or is only stored, gains nothing.
std::vector<bool> findIntegerUses(const Function& function) {
  std::vector<bool> isUsed(function.size());
  forEachInst(function.root(), [&](const Inst* inst) {
    if (isArithmetic(inst->op) && isFloat(inst->type)) return;
    for (size_t i = 0; i < inst->args.size(); ++i) {
      if (inst->op != Op::Store || i != kStored) isUsed[inst->args[i]->id] = true;
    }
  });
  return isUsed;
}

}  // namespace

bool holdFor(const Facts& facts, std::span<const uint32_t> values) {
  uint32_t wrong = 0;
  for (size_t i = 0; i < facts.size(); ++i) wrong |= (values[i] & facts[i].mask) ^ facts[i].bits;
  return wrong == 0;
}

unsigned strengthOf(const Facts& facts) {
  unsigned bits = 0;
  for (const Fact& fact : facts) bits += std::popcount(fact.mask);
  return bits;
}

void Profile::note(std::span<const uint32_t> values) {
  for (size_t i = 0; i < values.size(); ++i) {
    const uint64_t bits = uint64_t{~values[i]} << 32 | values[i];
    if ((bits & ~seen_[i].load(std::memory_order_relaxed)) != 0) seen_[i].fetch_or(bits, std::memory_order_relaxed);
  }
}

Facts Profile::facts(size_t words, Trust trust) const {
  Facts facts(words);
  for (size_t i = 0; i < words; ++i) {
    const uint64_t seen = seen_[i].load(std::memory_order_relaxed);
    const auto ones = static_cast<uint32_t>(seen);
    const int alignment = std::countr_zero(ones);
    const bool isRound = ones != 0 && alignment >= kRoundAlignment;
    if ((ones & seen >> 32) == 0 && (trust == Trust::Full || (trust == Trust::Wary && !isRound))) {
      facts[i] = {UINT32_MAX, ones};
    } else if (alignment >= kLeastAlignment) {
      facts[i].mask = (1U << std::min(alignment, trust == Trust::Full ? kMostAlignment : kMostWaryAlignment)) - 1;
    }
  }
  return facts;
}

GeneralKernel::GeneralKernel(Function function, const stages::ParameterLoads& loads)
    : function_(std::move(function)), wordOf_(function_.size(), kMostWords) {
  const std::vector<bool> isUsed = findIntegerUses(function_);
  for (const auto& [word, load] : loads) {
    const size_t index = std::ranges::find(words_, word) - words_.begin();
    if (!isUsed[load->id] || index == kMostWords) continue;
    if (index == words_.size()) words_.push_back(word);
    wordOf_[load->id] = static_cast<uint8_t>(index);
  }
}

std::string GeneralKernel::identity() const {
  return std::string(reinterpret_cast<const char*>(words_.data()), words().size_bytes()) +
         std::string(wordOf_.begin(), wordOf_.end());
}

Function GeneralKernel::assuming(const Facts& facts) const { return rewrite<Assume>(function_, wordOf_, facts); }

std::string GeneralKernel::describe(const Facts& facts) const {
  std::string text;
  for (size_t i = 0; i < facts.size(); ++i) {
    const auto& [place, set, record, offset] = words_[i];
    const auto [mask, bits] = facts[i];
    if (mask == 0) continue;
    const std::string memory = place == stages::ParameterWord::PushConstants
                                   ? "the push constants"
                                   : fmt::format("the buffer at {} in set {}", record, set);
    text += mask == UINT32_MAX ? fmt::format("  the word at {} of {} is {}\n", offset, memory, bits)
                               : fmt::format("  the word at {} of {} is a multiple of {}\n", offset, memory, mask + 1);
  }
  return text.empty() ? "  nothing\n" : text;
}

}  // namespace lanewise::compiler
