// The way every pass and stage changes code: it copies a function through a Builder, and overrides what it must.
#pragma once

#include "jit/ir/builder.h"

namespace lanewise::ir {

/// Copies the code of `source` to wherever the builder stands. The builder's function must have been made with the
/// source's Attributes, so that table indices keep their meaning.
class Rewriter {
 public:
  Rewriter(const Function& source, Builder& builder) : b(builder), source_(source), replacements_(source.size()) {}
  virtual ~Rewriter() = default;

  /// Copies the whole source as a scope, so that its returns go on after it.
  void inlineSource() { copy(source_.root()); }
  /// Copies the whole source as the whole of the builder's function.
  void run();

 protected:
  /// Called for each reachable instruction in program order. An override must `map` the values that it replaces.
  virtual void visit(Inst* inst) { copy(inst); }
  void visitAll(std::span<Inst* const> region);
  void copy(Inst* inst);
  /// The steps of copying a construct, but for the builder's `end`.
  void begin(Inst* construct);
  void visitRegions(const Inst* construct);

  /// What a source value, or the target of a jump, has become.
  Value mapped(Value old);
  Values mapped(std::span<const Value> old);
  void map(const Inst* old, Value replacement) { replacements_[old->id] = replacement; }
  void map(std::span<const Value> old, std::span<const Value> replacements);
  const Function& source() const { return source_; }

  Builder& b;

 private:
  const Function& source_;
  Values replacements_;  ///< By the id of a source value.
};

/// Runs a Rewriter whose constructor takes the source, a builder and `extra`, and returns what it built.
template <typename Pass, typename... Extra>
Function rewrite(const Function& source, Extra&&... extra) {
  Function result(static_cast<const Attributes&>(source));
  Builder builder(result);
  Pass(source, builder, std::forward<Extra>(extra)...).run();
  return result;
}

}  // namespace lanewise::ir
