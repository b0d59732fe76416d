#include "jit/llvm/loads.h"

#include "jit/llvm/emitters.h"
#include "jit/llvm/orders.h"
#include "jit/llvm/support.h"

namespace lanewise::backend {
namespace {

using passes::Pattern;

Parts scalars(LoadSite& s) {
  Parts values;
  for (unsigned lane = 0; lane < s.batch.width; lane += s.batch.shapes[s.group.leader].run) {
    const Addresses::Range range = s.addresses.range(lane, {0, s.group.bytes});
    Code valid = s.addresses.isRaw() ? s.batch.anyOf(s.addresses.predicate()) : range.inBounds;
    Code value = s.load(
        s.element, valid == s.b.getTrue() ? range.pointer : s.b.CreateSelect(valid, range.pointer, s.batch.zeros()));
    values.push_back(withOrder(llvm::cast<llvm::LoadInst>(value), s.group.leader->access(), s.elementBytes));
  }
  return values;
}

/// An integer is mostly widened again, which makes a mask of the shift. A half is wanted as a narrow vector, and LLVM
/// merges a shuffle for that with those before it.
Code partOfWords(Batch& batch, Code words, unsigned position, ir::Type type) {
  if (type != ir::Type::F16) return batch.b.CreateTrunc(batch.b.CreateLShr(words, 8 * position), batch.chunkType(type));
  const unsigned lanes = batch.chunkLanes;
  Code sorted = batch.shuffle(asElements(batch.b, words, 16), nullptr, 2 * lanes,
                              [&](unsigned i) { return i % lanes * 2 + i / lanes; });
  return batch.slice(batch.opaque(sorted), position / 2 * lanes, lanes);
}

}  // namespace

LoadSite::LoadSite(Batch& target, const passes::AccessGroup& loads)
    : batch(target),
      b(target.b),
      group(loads),
      addresses(batch, group),
      inWords(group.members.size() > 1 && group.elementBytes < 4),
      element(batch.scalarType(inWords ? ir::Type::I32 : group.leader->type)),
      elementBytes(inWords ? 4 : group.elementBytes),
      lanes(batch.chunkLanes) {}

Code LoadSite::load(llvm::Type* type, Code pointer) {
  llvm::LoadInst* value = batch.load(type, pointer);
  value->setVolatile(addresses.isVolatile());
  return value;
}

Parts LoadSite::transposed(llvm::function_ref<Code(unsigned)> pointerOf) {
  const unsigned words = group.bytes / elementBytes;
  const auto collect = [&](llvm::Type* type, unsigned count, auto laneOf) {
    Code vector = llvm::PoisonValue::get(llvm::FixedVectorType::get(type, count));
    for (unsigned i = 0; i < count; ++i) vector = b.CreateInsertElement(vector, load(type, pointerOf(laneOf(i))), i);
    return b.CreateBitCast(vector, batch.chunkOf(element));
  };
  if (words == 1) return Parts(group.members.size(), collect(element, lanes, std::identity()));

  std::array<Code, 4> columns{};
  if (words == 2) {
    Code low = collect(b.getDoubleTy(), lanes / 2, [](unsigned i) { return i / 2 * 4 + i % 2; });
    Code high = collect(b.getDoubleTy(), lanes / 2, [](unsigned i) { return i / 2 * 4 + 2 + i % 2; });
    for (unsigned word = 0; word < 2; ++word) {
      columns[word] =
          batch.shuffle(low, high, lanes, [&](unsigned i) { return i % 4 / 2 * lanes + i / 4 * 4 + i % 2 * 2 + word; });
    }
  } else {
    for (unsigned row = 0; row < 4; ++row) {
      Parts quads;
      for (unsigned lane = row; lane < lanes; lane += 4) {
        quads.push_back(batch.shuffle(loadVector(words, pointerOf(lane)), nullptr, 4,
                                      [&](unsigned i) { return i < words ? i : -1; }));
      }
      columns[row] = batch.concatenate(quads);
    }
    columns = batch.transpose(columns);
  }
  Parts results;
  for (const auto& member : group.members) results.push_back(batch.opaque(columns[member.position / 4]));
  return results;
}

void emitSpanTest(Batch& batch, const passes::Span& span) {
  if (batch.spanPointers.contains(&span)) return;
  llvm::IRBuilder<>& b = batch.b;
  Code base = b.CreateIntToPtr(batch.scalar(span.first->args[ir::kBase]), b.getPtrTy());
  Code size = batch.scalar(span.first->args[ir::kSize]);
  Code offset = span.root ? batch.scalar(span.root, span.lane) : b.getInt32(0);
  if (span.start != 0) offset = b.CreateAdd(offset, b.getInt32(static_cast<uint32_t>(span.start)));
  const auto direct = [&] { return Parts{b.CreatePtrAdd(base, b.CreateZExt(offset, b.getInt64Ty()))}; };
  const auto copy = [&] {
    return Parts{batch.callSupport(kCopyWindow, {batch.copyOf(span), base, size, offset, b.getInt32(span.bytes()),
                                                 b.getInt32(span.elementBytes)})};
  };
  Code pointer = batch.either(batch.fits(offset, span.bytes(), size), Batch::Odds::Likely, direct, copy)[0];
  batch.spanPointers[&span] = pointer;
}

void emitLoads(Batch& batch, const passes::AccessGroup& group) {
  LoadSite s(batch, group);
  if (group.pattern == Pattern::Scalar) return batch.define(group.leader, scalars(s));
  Code regular = group.pattern == Pattern::Scattered ? s.b.getFalse() : s.addresses.shapeHolds();
  if (s.addresses.isRaw() && group.pattern != Pattern::Scattered) {
    regular = batch.both(regular, batch.allOf(s.addresses.predicate()));
  }
  const Parts loaded =
      batch.either(regular, Batch::Odds::Even, [&] { return Windows(s).load(); }, [&] { return loadScattered(s); });
  for (size_t member = 0; member < group.members.size(); ++member) {
    const auto [inst, position] = group.members[member];
    Parts chunks;
    for (size_t i = member; i < loaded.size(); i += group.members.size()) {
      chunks.push_back(s.inWords ? partOfWords(batch, loaded[i], position % 4, inst->type)
                                 : s.b.CreateBitCast(loaded[i], batch.chunkType(inst->type)));
    }
    batch.define(inst, chunks);
  }
}

}  // namespace lanewise::backend
