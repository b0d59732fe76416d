#include "jit/quick/quick.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <optional>

#include "jit/ir/error.h"
#include "jit/passes/instructions.h"
#include "jit/passes/strips.h"
#include "jit/quick/emitter.h"

namespace lanewise::quick {
namespace {

using ir::Inst;
using ir::Op;
using Way = Emitter::Way;

/// All that the code refers to, and the code itself.
struct Owned {
  ~Owned() {
    if (pages != MAP_FAILED) munmap(pages, bytes);
  }

  void install(std::span<const uint8_t> code) {
    bytes = code.size();
    pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
    std::memcpy(pages, code.data(), bytes);
    if (mprotect(pages, bytes, PROT_READ | PROT_EXEC) != 0) throw std::bad_alloc();
    __builtin___clear_cache(static_cast<char*>(pages), static_cast<char*>(pages) + bytes);
  }

  std::shared_ptr<const ir::Function> function;
  std::deque<Fallback> fallbacks;
  void* pages = MAP_FAILED;
  size_t bytes = 0;
};

/// Walks the function, and holds varying instructions back until their strip is complete. A uniform instruction that
/// comes meanwhile is emitted at once, ahead of the strip, unless it depends on that.
class Walker {
 public:
  Walker(const Plan& plan, Frame& frame, Emitter& emitter, std::deque<Fallback>& fallbacks)
      : plan_(plan),
        frame_(frame),
        emitter_(emitter),
        fallbacks_(fallbacks),
        labels_(plan.function),
        strips_(plan.function) {}

  void construct(const Inst* inst) {
    const ir::Nest& nest = *inst->nest;
    const Labels labels = labels_[inst] = {emitter_.newLabel(), emitter_.newLabel()};
    for (const Inst* parameter : nest.parameters) frame_.define(parameter);
    for (const Inst* result : nest.results) frame_.define(result);
    if (inst->op == Op::If) {
      endStrip();
      const bool hasElse = nest.otherwise.size() > 1 || !endsInExit(nest.otherwise, inst) || !nest.results.empty();
      emitter_.jumpUnless(inst->args[0], hasElse ? labels.start : labels.end);
      region(nest.body, hasElse ? nullptr : inst);
      emitter_.bind(labels.start);
      if (hasElse) region(nest.otherwise, inst);
    } else {
      if (inst->op == Op::Loop) {
        handOver(inst);
        emitter_.bind(labels.start);
      }
      region(nest.body, inst);
    }
    emitter_.bind(labels.end);
  }

 private:
  struct Labels {
    Emitter::Label start = 0;  ///< Of a loop's body, or of the second arm of an `if`.
    Emitter::Label end = 0;
  };
  enum class Touch : uint8_t { None, Reads, Writes };

  /// The end of `next` comes right after the code, so an exit to it needs no jump.
  void region(const ir::Region& code, const Inst* next) {
    for (const Inst* inst : code) {
      releaseSlotsBefore(inst);
      if (inst->kind() == ir::kConstruct) {
        construct(inst);
      } else if (inst->kind() == ir::kTerminator) {
        handOver(inst);
        if (inst->op == Op::Repeat) emitter_.jump(labels_[inst->target].start);
        if (inst->op == Op::Exit && inst->target != next) emitter_.jump(labels_[inst->target].end);
      } else if (!plan_.isIdle(inst)) {
        instruction(inst);
      }
    }
  }

  void instruction(const Inst* inst) {
    const Way way = emitter_.wayOf(inst);
    const bool joins = way == Way::InStrip || way == Way::StartingStrip;
    const auto isHeld = [&](const Inst* arg) { return isHeldBack(arg); };
    const bool needsSlots =
        way == Way::StartingStrip ? isHeld(inst->args[0]) : !joins && std::ranges::any_of(inst->args, isHeld);
    const bool waitsForOffsets = passes::loadsTexels(plan_.accesses, inst) && isHeld(inst->args[ir::kOffset]);
    if (needsSlots || waitsForOffsets || conflicts(inst)) endStrip();
    releaseSlotsBefore(inst);
    if (way == Way::Once) return emitter_.once(inst);
    if (way == Way::Interpreted) return interpret(inst);

    strip_.instructions.push_back(inst);
    strip_.end = plan_.positionOf(inst);
    readsWholeSlots_ |= way == Way::StartingStrip;
    strips_[inst] = stripNumber_;
    if (!isAccess(inst->op)) return;
    Touch& touch = touches_[static_cast<size_t>(inst->access().space)];
    touch = std::max(touch, touchOf(inst));
    if (const passes::AccessGroup* group = plan_.groupOf(inst)) {
      for (const auto& member : group->members) strips_[member.inst] = stripNumber_;
    }
  }

