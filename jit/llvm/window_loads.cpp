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
using Sources = llvm::SmallVector<unsigned, ir::kMaxWidth>;
using PointerOf = llvm::function_ref<Code(unsigned lane, int64_t position)>;

/// Where each slice reads one place, the loads themselves can broadcast.
bool isFlat(const ChunkReads& reads, unsigned slice) {
  for (unsigned lane = 0; lane < reads.lanes.size(); ++lane) {
    if (reads.lanes[lane].position != reads.lanes[lane / slice * slice].position) return false;
  }
  return slice == reads.lanes.size() || reads.columns.size() == 1;
}

Code broadcast(LoadSite& s, const ChunkReads& reads, unsigned slice, uint32_t column, PointerOf pointerOf) {
  Parts values;
  for (unsigned lane = 0; lane < s.lanes; lane += slice)
    values.push_back(s.load(s.element, pointerOf(lane, reads.lanes[lane].position + column)));
  if (values.size() > 1 && s.elementBytes < 4) {
    // LLVM would insert a narrow element once for each lane.
    Code all = llvm::Constant::getNullValue(s.batch.chunkOf(s.element));
    for (size_t i = 0; i < values.size(); ++i) all = s.b.CreateInsertElement(all, values[i], i);
    return s.batch.shuffle(all, nullptr, s.lanes, [&](unsigned lane) { return lane / slice; });
  }
  for (Code& value : values) value = s.b.CreateVectorSplat(slice, value);
  return s.batch.concatenate(values);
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

Sources sourcesOf(const ChunkReads& reads, const WindowPlan& plan, uint32_t column) {
  Sources sources;
  for (unsigned lane = 0; lane < reads.lanes.size(); ++lane) {
    for (unsigned byte = 0; byte < reads.columnBytes; byte += plan.unit) {
      const int64_t position = reads.lanes[lane].position + column + byte;
      const unsigned piece = plan.pieceOf(lane, position);
      const unsigned slice = lane / plan.slice;
      const int64_t inPiece = position - plan.pieces[slice][piece];
      sources.push_back(((piece * plan.pieces.size() + slice) * plan.sliceBytes + inPiece) / plan.unit);
    }
  }
  return sources;
}

/// Two columns from four registers take four shuffles and not six, if each pair of registers has a register's worth of
/// their elements. It gives nothing otherwise.
Parts pickTwo(Batch& batch, llvm::ArrayRef<Code> registers, std::array<Sources, 2> columns) {
  const unsigned length = lanesOf(registers[0]);
  std::array<Sources, 2> byPair;
  for (Sources& column : columns) {
    for (unsigned& source : column) {
      const unsigned pair = source / (2 * length);
      byPair[pair].push_back(source % (2 * length));
      source = pair * length + byPair[pair].size() - 1;
    }
  }
  if (byPair[0].size() != length || byPair[1].size() != length) return {};
  const Parts collected{batch.opaque(pick(batch, registers.take_front(2), 0, byPair[0])),
                        batch.opaque(pick(batch, registers.take_back(2), 0, byPair[1]))};
  return {pick(batch, collected, 0, columns[0]), pick(batch, collected, 0, columns[1])};
}

Parts shuffled(LoadSite& s, const ChunkReads& reads, const WindowPlan& plan, PointerOf pointerOf) {
  const Parts registers = loadPieces(s, plan, pointerOf);
  const bool takesPairs = registers.size() == 4 && s.batch.target.permutedRegisters >= 2;
  Parts columns;
  while (columns.size() < reads.columns.size()) {
    const auto next = [&](size_t ahead) { return sourcesOf(reads, plan, reads.columns[columns.size() + ahead]); };
    const Parts two = takesPairs && columns.size() + 2 <= reads.columns.size()
                          ? pickTwo(s.batch, registers, {next(0), next(1)})
                          : Parts();
    columns.append(two.empty() ? Parts{pick(s.batch, registers, 0, next(0))} : two);
  }
  for (Code& column : columns) column = s.b.CreateBitCast(column, s.batch.chunkOf(s.element));
  return columns;
}

/// The columns of lanes that read consecutive records of two to four words, in the form that LLVM makes one interleaved
/// load of. It gives nothing for other lanes.
Parts deinterleaved(LoadSite& s, const ChunkReads& reads, PointerOf pointerOf) {
  if (!s.batch.target.hasInterleavedAccesses || s.elementBytes != 4 || reads.run < s.lanes) return {};
  const int64_t first = reads.lanes[0].position;
  const int64_t record = reads.lanes[1].position - first;
  if (record != 8 && record != 12 && record != 16) return {};
  for (unsigned lane = 0; lane < s.lanes; ++lane) {
    if (reads.lanes[lane].position != first + lane * record) return {};
  }
  // The window may end before the last record does.
  const int64_t start = std::min(first, reads.lanes[0].windowBytes - s.lanes * record);
  if (start < 0 || (first - start) % 4 != 0 || first - start + reads.columns.back() >= record) return {};
  Code records = s.loadVector(s.lanes * record / 4, pointerOf(0, start));
  Parts columns;
  for (const uint32_t column : reads.columns) {
    columns.push_back(s.batch.shuffle(records, nullptr, s.lanes,
                                      [&](unsigned i) { return (first - start + column + i * record) / 4; }));
  }
  return columns;
}

/// A vector for each member.
Parts loadChunk(LoadSite& s, const ChunkReads& reads, PointerOf pointerOf) {
  const unsigned run = std::min(s.lanes, reads.run);
  Parts columns;
  if (isFlat(reads, run)) {
    for (const uint32_t column : reads.columns) columns.push_back(broadcast(s, reads, run, column, pointerOf));
  } else if (Parts whole = deinterleaved(s, reads, pointerOf); !whole.empty()) {
    columns = std::move(whole);
  } else if (const std::optional<WindowPlan> plan = planWindow(reads, s.batch.target)) {
    columns = shuffled(s, reads, *plan, pointerOf);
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
      Code copy = s.batch.temporary(bytes);
      pointers.push_back(s.batch.callSupport(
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

/// How far the window starts into a cache line, if that is known and all its lines may be read: in shared memory, at
/// offsets that need no test.
std::optional<int64_t> Windows::startInLine() const {
  const ir::Inst* load = s.group.leader;
  const bool isShared = load->access().space == ir::Space::Local && load->access().bounds == ir::Bounds::Checked;
  if (!isShared || s.group.checked || s.group.run != s.batch.width || load->args[ir::kSize]->imm % kLineBytes != 0)
    return std::nullopt;
  const passes::OffsetTerms terms = passes::termsOf(s.batch.function, load->args[ir::kOffset]);
  if (terms.root && (!s.batch.shapes.isUniform(terms.root) || terms.root->alignment < std::countr_zero(kLineBytes)))
    return std::nullopt;
  return (int64_t{terms.constant} - s.group.leaderPosition + s.addresses.window(0, s.group.run).start) &
         (kLineBytes - 1);
}

Parts Windows::loadFrom(const Parts& pointers) {
  std::vector<uint32_t> columns;
  for (const auto& member : s.group.members) columns.push_back(member.position / 4 * 4);
  columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
  const std::optional<int64_t> inLine = startInLine();
  const int64_t before = inLine.value_or(0);
  std::vector<LanePlace> places;
  for (unsigned first = 0; first < s.batch.width; first += s.group.run) {
    const uint64_t bytes = before + s.addresses.window(first, s.group.run).bytes;
    for (unsigned lane = first; lane < first + s.group.run; ++lane) {
      places.push_back({before + s.addresses.positionInWindow(lane),
                        static_cast<int64_t>(inLine ? llvm::alignTo(bytes, kLineBytes) : bytes)});
    }
  }
  Parts results;
  for (unsigned first = 0; first < s.batch.width; first += s.lanes) {
    const ChunkReads reads{std::span(places).subspan(first, s.lanes), s.group.run, columns, inLine.has_value(),
                           s.elementBytes};
    results.append(loadChunk(s, reads, [&](unsigned lane, int64_t position) {
      return s.batch.at(pointers[(first + lane) / s.group.run], position - before);
    }));
  }
  return results;
}

}  // namespace lanewise::backend
