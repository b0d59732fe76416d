// A store never writes a gap or an inactive lane of memory that other threads share. Where lanes write the same bytes,
// the last lane wins.
#include "jit/llvm/addresses.h"
#include "jit/llvm/emitters.h"
#include "jit/llvm/orders.h"

namespace lanewise::backend {
namespace {

using passes::Pattern;
using Odds = Batch::Odds;

class Stores {
 public:
  Stores(Batch& batch, const passes::AccessGroup& group)
      : batch_(batch),
        b(batch.b),
        group_(group),
        addresses_(batch, group),
        predicate_(addresses_.predicate()),
        lanes_(batch.chunkLanes) {}

  void emit() {
    if (group_.pattern == Pattern::Scalar) return scalar();
    if (group_.pattern == Pattern::Scattered) return byLoop();
    Code regular = addresses_.shapeHolds();
    for (unsigned lane = 0; lane < batch_.width; lane += group_.run) {
      const passes::Window window = addresses_.window(lane, group_.run);
      const Addresses::Range range = addresses_.range(lane, window);
      windows_.push_back(range.pointer);
      // A raw window may start in an inactive lane, at an offset that wraps before the active ones.
      Code valid =
          addresses_.isRaw() ? b.CreateICmpULE(range.offset, b.getInt32(0U - uint32_t(window.bytes))) : range.inBounds;
      regular = batch_.both(regular, valid);
    }
    slice_ = denseSlice();
    if (!canMask()) regular = batch_.both(regular, batch_.allOf(predicate_));
    branch(regular, Odds::Likely, [&] { canMask() ? masked() : whole(); }, [&] { byLoop(); });
  }

 private:
  void branch(Code condition, Odds odds, llvm::function_ref<void()> ifTrue, llvm::function_ref<void()> ifFalse) {
    batch_.either(condition, odds, [&] { return ifTrue(), Parts(); }, [&] { return ifFalse(), Parts(); });
  }

  void store(Code value, Code pointer) {
    llvm::StoreInst* stored = batch_.store(value, pointer);
    stored->setVolatile(addresses_.isVolatile());
    if (group_.pattern == Pattern::Scalar) withOrder(stored, group_.leader->access(), group_.elementBytes);
  }
  const ir::Inst* valueOf(size_t member) const { return group_.members[member].inst->args[ir::kStored]; }
  /// What the lanes store is one column, or a column for each word.
  unsigned columns() const { return group_.members.size() == 1 ? 1 : group_.bytes / 4; }
  Parts column(unsigned index) {
    const size_t count = group_.members.size() / columns();
    Parts words = batch_.chunks(valueOf(index * count));
    if (count == 1) return words;
    std::vector<Parts> members;
    for (size_t i = 0; i < count; ++i) members.push_back(batch_.chunks(valueOf(index * count + i)));
    for (unsigned chunk = 0; chunk < batch_.chunkCount; ++chunk) {
      Parts narrow;
      for (const Parts& member : members) narrow.push_back(member[chunk]);
      Code interleaved = batch_.shuffle(batch_.concatenate(narrow), nullptr, count * lanes_,
                                        [&](unsigned i) { return i % count * lanes_ + i / count; });
      words[chunk] = b.CreateBitCast(interleaved, batch_.chunkType(ir::Type::I32));
    }
    return words;
  }
  Code pointerOf(unsigned lane) { return batch_.at(windows_[lane / group_.run], addresses_.positionInWindow(lane)); }
  /// Whether the bytes of inactive lanes may be read and written back.
  bool canBlend() const { return group_.leader->access().space == ir::Space::Local && !addresses_.isRaw(); }

  void scalar() {
    const Addresses::Range range = addresses_.range(0, {0, group_.bytes});
    const auto write = [&] {
      if (batch_.shapes.isUniform(valueOf(0)) || batch_.shapes.isUniform(predicate_)) {
        return store(batch_.scalar(valueOf(0), batch_.width - 1), range.pointer);
      }
      Code zeros =
          b.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, batch_.ballot(batch_.chunks(predicate_)), b.getTrue());
      store(LaneReader(batch_, valueOf(0))(b.CreateXor(zeros, 63)), range.pointer);
    };
    branch(batch_.both(range.inBounds, batch_.anyOf(predicate_)), Odds::Even, write, [] {});
  }

