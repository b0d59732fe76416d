#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/Module.h>

#include "jit/llvm/addresses.h"
#include "jit/llvm/emitters.h"
#include "jit/llvm/row_windows.h"
#include "jit/llvm/support.h"

namespace lanewise::backend {
namespace {

using passes::Pattern;
using Odds = Batch::Odds;

/// Its methods give the chunks of the whole group: for each chunk of lanes, one vector for each member.
class Loads {
 public:
  Loads(Batch& batch, const passes::AccessGroup& group)
      : batch_(batch),
        b(batch.b),
        group_(group),
        addresses_(batch, group),
        inWords_(group.members.size() > 1 && group.elementBytes < 4),
        element_(batch.scalarType(inWords_ ? ir::Type::I32 : group.leader->type)),
        elementBytes_(inWords_ ? 4 : group.elementBytes),
        lanes_(batch.chunkLanes) {}

  void emit() {
    if (group_.pattern == Pattern::Scalar) return batch_.define(group_.leader, scalars());
    Code regular = group_.pattern == Pattern::Scattered ? b.getFalse() : addresses_.shapeHolds();
    if (addresses_.isRaw() && group_.pattern != Pattern::Scattered) {
      regular = batch_.both(regular, batch_.allOf(addresses_.predicate()));
    }
    const Parts loaded = batch_.either(regular, Odds::Even, [&] { return windows(); }, [&] { return scattered(); });
    for (size_t member = 0; member < group_.members.size(); ++member) {
      const auto [inst, position] = group_.members[member];
      Parts chunks;
      for (size_t i = member; i < loaded.size(); i += group_.members.size()) {
        Code value = inWords_ ? b.CreateLShr(loaded[i], 8 * (position % 4)) : loaded[i];
        chunks.push_back(b.CreateTruncOrBitCast(value, batch_.chunkType(inst->type)));
      }
      batch_.define(inst, chunks);
    }
  }

  Code uniformWindow() { return windowPointers()[0]; }

 private:
  Code load(llvm::Type* type, Code pointer) {
    llvm::LoadInst* value = batch_.load(type, pointer);
    value->setVolatile(addresses_.isVolatile());
    return value;
  }
  Code loadVector(unsigned count, Code pointer) { return load(llvm::FixedVectorType::get(element_, count), pointer); }

  Code callSupport(const char* name, const Parts& args) {
    llvm::SmallVector<llvm::Type*> types;
    for (Code arg : args) types.push_back(arg->getType());
    llvm::Module& module = *b.GetInsertBlock()->getModule();
    return b.CreateCall(module.getOrInsertFunction(name, llvm::FunctionType::get(b.getPtrTy(), types, false)), args);
  }

  Parts scalars() {
    Parts values;
    for (unsigned lane = 0; lane < batch_.width; lane += batch_.shapes[group_.leader].run) {
      const Addresses::Range range = addresses_.range(lane, {0, group_.bytes});
      Code valid = addresses_.isRaw() ? batch_.anyOf(addresses_.predicate()) : range.inBounds;
      values.push_back(
          load(element_, valid == b.getTrue() ? range.pointer : b.CreateSelect(valid, range.pointer, batch_.zeros())));
    }
    return values;
  }

  /// A pointer to each run's window. One that is out of bounds is replaced by a copy, so the loads stand only once.
  Parts windowPointers() {
    std::vector<Addresses::Range> ranges;
    Parts direct;
    Code inBounds = b.getTrue();
    for (unsigned lane = 0; lane < batch_.width; lane += group_.run) {
      ranges.push_back(addresses_.range(lane, addresses_.window(lane, group_.run)));
      direct.push_back(ranges.back().pointer);
      inBounds = batch_.both(inBounds, ranges.back().inBounds);
    }
    const auto copies = [&] {
      Parts pointers;
      for (unsigned lane = 0; lane < batch_.width; lane += group_.run) {
        const uint64_t bytes = addresses_.window(lane, group_.run).bytes;
        Code copy = group_.sharesOnlyItsTest() ? batch_.lasting(bytes) : batch_.temporary(bytes);
        pointers.push_back(callSupport(
            kCopyWindow, {copy, addresses_.base(lane), addresses_.size(lane), ranges[lane / group_.run].offset,
                          b.getInt32(bytes), b.getInt32(group_.elementBytes)}));
      }
      return pointers;
    };
    return batch_.either(inBounds, Odds::Likely, [&] { return direct; }, copies);
  }

  Parts windows() {
    const Parts pointers = windowPointers();
    Parts results;
    for (unsigned first = 0; first < batch_.width; first += lanes_) {
      const auto pointerOf = [&](unsigned lane, int64_t distance) {
        return batch_.at(pointers[lane / group_.run], addresses_.positionInWindow(lane) + distance);
      };
      if (const unsigned piece = compactPiece(first); piece != 0) {
        results.append(shuffled(first, piece, pointerOf));
      } else {
        results.append(transposed([&](unsigned i) { return pointerOf(first + i, 0); }));
      }
    }
    return results;
  }

