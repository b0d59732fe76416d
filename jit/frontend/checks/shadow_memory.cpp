#include "jit/frontend/checks/shadow_memory.h"

#include <fmt/core.h>

#include "jit/abi/align.h"
#include "jit/frontend/checks/reporter.h"
#include "jit/frontend/interface/built_ins.h"
#include "jit/frontend/memory/shared_memory.h"
#include "jit/frontend/module/size_limits.h"

namespace lanewise::frontend {
namespace {

using ir::Bool;
using ir::Type;
using ir::UInt;

/// A record is the epoch, and below it the index of an invocation or kSeveral. Epochs count from 1.
constexpr uint32_t kRecordBytes = 4;
constexpr unsigned kEpochShift = 11;
constexpr uint32_t kSeveral = (1U << kEpochShift) - 1;
static_assert(2 * kMaxInvocations - 1 <= kSeveral, "kSeveral has a bit that no invocation has");
/// An invocation that gets here stays here, and reports no race.
constexpr uint32_t kLastEpoch = UINT32_MAX >> kEpochShift;

}  // namespace

/// What the granules of one access come to.
struct ShadowMemory::Findings {
  Bool isUnwritten;
  UInt unwrittenAt;
  Bool races;
  UInt raceAt;
  UInt rival;  ///< A record.

  void noteRace(Bool happens, UInt offset, UInt record) {
    races |= happens;
    raceAt = select(happens, offset, raceAt);
    rival = select(happens, record, rival);
  }
};

ShadowMemory::ShadowMemory(Context& context, uint32_t granule, std::vector<Extent> initialized)
    : context_(context),
      b(context.b),
      granule_(granule),
      initialized_(std::move(initialized)),
      start_(abi::roundUp(context.shader.sharedBytes, kSharedAlignment)),
      planeBytes_(start_ / granule * kRecordBytes),
      epoch_(UInt(b, b.i32(1))),
      hasUsedAtomic_(b, Type::Bool),
      hasAcquired_(b, Type::Bool) {
  context.shader.sharedBytes = start_ + planeBytes_ * (context.usage.hasAtomics ? 3 : 2);
}

ir::Memory ShadowMemory::plane(Plane which) const {
  return {UInt(b, b.emit(ir::Op::SharedBase)) + (start_ + which * planeBytes_), b.i32(planeBytes_), {ir::Space::Local}};
}

UInt ShadowMemory::read(Plane which, UInt offset) const {
  if (which == kAtomics && !context_.usage.hasAtomics) return {b, b.i32(0)};
  return {b, b.load(Type::I32, plane(which), offset * (kRecordBytes / granule_))};
}

UInt ShadowMemory::ownRecord() const {
  return (epoch_.get() << kEpochShift) + UInt(b, emitBuiltIn(b, {ir::BuiltIn::LocalInvocationIndex}));
}

UInt ShadowMemory::recordOfSeveral() const { return epoch_.get() << kEpochShift | kSeveral; }

/// Whether a record is of this epoch and of someone else. Where subgroups have barriers of their own, each counts as
/// one invocation.
Bool ShadowMemory::isOfOthers(UInt record) const {
  const uint32_t together = context_.usage.hasSubgroupBarriers ? context_.subgroupSize() : 1;
  // The difference is below `together` for the same invocation, and above kSeveral for another epoch.
  return (record ^ ownRecord()) - together <= kSeveral - together;
}

void ShadowMemory::visit(UInt offset, Use use, std::optional<Plane> marked, Findings& findings) const {
  const std::array records{read(kStores, offset), read(kLoads, offset), read(kAtomics, offset)};
  if (use != Use::Store) {
    const Bool isUnwritten = (records[kStores] | records[kAtomics]) == 0;
    findings.unwrittenAt = select(findings.isUnwritten, findings.unwrittenAt, offset);
    findings.isUnwritten |= isUnwritten;
  }
  for (const Plane other : {kStores, kLoads, kAtomics}) {
    const bool isUsed = other != kAtomics || context_.usage.hasAtomics;
    const bool conflicts = other == kStores || (marked && other != marked);
    if (conflicts && isUsed) findings.noteRace(isOfOthers(records[other]), offset, records[other]);
  }
  if (!marked) return;

  // Of lanes that store to one place the last wins, so the others meet it when they read the record back.
  const UInt place = offset * (kRecordBytes / granule_);
  if (marked == kStores) {
    b.store(plane(kStores), place, ownRecord());
    findings.noteRace(isOfOthers(read(kStores, offset)), offset, read(kStores, offset));
    return;
  }
  b.store(plane(*marked), place, ownRecord());
  const Bool isShared = isOfOthers(records[*marked]) | isOfOthers(read(*marked, offset));
  b.ifThen(any(isShared), [&] { b.store(plane(*marked), place, recordOfSeveral(), isShared); });
}

void ShadowMemory::access(const Object& pointer, std::span<const Extent> extents, Use use, Bool isInBounds) {
  // An atomic load conflicts with plain stores alone, and leaves no trace.
  std::optional<Plane> marked = use == Use::Load ? kLoads : kStores;
  if (pointer.place.isAtomic) marked = use == Use::Load ? std::nullopt : std::optional(kAtomics);

  std::vector<UInt> offsets;
  for (const Extent& extent : extents) {
    for (uint32_t byte = 0; byte < extent.bytes; byte += granule_) {
      offsets.push_back(UInt(b, pointer.scalars[kPointerOffset]) + (extent.offset + byte));
    }
  }
  // Once several have loaded a granule, one more changes nothing. Tiles that all invocations read end here.
  Bool isNews(b, b.boolean(!marked || marked == kStores));
  if (marked && marked != kStores) {
    for (const UInt offset : offsets) isNews |= read(*marked, offset) != recordOfSeveral();
  }
  b.ifThen(any(isNews), [&] {
    const Bool no(b, b.boolean(false));
    Findings findings{no, offsets[0], no, offsets[0], ownRecord()};
    for (const UInt offset : offsets) {
      visit(offset, use, marked, findings);
      context_.spend(1);
    }
    report(findings, nameOf(use, pointer.place), isInBounds);
  });
}

void ShadowMemory::report(const Findings& findings, std::string_view access, Bool isInBounds) const {
  Bool isUnwritten = findings.isUnwritten & isInBounds;
  for (const Extent& variable : initialized_) isUnwritten &= findings.unwrittenAt - variable.offset >= variable.bytes;
  const Bool races = findings.races & isInBounds & !hasAcquired_.get() & (epoch_.get() != kLastEpoch);
  b.ifThen(any(isUnwritten | races), [&] {
    reportIf(context_, isUnwritten & !races,
             fmt::format("uninitialized read: {} uses byte %u of shared memory, which nothing has written", access),
             {findings.unwrittenAt});
    const UInt rival = findings.rival & kSeveral;
    const std::string race = fmt::format("data race: no barrier orders {} at byte %u of shared memory after", access);
    reportIf(context_, races & (rival != kSeveral), race + " an access by local invocation %u",
             {findings.raceAt, rival});
    reportIf(context_, races & (rival == kSeveral), race + " accesses by other invocations", {findings.raceAt});
  });
}

void ShadowMemory::passBarrier(Bool isIncomplete) {
  epoch_.set(select(isIncomplete, kLastEpoch, min(epoch_.get() + 1, kLastEpoch)));
  hasUsedAtomic_.set(false);
  hasAcquired_.set(false);
}

}  // namespace lanewise::frontend