  /// The most lanes of a chunk at a time that follow each other in memory without a gap, or 0.
  unsigned denseSlice() const {
    unsigned slice = std::min(lanes_, group_.run);
    for (unsigned lane = 1; lane < batch_.width; ++lane) {
      const bool follows = addresses_.positionInWindow(lane) == addresses_.positionInWindow(lane - 1) + group_.bytes;
      if (!follows) slice = std::min(slice, 1U << std::countr_zero(lane));
    }
    return slice >= passes::kMinRun ? slice : 0;
  }

  bool canMask() const {
    const unsigned smallest = batch_.target.maskedStoreBytes;
    const bool hasInstruction = smallest != 0 && group_.bytes >= smallest && !addresses_.isVolatile();
    return !predicate_->isConst() && slice_ != 0 && columns() == 1 && (canBlend() || hasInstruction);
  }

  void masked() {
    const auto withMasks = [&] {
      const Parts values = column(0);
      const Parts masks = batch_.chunks(predicate_);
      for (unsigned lane = 0; lane < batch_.width; lane += slice_) {
        Code value = batch_.slice(values[lane / lanes_], lane % lanes_, slice_);
        Code active = batch_.slice(masks[lane / lanes_], lane % lanes_, slice_);
        Code pointer = pointerOf(lane);
        if (canBlend() && !batch_.target.hasFastMaskedStores) {
          // Were the load not volatile, LLVM could turn this back into a masked store.
          llvm::LoadInst* old = batch_.load(value->getType(), pointer);
          old->setVolatile(true);
          store(batch_.choose(active, value, old), pointer);
        } else {
          b.CreateMaskedStore(value, pointer, llvm::Align(1), batch_.toPredicate(active));
        }
      }
    };
    if (canBlend() || batch_.target.hasFastMaskedStores) return withMasks();
    branch(batch_.allOf(predicate_), Odds::Even, [&] { whole(); }, withMasks);
  }

  void whole() {
    const unsigned count = columns();
    std::vector<Parts> values;
    for (size_t member = 0; member < count; ++member) values.push_back(column(member));
    for (unsigned chunk = 0; chunk < batch_.chunkCount; ++chunk) {
      std::array<Code, 4> members{};
      for (size_t i = 0; i < members.size(); ++i) {
        llvm::Type* type = values[0][chunk]->getType();
        members[i] = i < count ? b.CreateBitCast(values[i][chunk], type) : llvm::PoisonValue::get(type);
      }
      const target::Target& target = batch_.target;
      const bool interleaves =
          slice_ != 0 && (count <= 2 || target.hasInterleavedAccesses || target.permutedRegisters >= 2);
      interleaves ? interleaved(chunk * lanes_, members) : laneByLane(chunk * lanes_, members);
    }
  }

  void interleaved(unsigned first, const std::array<Code, 4>& members) {
    const unsigned count = columns();
    Code all = batch_.concatenate(llvm::ArrayRef(members).take_front(std::bit_ceil(count)));
    for (unsigned lane = 0; lane < lanes_; lane += slice_) {
      store(batch_.shuffle(all, nullptr, slice_ * count,
                           [&](unsigned i) { return i % count * lanes_ + lane + i / count; }),
            pointerOf(first + lane));
    }
  }

  void laneByLane(unsigned first, const std::array<Code, 4>& members) {
    const unsigned count = columns();
    const std::array<Code, 4> rows = count > 1 ? batch_.transpose(members) : members;
    for (unsigned lane = 0; lane < lanes_; ++lane) {
      store(count > 1 ? batch_.slice(rows[lane % 4], lane / 4 * 4, count) : b.CreateExtractElement(members[0], lane),
            pointerOf(first + lane));
    }
  }

  void byLoop() {
    std::vector<LaneReader> values;
    values.reserve(group_.members.size());
    for (size_t member = 0; member < group_.members.size(); ++member) values.emplace_back(batch_, valueOf(member));
    Code nowhere = batch_.temporary(group_.elementBytes);
    addresses_.forEachLane([&](Code lane, Addresses::ElementAt at) {
      for (size_t i = 0; i < values.size(); ++i) store(values[i](lane), at(group_.members[i].position, nowhere));
    });
  }

  Batch& batch_;
  llvm::IRBuilder<>& b;
  const passes::AccessGroup& group_;
  Addresses addresses_;
  const ir::Inst* predicate_;
  unsigned lanes_;
  unsigned slice_ = 0;  ///< What `denseSlice` gave.
  Parts windows_;       ///< By run.
};

}  // namespace

void emitStores(Batch& batch, const passes::AccessGroup& group) { Stores(batch, group).emit(); }

}  // namespace lanewise::backend