  uint64_t elementsIn(unsigned first, unsigned count) const {
    return addresses_.window(first, count).bytes / elementBytes_;
  }

  /// The most lanes of a chunk at a time that lie close enough together to be loaded as vectors, or 0.
  unsigned compactPiece(unsigned first) const {
    for (unsigned lane = first; lane < first + lanes_; ++lane) {
      if (addresses_.positionInWindow(lane) % elementBytes_ != 0) return 0;
    }
    // Only AVX-512 permutes across whole registers cheaply.
    const unsigned vectors = batch_.isa == abi::Isa::Avx512 ? 4 : 2;
    for (unsigned piece = std::min(lanes_, group_.run); piece >= passes::kMinRun; piece /= 2) {
      bool compact = true;
      for (unsigned lane = first; lane < first + lanes_; lane += piece) {
        compact &=
            elementsIn(lane, piece) <= uint64_t{vectors} * piece && elementsIn(lane, piece) == elementsIn(first, piece);
      }
      if (compact) return piece;
    }
    return 0;
  }

  /// Loads what each piece of a chunk covers, and shuffles every member out of that.
  Parts shuffled(unsigned first, unsigned piece, llvm::function_ref<Code(unsigned, int64_t)> pointerOf) {
    const unsigned elements = elementsIn(first, piece);
    Parts results;
    if (elements * elementBytes_ == group_.bytes && (piece == lanes_ || elements == 1)) {
      for (const auto& member : group_.members) {
        Parts pieces;
        for (unsigned lane = first; lane < first + lanes_; lane += piece) {
          pieces.push_back(b.CreateVectorSplat(
              piece, load(element_, pointerOf(lane, member.position / elementBytes_ * elementBytes_))));
        }
        results.push_back(batch_.concatenate(pieces));
      }
      return results;
    }

    // A count that is no power of two is covered by two vectors that overlap, so nothing beyond it is read.
    const unsigned count = std::bit_floor(elements);
    const unsigned stride = std::bit_ceil(elements);
    Parts vectors;
    for (unsigned lane = first; lane < first + lanes_; lane += piece) {
      const int64_t start = addresses_.window(lane, piece).start;
      vectors.push_back(loadVector(count, pointerOf(lane, start)));
      if (count != elements)
        vectors.push_back(loadVector(count, pointerOf(lane, start + (elements - count) * elementBytes_)));
    }
    Code all = batch_.concatenate(vectors);
    for (const auto& member : group_.members) {
      results.push_back(batch_.shuffle(all, nullptr, lanes_, [&](unsigned i) {
        const unsigned pieceStart = first + i / piece * piece;
        const int64_t bytes = addresses_.positionInWindow(first + i) - addresses_.positionInWindow(pieceStart) -
                              addresses_.window(pieceStart, piece).start + member.position;
        const unsigned index = bytes / elementBytes_;
        return i / piece * stride + (index < count ? index : index + stride - elements);
      }));
    }
    return results;
  }

  /// One load for each lane of a chunk, of all the group's bytes; then the members are sorted into vectors.
  Parts transposed(llvm::function_ref<Code(unsigned)> pointerOf) {
    const unsigned words = group_.bytes / elementBytes_;
    const auto collect = [&](llvm::Type* type, unsigned count, auto laneOf) {
      Code vector = llvm::PoisonValue::get(llvm::FixedVectorType::get(type, count));
      for (unsigned i = 0; i < count; ++i) vector = b.CreateInsertElement(vector, load(type, pointerOf(laneOf(i))), i);
      return b.CreateBitCast(vector, batch_.chunkOf(element_));
    };
    if (words == 1) return Parts(group_.members.size(), collect(element_, lanes_, std::identity()));

    std::array<Code, 4> columns{};
    if (words == 2) {
      Code low = collect(b.getDoubleTy(), lanes_ / 2, [](unsigned i) { return i / 2 * 4 + i % 2; });
      Code high = collect(b.getDoubleTy(), lanes_ / 2, [](unsigned i) { return i / 2 * 4 + 2 + i % 2; });
      for (unsigned word = 0; word < 2; ++word) {
        columns[word] = batch_.shuffle(low, high, lanes_,
                                       [&](unsigned i) { return i % 4 / 2 * lanes_ + i / 4 * 4 + i % 2 * 2 + word; });
      }
    } else {
      for (unsigned row = 0; row < 4; ++row) {
        Parts quads;
        for (unsigned lane = row; lane < lanes_; lane += 4) {
          quads.push_back(batch_.shuffle(loadVector(words, pointerOf(lane)), nullptr, 4,
                                         [&](unsigned i) { return i < words ? i : -1; }));
        }
        columns[row] = batch_.concatenate(quads);
      }
      columns = transpose(batch_, columns);
    }
    Parts results;
    for (const auto& member : group_.members) results.push_back(batch_.opaque(columns[member.position / 4]));
    return results;
  }