  /// A strip that is held back has yet to read its operands.
  void releaseSlotsBefore(const Inst* inst) {
    if (strip_.instructions.empty()) frame_.releaseBefore(plan_.positionOf(inst));
  }

  bool isHeldBack(const Inst* value) const { return strips_[value] == stripNumber_; }

  static Touch touchOf(const Inst* access) {
    return access->op == Op::Load && !access->access().isVolatile ? Touch::Reads : Touch::Writes;
  }

  /// Whether the instruction has to wait until all lanes have done the strip's accesses.
  bool conflicts(const Inst* inst) const {
    if (!isAccess(inst->op)) return inst->kind() == ir::kEffect;
    if (inst->access().isVolatile) return true;
    const Touch earlier = touches_[static_cast<size_t>(inst->access().space)];
    return earlier != Touch::None && std::max(earlier, touchOf(inst)) == Touch::Writes;
  }

  void interpret(const Inst* inst) {
    if (inst->type != ir::Type::Void) frame_.define(inst);
    if (!fallbackRoom_) fallbackRoom_ = frame_.reserve(Fallback::roomFor(plan_.function.width));
    emitter_.call(fallbacks_.emplace_back(inst, plan_, frame_, *fallbackRoom_));
  }

  void endStrip() {
    if (!strip_.instructions.empty()) emitter_.strip(strip_);
    strip_.instructions.clear();
    strip_.moves.clear();
    touches_ = {};
    readsWholeSlots_ = false;
    ++stripNumber_;
  }

  /// Gives the operands of a jump or a loop to those that receive them, as if all at once.
  void handOver(const Inst* inst) {
    const std::span<const ir::Value> receivers = passes::receiversOf(inst);
    const auto isOverwritten = [&](size_t i) {
      return inst->op == Op::Repeat && inst->args[i]->op == Op::Parameter && inst->args[i]->target == inst->target;
    };
    const auto fitsStrip = [&](size_t i) { return !plan_.isUniform(receivers[i]) && !isLong(receivers[i]->type); };
    std::vector<size_t> moved;
    bool joinsStrip = !strip_.instructions.empty() && !readsWholeSlots_;
    for (size_t i = 0; i < receivers.size(); ++i) {
      if (inst->args[i] == receivers[i]) continue;
      moved.push_back(i);
      joinsStrip &= !isOverwritten(i) && (fitsStrip(i) || !isHeldBack(inst->args[i]));
    }
    if (joinsStrip) {
      strip_.end = plan_.positionOf(inst);
      for (const size_t i : moved) {
        if (fitsStrip(i)) strip_.moves.push_back({inst->args[i], receivers[i]});
      }
      std::erase_if(moved, fitsStrip);
    }
    endStrip();

    std::vector<Location> sources;
    for (const size_t i : moved) {
      sources.push_back(isOverwritten(i) ? frame_.temporaryLike(inst->args[i], plan_.positionOf(inst))
                                         : frame_[inst->args[i]]);
      if (isOverwritten(i)) emitter_.copy(frame_[inst->args[i]], sources.back());
    }
    for (size_t k = 0; k < moved.size(); ++k) emitter_.copy(sources[k], frame_[receivers[moved[k]]]);
  }

  const Plan& plan_;
  Frame& frame_;
  Emitter& emitter_;
  std::deque<Fallback>& fallbacks_;
  std::optional<uint32_t> fallbackRoom_;
  passes::InstMap<Labels> labels_;

  Strip strip_;
  uint32_t stripNumber_ = 1;
  passes::InstMap<uint32_t> strips_;  ///< The number of the strip that computes a value.
  std::array<Touch, 3> touches_{};    ///< By ir::Space.
  bool readsWholeSlots_ = false;
};

}  // namespace

Code compile(std::shared_ptr<const ir::Function> function, const target::Target& target) {
  ir::ensure(function->masked, "the function has no masks");
  const auto owned = std::make_shared<Owned>();
  owned->function = std::move(function);
  const Plan plan(*owned->function);
  Frame frame(plan);
  const std::unique_ptr<Emitter> emitter = Emitter::create(plan, frame, target);
  Walker(plan, frame, *emitter, owned->fallbacks).construct(plan.function.root());
  owned->install(emitter->finish());
  Code code{reinterpret_cast<abi::KernelEntry>(owned->pages), owned->bytes, frame.bytes(), {}, owned};
  std::ranges::transform(owned->fallbacks, std::back_inserter(code.interpreted), &Fallback::instruction);
  return code;
}

}  // namespace lanewise::quick
