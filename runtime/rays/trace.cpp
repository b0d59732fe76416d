// What happens between OpTraceRayKHR and its return. Candidates come from front to back (jit/abi/rays.h), so the first
// triangle that is accepted is the closest hit, and most rays need one search. Only a hit that an intersection shader
// reports has to be kept aside while the search goes on.
#include <bit>

#include "runtime/rays/wavefront.h"

namespace lanewise::rays {
namespace {

using abi::Verdict;

constexpr uint32_t rayRow(abi::RayRow row) { return uint32_t{abi::kOutgoingRay} + row; }
constexpr uint32_t hitRow(abi::FrameRow hit, abi::HitRow row) { return uint32_t{hit} + row; }
constexpr uint32_t kFacts = hitRow(abi::kOutgoingHit, abi::kHitFacts);

bool isOpaqueTriangle(uint32_t facts) { return (~facts & (abi::kIsTriangle | abi::kIsOpaque)) == 0; }

Verdict verdictOf(const Frames& frames, Place place) { return Verdict{frames.row(abi::kFrameVerdict)[place]}; }
void setVerdict(const Frames& frames, Place place, Verdict verdict) {
  frames.row(abi::kFrameVerdict)[place] = static_cast<uint32_t>(verdict);
}

void copyHit(const Frames& frames, Place place, abi::FrameRow to, abi::FrameRow from, uint32_t attributeRows) {
  frames.copy(place, to, from, abi::kHitAttributes + attributeRows);
  frames.copy(place, hitRow(to, abi::kHitKind), hitRow(from, abi::kHitKind), 1);
}

}  // namespace

void Wavefront::trace(const Frames& frames, abi::Suspension site, const Places& places) {
  for (uint32_t index = 0; index < frames.blocks(); ++index) {
    abi::Row* hit = frames.block(index) + abi::kOutgoingHit;
    hit[abi::kHitFacts].fill(0);
    // A shader may declare more attributes than a triangle has.
    for (uint32_t row = abi::kFoundRows; row < abi::kHitAttributes + program_.attributeRows(); ++row) hit[row].fill(0);
  }
  const Call ofHit{&frames, hit_.arguments(), site};
  findHits(frames, places);
  for (Places open = decideCandidates(ofHit, places, true); !open.empty();
       open = decideCandidates(ofHit, open, false)) {
    checkTime();
    findHits(frames, open);
  }

  Sorter sorter(sortCounts_, places.size());
  for (const Place place : places) {
    const bool hasHit = frames.row(kFacts)[place] != 0;
    if (hasHit && (frames.row(rayRow(abi::kRayFlags))[place] & abi::kSkipClosestHit) != 0) continue;
    const Record& record = hasHit ? hitRecordOf(frames, place) : miss_.find(frames.row(abi::kOutgoingMiss)[place]);
    if (record.shader != kNoShader) sorter.add(record.shader, {place, record.data});
  }
  sorter.forEachKey([&](uint32_t shader, std::span<const Callee> callees) {
    const bool isMiss = program_.shaders()[shader].stage() == ir::Stage::Miss;
    isMiss ? invoke(shader, {&frames, miss_.arguments(), site}, callees) : invokeOnHits(shader, ofHit, callees);
  });
}

/// Each call has one top level, so that a kernel finds its instances by offsets from one address.
void Wavefront::invokeOnHits(uint32_t shader, Call call, std::span<const Callee> callees) {
  const auto structureOf = [&](const Callee& callee) {
    const auto half = [&](uint32_t i) {
      return uint64_t{call.callers->row(rayRow(abi::kRayStructure) + i)[callee.caller]};
    };
    return half(0) | half(1) << 32;
  };
  const auto sharesStructure = [&](const Callee& callee) { return structureOf(callee) == call.arguments.structure; };
  call.arguments.structure = structureOf(callees[0]);
  if (std::ranges::all_of(callees, sharesStructure)) return invoke(shader, call, callees);

  std::vector sorted(callees.begin(), callees.end());
  std::ranges::sort(sorted, {}, [&](const Callee& callee) { return std::pair(structureOf(callee), callee.caller); });
  for (auto first = sorted.begin(); first != sorted.end();) {
    call.arguments.structure = structureOf(*first);
    const auto end = std::find_if_not(first, sorted.end(), sharesStructure);
    invoke(shader, call, {std::exchange(first, end), end});
  }
}

void Wavefront::findHits(const Frames& frames, const Places& places) const {
  const abi::Bindings& bindings = launch_.bindings;
  for (auto place = places.begin(); place != places.end();) {
    const Place first = *place - *place % abi::kRowLanes;
    uint64_t lanes = 0;
    if (places.end() - place >= abi::kRowLanes && place[abi::kRowLanes - 1] == first + abi::kRowLanes - 1) {
      lanes = UINT64_MAX;
      place += abi::kRowLanes;
    }
    for (; place != places.end() && *place - first < abi::kRowLanes; ++place) lanes |= uint64_t{1} << (*place - first);
    if (bindings.findHits(bindings.addresses->load(), frames.blockOf(first) + abi::kOutgoingRay, lanes,
                          program_.addedRayFlags, abi::kTerminateOnFirstHit | abi::kSkipClosestHit) == 0) {
      continue;
    }
    reportFault(launch_, description_, [&] { return description_ + " has an " + abi::kDamagedStructure; });
  }
}

const Record& Wavefront::hitRecordOf(const Frames& frames, Place place) {
  const uint32_t geometry = frames.row(hitRow(abi::kOutgoingHit, abi::kHitGeometry))[place];
  return hit_.find((frames.row(kFacts)[place] >> abi::kRecordShift) + frames.row(abi::kOutgoingRecord)[place] +
                   geometry * frames.row(abi::kOutgoingStride)[place]);
}

/// Gives the rays that need another search. The others are left with their final hit in place of the candidate.
Places Wavefront::decideCandidates(const Call& call, const Places& places, bool areFirst) {
  const Frames& frames = *call.callers;
  const auto finish = [&](Place place) {
    if (frames.row(hitRow(abi::kCommittedHit, abi::kHitFacts))[place] == 0) return void(frames.row(kFacts)[place] = 0);
    copyHit(frames, place, abi::kOutgoingHit, abi::kCommittedHit, program_.attributeRows());
  };

  Places open;
  std::optional<Sorter> sorter;
  for (const Place place : places) {
    const uint32_t facts = frames.row(kFacts)[place];
    if (facts == 0 && !areFirst) finish(place);
    if (facts == 0 || isOpaqueTriangle(facts)) continue;
    if (areFirst) frames.row(hitRow(abi::kCommittedHit, abi::kHitFacts))[place] = 0;

    const Record& record = hitRecordOf(frames, place);
    const Group& group = record.hasGroup ? program_.groups()[record.group] : Group{};
    const bool isBox = (facts & abi::kIsBox) != 0;
    if ((isBox ? group.intersection : group.anyHit) != kNoShader) {
      if (!sorter) sorter.emplace(sortCounts_, places.size());
      setVerdict(frames, place, Verdict::Accept);
      sorter->add(2 * record.group + (isBox ? 1 : 0), {place, record.data});
    } else if (isBox) {
      open.push_back(place);
    }
  }
  if (!sorter) return open;

  sorter->forEachKey([&](uint32_t key, std::span<const Callee> callees) {
    const Group& group = program_.groups()[key / 2];
    const bool isBox = key % 2 != 0;
    invokeOnHits(isBox ? group.intersection : group.anyHit,
                 {&frames, hit_.arguments(), call.site, abi::kOutgoingHit, group.anyHit}, callees);
    for (const Callee& callee : callees) {
      const Verdict verdict = verdictOf(frames, callee.caller);
      if (isBox && verdict == Verdict::Terminate) finish(callee.caller);
      if (isBox ? verdict != Verdict::Terminate : verdict == Verdict::Ignore) open.push_back(callee.caller);
    }
  });
  if (!std::ranges::is_sorted(open)) std::ranges::sort(open);
  return open;
}

/// `frames` are those of an intersection shader, whose callers trace the rays.
void Wavefront::report(const Call& call, const Frames& frames, uint32_t attributeRows, const Places& places) {
  const Frames& rays = *call.callers;
  Places inRange;
  std::vector<Callee> undecided;
  for (const Place place : places) {
    const Place ray = frames.row(abi::kFrameCaller)[place];
    const auto reported = [&](uint32_t row) { return frames.row(abi::kOutgoingHit + row)[place]; };
    const auto distance = std::bit_cast<float>(reported(abi::kHitDistance));
    if (!(distance >= std::bit_cast<float>(rays.row(rayRow(abi::kRayMin))[ray]) &&
          distance <= std::bit_cast<float>(rays.row(rayRow(abi::kRayMax))[ray]))) {
      setVerdict(frames, place, Verdict::Ignore);
      continue;
    }
    inRange.push_back(place);
    rays.copy(ray, abi::kReportedHit, abi::kOutgoingHit, abi::kHitAttributes);
    for (const uint32_t row : {abi::kHitDistance, abi::kHitKind})
      rays.row(abi::kReportedHit + row)[ray] = reported(row);
    for (uint32_t i = 0; i < program_.attributeRows(); ++i) {
      rays.row(hitRow(abi::kReportedHit, abi::kHitAttributes) + i)[ray] =
          i < attributeRows ? reported(abi::kHitAttributes + i) : 0;
    }
    setVerdict(rays, ray, Verdict::Accept);
    if (call.anyHit != kNoShader && (rays.row(kFacts)[ray] & abi::kIsOpaque) == 0)
      undecided.push_back({ray, frames.row(abi::kFrameRecord)[place]});
  }
  if (!undecided.empty()) invoke(call.anyHit, {&rays, call.arguments, call.site, abi::kReportedHit}, undecided);

  for (const Place place : inRange) {
    const Place ray = frames.row(abi::kFrameCaller)[place];
    setVerdict(frames, place, verdictOf(rays, ray));
    if (verdictOf(rays, ray) == Verdict::Ignore) continue;
    copyHit(rays, ray, abi::kCommittedHit, abi::kReportedHit, program_.attributeRows());
    const uint32_t distance = rays.row(hitRow(abi::kReportedHit, abi::kHitDistance))[ray];
    rays.row(rayRow(abi::kRayMax))[ray] = frames.row(uint32_t{abi::kIncomingRay} + abi::kRayMax)[place] = distance;
    if ((rays.row(rayRow(abi::kRayFlags))[ray] & abi::kTerminateOnFirstHit) != 0)
      setVerdict(rays, ray, Verdict::Terminate);
    if (verdictOf(rays, ray) == Verdict::Terminate) frames.row(abi::kFrameSite)[place] = abi::kEndSite;
  }
}

}  // namespace lanewise::rays