  /// Whether the loads are of single words, proved to lie in a table of which two registers hold all.
  bool readsSmallTable() const {
    const ir::Inst* size = group_.leader->args[ir::kSize];
    return group_.leader->access().bounds == ir::Bounds::Checked && !group_.checked && !addresses_.isVolatile() &&
           (size->imm == 32 || size->imm == 64) && group_.bytes == 4 &&
           group_.leader->args[ir::kOffset]->alignment >= 2;
  }

  Parts permuted() {
    constexpr unsigned kWords = 8;
    const unsigned halves = group_.leader->args[ir::kSize]->imm / (4 * kWords);
    Parts results;
    if (lanes_ == 2 * kWords) {
      Code table = load(llvm::FixedVectorType::get(b.getInt32Ty(), halves * kWords), addresses_.base());
      table = batch_.shuffle(table, nullptr, lanes_, [&](unsigned i) { return i % (halves * kWords); });
      for (Code offsets : addresses_.offsets()) {
        Code words = b.CreateIntrinsic(llvm::Intrinsic::x86_avx512_permvar_si_512, {table, b.CreateLShr(offsets, 2)});
        results.append(group_.members.size(), b.CreateBitCast(words, batch_.chunkOf(element_)));
      }
      return results;
    }
    for (Code offsets : addresses_.offsets()) {
      for (unsigned first = 0; first < lanes_; first += kWords) {
        Code index = b.CreateLShr(batch_.slice(offsets, first, kWords), 2);
        Parts picked;
        for (unsigned half = 0; half < halves; ++half) {
          Code table = load(index->getType(), batch_.at(addresses_.base(), int64_t{half} * 4 * kWords));
          picked.push_back(b.CreateIntrinsic(llvm::Intrinsic::x86_avx2_permd, {table, index}));
        }
        results.push_back(halves == 1 ? picked[0]
                                      : b.CreateSelect(b.CreateIsNeg(b.CreateShl(index, 28)), picked[1], picked[0]));
      }
    }
    Parts chunks;
    for (size_t i = 0; i < results.size(); i += lanes_ / kWords) {
      Code words = batch_.concatenate(llvm::ArrayRef(results).slice(i, lanes_ / kWords));
      chunks.append(group_.members.size(), b.CreateBitCast(words, batch_.chunkOf(element_)));
    }
    return chunks;
  }

  Parts scattered() {
    if (!RowWindows::suit(batch_, group_)) return unrelated();
    const RowWindows rows(batch_, group_, addresses_);
    return batch_.either(rows.hold(), Odds::Even, [&] { return rows.load(); }, [&] { return unrelated(); });
  }

  Parts unrelated() {
    const auto isUniform = [&](const ir::Inst* operand) { return batch_.shapes.isUniform(operand); };
    const bool oneBuffer = std::ranges::all_of(group_.leader->args.first(ir::kOffset), isUniform);
    const bool canGather = batch_.isa != abi::Isa::Baseline && elementBytes_ == 4;
    if (oneBuffer && canGather && readsSmallTable()) return permuted();
    if (oneBuffer && canGather && (group_.members.size() == 1 || addresses_.isRaw())) return gathered();
    return oneBuffer && !addresses_.isRaw() ? byOffsets() : byLoop();
  }

  /// For each chunk, the mask of the offsets from which `bytes` are in bounds.
  Parts inBounds(const Parts& offsets, uint32_t bytes) {
    Code end =
        batch_.splat(b.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, addresses_.size(), b.getInt32(bytes - 1)));
    Parts masks;
    for (Code offset : offsets) masks.push_back(batch_.toMask(b.CreateICmpULT(offset, end)));
    return masks;
  }

  Code gather(Code base, Code offsets, Code mask) {
    llvm::Type* words = batch_.chunkType(ir::Type::I32);
    const bool hasMaskRegisters = batch_.isa == abi::Isa::Avx512;
    const llvm::Intrinsic::ID id = !hasMaskRegisters ? llvm::Intrinsic::x86_avx2_gather_d_d_256
                                   : lanes_ == 16    ? llvm::Intrinsic::x86_avx512_mask_gather_dpi_512
                                                     : llvm::Intrinsic::x86_avx512_mask_gather3siv8_si;
    Code loaded = b.CreateIntrinsic(
        id, {llvm::Constant::getNullValue(words), base, offsets, mask, b.getIntN(hasMaskRegisters ? 32 : 8, 1)});
    return b.CreateBitCast(loaded, batch_.chunkOf(element_));
  }

