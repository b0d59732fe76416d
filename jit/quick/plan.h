// What is known of a function before its code is emitted: which accesses go together, and how long each value lives.
#pragma once

#include "jit/passes/accesses.h"

namespace lanewise::quick {

class Plan {
 public:
  explicit Plan(const ir::Function& source);

  /// Whether one scalar holds the value.
  bool isUniform(const ir::Inst* value) const { return isUniform_[value]; }
  /// The words of each lane that are loaded or stored together with this one, all at the group's leader. It is null for
  /// an access that stands alone.
  const passes::AccessGroup* groupOf(const ir::Inst* access) const;
  /// Whether the instruction needs no code: another does its work, or only such instructions use it.
  bool isIdle(const ir::Inst* inst) const;

  /// Instructions are numbered from 1 in program order.
  uint32_t positionOf(const ir::Inst* inst) const { return positions_[inst]; }
  /// The position after which the value is not needed, even by a later iteration of a loop. 0 if it never is.
  uint32_t lastUseOf(const ir::Inst* value) const { return lastUses_[value]; }

  const ir::Function& function;
  const passes::Shapes shapes;
  const passes::Accesses accesses;

 private:
  struct OpenLoop {
    uint32_t start;
    std::vector<const ir::Inst*> kept;  ///< The values that must last until its end.
  };

  void visit(const ir::Inst* inst);
  void use(const ir::Inst* value);

  passes::InstMap<bool> isUniform_;
  passes::InstMap<uint32_t> positions_;  ///< A parameter or a result has that of its construct.
  passes::InstMap<uint32_t> lastUses_;
  std::vector<OpenLoop> loops_;
  uint32_t position_ = 0;
};

}  // namespace lanewise::quick
