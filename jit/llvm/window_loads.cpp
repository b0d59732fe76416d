// Loads whose lanes lie at known distances from one address for each run: whole vectors and shuffles, after one test.
#include <bit>

#include "jit/llvm/loads.h"
#include "jit/llvm/support.h"
#include "jit/llvm/window_plan.h"

namespace lanewise::backend {
namespace {

/// A window that is out of bounds is read from a copy, unless a batch's windows are larger than this.
constexpr uint32_t kMostCopiedBytes = 8192;

using Odds = Batch::Odds;
using PointerOf = llvm::function_ref<Code(unsigned lane, int64_t position)>;

/// Where each slice reads one place, the loads themselves can broadcast.
bool isFlat(const ChunkReads& reads, unsigned slice) {
  for (unsigned lane = 0; lane < reads.lanes.size(); ++lane) {
    if (reads.lanes[lane].position != reads.lanes[lane / slice * slice].position) return false;
  }
  return slice == reads.lanes.size() || reads.columns.size() == 1;
}

Code broadcast(LoadSite& s, const ChunkReads& reads, unsigned slice, uint32_t column, PointerOf pointerOf) {
  Parts slices;
  for (unsigned lane = 0; lane < s.lanes; lane += slice) {
    Code value = s.load(s.element, pointerOf(lane, reads.lanes[lane].position + column));
    slices.push_back(s.b.CreateVectorSplat(slice, value));
  }
  return s.batch.concatenate(slices);
}

/// The registers of a plan, as vectors of its units.
Parts loadPieces(LoadSite& s, const WindowPlan& plan, PointerOf pointerOf) {
  llvm::Type* unit = plan.unit == s.elementBytes ? s.element : s.b.getIntNTy(8 * plan.unit);
  auto* type = llvm::FixedVectorType::get(unit, plan.pieceBytes / plan.unit);
  Parts registers;
  for (size_t piece = 0; piece < plan.registers(); ++piece) {
    Parts slices;
    for (const std::vector<int64_t>& starts : plan.pieces) {
      Code loaded = piece < starts.size() ? s.load(type, pointerOf(slices.size() * plan.slice, starts[piece]))
                                          : llvm::PoisonValue::get(type);
      slices.push_back(s.batch.shuffle(loaded, nullptr, plan.sliceBytes / plan.unit,
                                       [&](unsigned i) { return i < type->getNumElements() ? i : -1; }));
    }
    registers.push_back(s.batch.concatenate(slices));
  }
  return registers;
}

/// Element i of the result is element `sources[i]` of the registers, taken as one. It is null if none is in those.
Code pick(Batch& batch, llvm::ArrayRef<Code> registers, unsigned first, llvm::ArrayRef<unsigned> sources) {
  const unsigned length = lanesOf(registers[0]);
  const auto isAmong = [&](size_t count, unsigned source) { return source - first < count * length; };
  if (llvm::none_of(sources, [&](unsigned source) { return isAmong(registers.size(), source); })) return nullptr;
  if (registers.size() <= 2) {
    return batch.shuffle(registers[0], registers.size() == 2 ? registers[1] : nullptr, sources.size(),
                         [&](unsigned i) { return isAmong(registers.size(), sources[i]) ? sources[i] - first : -1; });
  }
  const size_t half = std::bit_ceil(registers.size()) / 2;
  Code low = pick(batch, registers.take_front(half), first, sources);
  Code high = pick(batch, registers.drop_front(half), first + half * length, sources);
  if (!low || !high) return low ? low : high;
  return batch.shuffle(low, high, sources.size(),
                       [&](unsigned i) { return isAmong(half, sources[i]) ? i : sources.size() + i; });
}

Code shuffled(LoadSite& s, const ChunkReads& reads, const WindowPlan& plan, const Parts& registers, uint32_t column) {
  llvm::SmallVector<unsigned, ir::kMaxWidth> sources;
  for (unsigned lane = 0; lane < s.lanes; ++lane) {
    for (unsigned byte = 0; byte < s.elementBytes; byte += plan.unit) {
      const int64_t position = reads.lanes[lane].position + column + byte;
      const unsigned piece = plan.pieceOf(lane, position);
      const unsigned slice = lane / plan.slice;
      sources.push_back(
          ((piece * plan.pieces.size() + slice) * plan.sliceBytes + position - plan.pieces[slice][piece]) / plan.unit);
    }
  }
  return s.b.CreateBitCast(pick(s.batch, registers, 0, sources), s.batch.chunkOf(s.element));
}

/// A vector for each member.
Parts loadChunk(LoadSite& s, const ChunkReads& reads, PointerOf pointerOf) {
  const unsigned run = std::min(s.lanes, reads.run);
  Parts columns;
  if (isFlat(reads, run)) {
    for (const uint32_t column : reads.columns) columns.push_back(broadcast(s, reads, run, column, pointerOf));
  } else if (const std::optional<WindowPlan> plan = planWindow(reads, s.batch.target)) {
    const Parts registers = loadPieces(s, *plan, pointerOf);
    for (const uint32_t column : reads.columns) columns.push_back(shuffled(s, reads, *plan, registers, column));
  } else {
    return s.transposed([&](unsigned lane) { return pointerOf(lane, reads.lanes[lane].position); });
  }
  Parts members;
  for (const auto& member : s.group.members) {
    members.push_back(columns[std::ranges::find(reads.columns, member.position / 4 * 4) - reads.columns.begin()]);
  }
  return members;
}

}  // namespace

Windows::Windows(LoadSite& site) : s(site), inBounds_(s.b.getTrue()) {
  for (unsigned lane = 0; lane < s.batch.width; lane += s.group.run) {
    const Addresses::Range range = s.addresses.range(lane, s.addresses.window(lane, s.group.run));
    offsets_.push_back(range.offset);
    pointers_.push_back(range.pointer);
    inBounds_ = s.batch.both(inBounds_, range.inBounds);
  }
}

Parts Windows::pointersOrCopies() {
  const auto copies = [&] {
    Parts pointers;
    for (unsigned lane = 0; lane < s.batch.width; lane += s.group.run) {
      const uint64_t bytes = s.addresses.window(lane, s.group.run).bytes;
      Code copy = s.group.sharesOnlyItsTest() ? s.batch.lasting(bytes) : s.batch.temporary(bytes);
      pointers.push_back(s.callSupport(
          kCopyWindow, {copy, s.addresses.base(lane), s.addresses.size(lane), offsets_[lane / s.group.run],
                        s.b.getInt32(bytes), s.b.getInt32(s.group.elementBytes)}));
    }
    return pointers;
  };
  return s.batch.either(inBounds_, Odds::Likely, [&] { return pointers_; }, copies);
}

Parts Windows::load() {
  if (s.group.windowBytes <= kMostCopiedBytes) return loadFrom(pointersOrCopies());
  return s.batch.either(inBounds_, Odds::Likely, [&] { return loadFrom(pointers_); }, [&] { return loadScattered(s); });
}

Parts Windows::loadFrom(const Parts& pointers) {
  std::vector<uint32_t> columns;
  for (const auto& member : s.group.members) columns.push_back(member.position / 4 * 4);
  columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
  std::vector<LanePlace> places;
  for (unsigned first = 0; first < s.batch.width; first += s.group.run) {
    const passes::Window window = s.addresses.window(first, s.group.run);
    for (unsigned lane = first; lane < first + s.group.run; ++lane) {
      places.push_back({s.addresses.positionInWindow(lane), static_cast<int64_t>(window.bytes)});
    }
  }
  Parts results;
  for (unsigned first = 0; first < s.batch.width; first += s.lanes) {
    const ChunkReads reads{std::span(places).subspan(first, s.lanes), s.group.run, columns, s.elementBytes};
    results.append(loadChunk(s, reads, [&](unsigned lane, int64_t position) {
      return s.batch.at(pointers[(first + lane) / s.group.run], position);
    }));
  }
  return results;
}

}  // namespace lanewise::backend