  Parts gathered() {
    // A gather's offsets are signed. Unless they are known to be small, the base is moved up by 2 GiB and they down.
    const uint32_t bias = group_.checked || addresses_.isRaw() ? 1U << 31 : 0;
    Code base = batch_.at(addresses_.base(), bias);
    const Parts active = batch_.chunks(addresses_.predicate());
    const Parts starts = addresses_.offsets();
    const Parts valid = group_.checked ? inBounds(starts, group_.bytes) : active;
    Parts results;
    for (unsigned i = 0; i < batch_.chunkCount; ++i) {
      for (const auto& member : group_.members) {
        Code offsets = b.CreateAdd(starts[i], batch_.splat(b.getInt32(bias + member.position)));
        results.push_back(gather(base, offsets, b.CreateAnd(active[i], valid[i])));
      }
    }
    return results;
  }

  /// Plain loads, whose offsets pass through memory: that is cheaper than extracting them.
  Parts byOffsets() {
    Parts offsets = addresses_.offsets();
    Code base = addresses_.base();
    if (group_.checked && !addresses_.predicate()->isConst()) {
      const Parts active = batch_.chunks(addresses_.predicate());
      for (unsigned i = 0; i < batch_.chunkCount; ++i) {
        offsets[i] = b.CreateAnd(offsets[i], b.CreateSExt(active[i], offsets[i]->getType()));
      }
    }
    Code table = batch_.spill(offsets);
    if (group_.checked) {
      Code largest = offsets[0];
      for (Code offset : llvm::drop_begin(offsets))
        largest = b.CreateBinaryIntrinsic(llvm::Intrinsic::umax, largest, offset);
      const auto copy = [&] {
        return Parts{callSupport(
            kCopyLanes, {batch_.temporary(batch_.width * group_.bytes), base, addresses_.size(), table,
                         b.getInt32(batch_.width), b.getInt32(group_.bytes), b.getInt32(group_.elementBytes)})};
      };
      base = batch_.either(
          batch_.all(inBounds({largest}, group_.bytes)), Odds::Likely, [&] { return Parts{base}; }, copy)[0];
    }
    Parts results;
    for (unsigned first = 0; first < batch_.width; first += lanes_) {
      results.append(transposed([&](unsigned i) {
        Code offset = batch_.load(b.getInt32Ty(), batch_.at(table, 4 * (first + i)));
        Code pointer = b.CreatePtrAdd(base, b.CreateZExt(offset, b.getInt64Ty()));
        prefetchAhead(first + i, pointer);
        return pointer;
      }));
    }
    return results;
  }

  /// The CPU's own prefetcher cannot follow the dozens of rows that a tile reads at once.
  void prefetchAhead(unsigned lane, Code pointer) {
    constexpr int64_t kDistance = 128;
    const bool startsOrEndsRow = lane % 16 == 0 || lane % 16 == 12;
    if (group_.leader->access().locality != ir::Locality::Sweep || !startsOrEndsRow) return;
    b.CreateIntrinsic(llvm::Intrinsic::prefetch, {b.getPtrTy()},
                      {batch_.at(pointer, kDistance), /*write*/ b.getInt32(0), /*nearest cache*/ b.getInt32(3),
                       /*data*/ b.getInt32(1)});
  }

  /// The general case, for lanes that each have a pointer of their own.
  Parts byLoop() {
    const Addresses::OfLane address(addresses_);
    Parts arrays(group_.members.size());
    for (Code& array : arrays)
      array = batch_.spill(Parts(batch_.chunkCount, llvm::Constant::getNullValue(batch_.chunkOf(element_))));
    batch_.forEachLane(addresses_.predicate(), [&](Code lane) {
      for (size_t i = 0; i < arrays.size(); ++i) {
        batch_.store(load(element_, address(lane, group_.members[i].position, batch_.zeros())),
                     b.CreateGEP(element_, arrays[i], lane));
      }
    });
    Parts results(arrays.size() * batch_.chunkCount);
    for (size_t member = 0; member < arrays.size(); ++member) {
      const Parts chunks = batch_.reload(element_, arrays[member]);
      for (size_t i = 0; i < chunks.size(); ++i) results[i * arrays.size() + member] = chunks[i];
    }
    return results;
  }

  Batch& batch_;
  llvm::IRBuilder<>& b;
  const passes::AccessGroup& group_;
  Addresses addresses_;
  bool inWords_;  ///< Narrow members are loaded as the words that hold them.
  llvm::Type* element_;
  uint32_t elementBytes_;
  unsigned lanes_;
};

}  // namespace

void emitLoads(Batch& batch, const passes::AccessGroup& group) { Loads(batch, group).emit(); }

Code emitUniformWindow(Batch& batch, const passes::AccessGroup& group) { return Loads(batch, group).uniformWindow(); }

}  // namespace lanewise::backend
