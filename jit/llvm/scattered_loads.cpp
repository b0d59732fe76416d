// Loads with an offset for each lane. `unrelated` picks the cheapest way that the group and the CPU allow.

#include "jit/llvm/loads.h"
#include "jit/llvm/row_windows.h"
#include "jit/llvm/support.h"
#include "target/llvm.h"

namespace lanewise::backend {
namespace {

using Odds = Batch::Odds;

/// Whether the loads are of single words, proved to lie in a table of 8 or 16.
bool readsSmallTable(const LoadSite& s) {
  const ir::Inst* size = s.group.leader->args[ir::kSize];
  return s.group.leader->access().bounds == ir::Bounds::Checked && !s.group.checked && !s.addresses.isVolatile() &&
         (size->imm == 32 || size->imm == 64) && s.group.bytes == 4 && s.group.leaderPosition == 0 &&
         s.group.leader->args[ir::kOffset]->alignment >= 2;
}

/// Such a table is loaded whole, and permuted.
Parts permuted(LoadSite& s) {
  constexpr unsigned kWords = 8;
  const unsigned halves = s.group.leader->args[ir::kSize]->imm / (4 * kWords);
  Parts results;
  if (s.lanes != kWords) {
    const unsigned length = std::min(s.lanes, halves * kWords);
    Parts table;
    for (int64_t first = 0; first < int64_t{halves} * kWords; first += length) {
      Code part =
          s.load(llvm::FixedVectorType::get(s.b.getInt32Ty(), length), s.batch.at(s.addresses.base(), 4 * first));
      table.push_back(s.batch.shuffle(part, nullptr, s.lanes, [&](unsigned i) { return i % length; }));
    }
    for (Code offsets : s.addresses.offsets()) {
      Code words = target::permute(s.b, table, s.b.CreateLShr(offsets, 2));
      results.append(s.group.members.size(), s.b.CreateBitCast(words, s.batch.chunkOf(s.element)));
    }
    return results;
  }
  for (Code offsets : s.addresses.offsets()) {
    Code index = s.b.CreateLShr(offsets, 2);
    Parts picked;
    for (unsigned half = 0; half < halves; ++half) {
      Code table = s.load(index->getType(), s.batch.at(s.addresses.base(), int64_t{half} * 4 * kWords));
      picked.push_back(target::permute(s.b, table, index));
    }
    // The index's fourth bit chooses the half, and a blend looks at the sign.
    Code words =
        halves == 1 ? picked[0] : s.b.CreateSelect(s.b.CreateIsNeg(s.b.CreateShl(index, 28)), picked[1], picked[0]);
    results.append(s.group.members.size(), s.b.CreateBitCast(words, s.batch.chunkOf(s.element)));
  }
  return results;
}

/// For each chunk, the mask of the offsets from which `bytes` are in bounds.
Parts inBounds(LoadSite& s, const Parts& offsets, uint32_t bytes) {
  Code end =
      s.batch.splat(s.b.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, s.addresses.size(), s.b.getInt32(bytes - 1)));
  Parts masks;
  for (Code offset : offsets) masks.push_back(s.batch.toMask(s.b.CreateICmpULT(offset, end)));
  return masks;
}

Parts gathered(LoadSite& s) {
  // A gather's offsets are signed. Unless they are known to be small, the base is moved up by 2 GiB and they down.
  const uint32_t bias = s.group.checked || s.addresses.isRaw() ? 1U << 31 : 0;
  Code base = s.batch.at(s.addresses.base(), bias);
  const Parts active = s.batch.chunks(s.addresses.predicate());
  const Parts starts = s.addresses.offsets();
  const Parts valid = s.group.checked ? inBounds(s, starts, s.group.bytes) : active;
  Parts results;
  for (unsigned i = 0; i < s.batch.chunkCount; ++i) {
    for (const auto& member : s.group.members) {
      Code offsets = s.b.CreateAdd(starts[i], s.batch.splat(s.b.getInt32(bias + member.position)));
      Code words = target::gather(s.batch.target, s.b, base, offsets, s.b.CreateAnd(active[i], valid[i]));
      results.push_back(s.b.CreateBitCast(words, s.batch.chunkOf(s.element)));
    }
  }
  return results;
}

/// The CPU's own prefetcher cannot follow the dozens of rows that a tile reads at once.
void prefetchAhead(LoadSite& s, unsigned lane, Code pointer) {
  constexpr int64_t kDistance = 128;
  const bool startsOrEndsRow = lane % 16 == 0 || lane % 16 == 12;
  if (s.group.leader->access().locality == ir::Locality::Sweep && startsOrEndsRow)
    s.batch.prefetch(s.batch.at(pointer, kDistance));
}

/// Plain loads, whose offsets pass through memory: that is cheaper than extracting them.
Parts byOffsets(LoadSite& s) {
  Parts offsets = s.addresses.offsets();
  Code base = s.addresses.base();
  if (s.group.checked && !s.addresses.predicate()->isConst()) {
    const Parts active = s.batch.chunks(s.addresses.predicate());
    for (unsigned i = 0; i < s.batch.chunkCount; ++i) {
      offsets[i] = s.b.CreateAnd(offsets[i], s.b.CreateSExt(active[i], offsets[i]->getType()));
    }
  }
  Code table =
      s.group.checked || s.group.leaderPosition != 0 ? nullptr : s.batch.slotAddress(s.group.leader->args[ir::kOffset]);
  if (!table) table = s.batch.spill(offsets);
  if (s.group.checked) {
    Code largest = s.batch.largest(offsets);
    const auto copy = [&] {
      return Parts{s.batch.callSupport(
          kCopyLanes, {s.batch.temporary(s.batch.width * s.group.bytes), base, s.addresses.size(), table,
                       s.b.getInt32(s.batch.width), s.b.getInt32(s.group.bytes), s.b.getInt32(s.group.elementBytes)})};
    };
    base = s.batch.either(
        s.batch.all(inBounds(s, {largest}, s.group.bytes)), Odds::Likely, [&] { return Parts{base}; }, copy)[0];
  }
  Parts results;
  for (unsigned first = 0; first < s.batch.width; first += s.lanes) {
    results.append(s.transposed([&](unsigned i) {
      Code offset = s.batch.load(s.b.getInt32Ty(), s.batch.at(table, 4 * (first + i)));
      Code pointer = s.b.CreatePtrAdd(base, s.b.CreateZExt(offset, s.b.getInt64Ty()));
      prefetchAhead(s, first + i, pointer);
      return pointer;
    }));
  }
  return results;
}

/// The general case.
Parts byLoop(LoadSite& s) {
  Parts arrays(s.group.members.size());
  for (Code& array : arrays) array = s.batch.spill(s.batch.zeroChunks(s.element));
  s.addresses.forEachLaneChecking([&](Code lane, Addresses::ElementAt at) {
    for (size_t i = 0; i < arrays.size(); ++i) {
      s.batch.store(s.load(s.element, at(s.group.members[i].position, s.batch.zeros())),
                    s.b.CreateGEP(s.element, arrays[i], lane));
    }
  });
  Parts results(arrays.size() * s.batch.chunkCount);
  for (size_t member = 0; member < arrays.size(); ++member) {
    const Parts chunks = s.batch.reload(s.element, arrays[member]);
    for (size_t i = 0; i < chunks.size(); ++i) results[i * arrays.size() + member] = chunks[i];
  }
  return results;
}

/// Plain loads for lanes that each have a buffer of their own, and are in its bounds. Inactive lanes read zeros.
Parts byPointers(LoadSite& s) {
  Parts pointers = s.addresses.pointers();
  const Parts active = s.batch.chunks(s.addresses.predicate());
  Code zeros = s.batch.splat(s.b.CreatePtrToInt(s.batch.zeros(), s.b.getInt64Ty()));
  for (unsigned i = 0; i < s.batch.chunkCount; ++i) {
    pointers[i] = s.batch.choose(active[i], pointers[i], zeros);
  }
  Code table = s.batch.spill(pointers);
  Parts results;
  for (unsigned first = 0; first < s.batch.width; first += s.lanes) {
    results.append(
        s.transposed([&](unsigned i) { return s.batch.load(s.b.getPtrTy(), s.batch.at(table, 8 * (first + i))); }));
  }
  return results;
}

Parts unrelated(LoadSite& s) {
  const bool oneBuffer = s.addresses.isOneBuffer();
  // A gather cannot be volatile, so LLVM could move it out of a loop that waits for another thread.
  const bool canGather = s.batch.target.hasGather && s.elementBytes == 4 && !s.addresses.isVolatile();
  const bool canPermute = s.batch.target.permutedRegisters * s.batch.target.lanes >= 8 && s.elementBytes == 4;
  if (oneBuffer && canPermute && readsSmallTable(s)) return permuted(s);
  if (oneBuffer && canGather && (s.group.members.size() == 1 || s.addresses.isRaw())) return gathered(s);
  if (s.addresses.isRaw()) return byLoop(s);
  if (oneBuffer) return byOffsets(s);
  return s.batch.either(s.addresses.allFit(), Odds::Likely, [&] { return byPointers(s); }, [&] { return byLoop(s); });
}

/// One load for each member, if all active lanes do have the same offset.
Parts probablySame(LoadSite& s) {
  const Parts offsets = s.addresses.offsets();
  const Parts active = s.batch.chunks(s.addresses.predicate());
  Parts candidates, agree;
  for (unsigned i = 0; i < s.batch.chunkCount; ++i) {
    candidates.push_back(s.b.CreateAnd(offsets[i], s.b.CreateSExt(active[i], offsets[i]->getType())));
  }
  Code offset = s.b.CreateIntMaxReduce(s.batch.largest(candidates));
  for (unsigned i = 0; i < s.batch.chunkCount; ++i) {
    Code equal = s.batch.toMask(s.b.CreateICmpEQ(offsets[i], s.batch.splat(offset)));
    agree.push_back(s.b.CreateOr(equal, s.b.CreateNot(active[i])));
  }
  const auto once = [&] {
    Code pointer = s.b.CreatePtrAdd(s.addresses.base(), s.b.CreateZExt(offset, s.b.getInt64Ty()));
    Parts members, results;
    for (const auto& member : s.group.members) {
      Code value = s.load(s.element, s.batch.at(pointer, member.position / s.elementBytes * s.elementBytes));
      members.push_back(s.b.CreateVectorSplat(s.lanes, value));
    }
    for (unsigned i = 0; i < s.batch.chunkCount; ++i) results.append(members);
    return results;
  };
  Code holds = s.batch.both(s.batch.all(agree), s.addresses.fits(offset, s.group.bytes, s.addresses.size()));
  return s.batch.either(holds, Odds::Even, once, [&] { return unrelated(s); });
}

}  // namespace

Parts loadScattered(LoadSite& s) {
  const bool isChecked = s.group.leader->access().bounds == ir::Bounds::Checked;
  if (s.group.leader->access().locality == ir::Locality::Same && isChecked && s.addresses.isOneBuffer())
    return probablySame(s);
  if (!RowWindows::suit(s.batch, s.group)) return unrelated(s);
  const RowWindows rows(s.batch, s.group, s.addresses);
  return s.batch.either(rows.hold(), Odds::Even, [&] { return rows.load(); }, [&] { return unrelated(s); });
}

}  // namespace lanewise::backend
