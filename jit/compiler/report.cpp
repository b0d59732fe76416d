#include "jit/compiler/report.h"

#include <fmt/core.h>

#include <map>

#include "jit/passes/accesses.h"

namespace lanewise::compiler {
namespace {

using namespace ir;
using passes::Pattern;

/// Counts equal remarks, and lists them by source line.
class Remarks {
 public:
  void add(const Inst* inst, const std::string& text) { ++counts_[{inst->line, text}]; }

  std::string str() const {
    std::string text;
    for (const auto& [remark, count] : counts_) {
      text += fmt::format("  {}{}{}\n", remark.first != 0 ? fmt::format("line {}: ", remark.first) : "", remark.second,
                          count > 1 ? fmt::format(" ({} times)", count) : "");
    }
    return text;
  }

 private:
  std::map<std::pair<uint32_t, std::string>, unsigned> counts_;
};

}  // namespace

std::string reportBranches(const Function& function) {
  const passes::Shapes shapes(function);
  Remarks remarks;
  unsigned branches = 0;
  unsigned divergent = 0;
  forEachInst(function.root(), [&](const Inst* inst) {
    if (inst->op == Op::Loop && shapes.losesLanes(inst)) {
      remarks.add(inst, "a loop diverges: it runs until its last lane leaves");
    }
    if (inst->op != Op::If) return;
    ++branches;
    if (!shapes.diverges(inst)) return;
    ++divergent;
    remarks.add(inst, "a branch diverges: each side runs if any lane takes it");
  });
  return fmt::format("{} lanes\nbranches: {} uniform, {} divergent\n{}", function.width, branches - divergent,
                     divergent, remarks.str());
}

std::string reportAccesses(const Function& function) {
  const passes::Shapes shapes(function);
  const passes::Accesses accesses(function, shapes);
  Remarks remarks;
  std::map<Pattern, unsigned> counts;
  for (const passes::AccessGroup& group : accesses.groups()) {
    ++counts[group.pattern];
    const Op op = group.leader->op;
    const char* slow = op == Op::Load ? "a gather" : op == Op::Store ? "a scatter" : "a loop over the lanes";
    const std::string what =
        fmt::format("{} {} of {} bytes", op == Op::Atomic ? "an" : "a", infoOf(op).name, group.bytes);
    if (group.pattern == Pattern::Scattered) remarks.add(group.leader, fmt::format("{} is {}", what, slow));
    if (group.pattern == Pattern::Guessed) {
      remarks.add(group.leader, fmt::format("{} is {} unless a test finds its lanes in order", what, slow));
    }
  }
  return fmt::format("accesses: {} scalar, {} vector, {} tested at run time, {} gathered or scattered\n{}",
                     counts[Pattern::Scalar], counts[Pattern::Window], counts[Pattern::Guessed],
                     counts[Pattern::Scattered], remarks.str());
}

}  // namespace lanewise::compiler
