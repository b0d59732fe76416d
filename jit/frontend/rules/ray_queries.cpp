// Ray queries. To proceed is to search for the next hit after the candidate, as jit/abi/rays.h describes.
#include "jit/abi/host_calls.h"
#include "jit/frontend/checks/reporter.h"
#include "jit/frontend/memory/pointers.h"
#include "jit/frontend/rays/hit.h"
#include "jit/frontend/rays/query_words.h"
#include "jit/frontend/rules/rule.h"

namespace lanewise::frontend {
namespace {

using enum spv::Op;
using ir::Bool;
using ir::Op;
using ir::Type;
using ir::UInt;

/// The words of the query that an instruction's first operand points to.
class Query {
 public:
  explicit Query(Site& s) : context_(s.context), b(s.b), pointer_(s.operand(0)), state_(load(context_, pointer_)) {
    require(state_.type->kind == DataType::RayQuery, "its operand does not point to a ray query");
  }

  UInt operator[](uint32_t word) const { return {b, state_.scalars[word]}; }
  void set(uint32_t word, UInt value) { state_.scalars[word] = value.in(b, Type::I32); }
  void setIf(Bool condition, uint32_t word, UInt value) { set(word, select(condition, value, (*this)[word])); }
  void save() const { store(context_, pointer_, state_); }

  Hit hit(QueryWord first) const {
    return {b, [this](uint32_t row) { return (*this)[kQueryRay + row]; },
            [this, first](uint32_t row) { return (*this)[first + row]; }};
  }
  Bool isOpen() const { return (*this)[kQueryIsOpen] != 0; }
  Bool hasCandidate(abi::HitFacts kind) const { return isOpen() & hit(kQueryCandidate).has(kind); }

  void commitIf(Bool condition) {
    for (uint32_t row = 0; row < abi::kFoundRows; ++row)
      setIf(condition, kQueryCommitted + row, (*this)[kQueryCandidate + row]);
  }
  /// All later candidates lie behind the triangle, so that ends the search.
  void acceptTriangleIf(Bool condition) {
    commitIf(condition);
    setIf(condition, kQueryIsOpen, 0);
  }

 private:
  Context& context_;
  ir::Builder& b;
  const Object& pointer_;
  Object state_;
};

void initialize(Site& s) {
  Query query(s);
  const ir::Values ray =
      RayOperands{s.scalar(1), s.scalar(2), s.scalar(3), s.values(4), s.scalar(5), s.values(6), s.scalar(7)}.rows(s.b);
  for (uint32_t word = 0; word < kRayQueryWords; ++word) query.set(word, 0);
  for (uint32_t row = 0; row < abi::kRayRows; ++row) query.set(kQueryRay + row, {s.b, ray[row]});
  query.set(kQueryCommitted + uint32_t{abi::kHitDistance}, {s.b, ray[abi::kRayMax]});
  query.set(kQueryIsOpen, 1);
  query.save();
}

/// The rows that all of a shader's queries pass their rays in.
ir::Memory exchangeOf(Context& context) {
  if (!context.rayRows) {
    context.rayRows = context.shader.function.scratchBytes;
    context.b.scratch((uint32_t{abi::kRayRows} + abi::kFoundRows) * sizeof(abi::Row));
  }
  return {UInt(context.b, context.b.argument(0)) + *context.rayRows, nullptr, {ir::Space::Local, ir::Bounds::Trusted}};
}

void findCandidate(Site& s) {
  ir::Builder& b = s.b;
  Query query(s);
  const ir::Memory rows = exchangeOf(s.context);
  const auto offsetOf = [&](uint32_t row) { return laneIndex(b) * sizeof(uint32_t) + row * sizeof(abi::Row); };
  for (uint32_t word = 0; word <= kQueryCandidate + uint32_t{abi::kHitPrimitive}; ++word)
    b.store(rows, offsetOf(word), query[word]);
  const uint64_t blindFlags =
      s.context.usage.readsCommittedHits ? abi::kNeverBlind : uint64_t{abi::kTerminateOnFirstHit};
  const UInt damaged(b, b.emit(Op::Call, Type::I64,
                               {b.emit(Op::FindHits), b.emit(Op::AddressPages), rows.base, ballot(active(b)), b.i64(0),
                                b.i64(blindFlags)},
                               abi::kSlowCall));
  if (s.context.source.checks) {
    reportIf(s.context, (damaged >> laneIndex(b).resize(Type::I64) & 1) != 0, abi::kDamagedStructure);
  }

  for (uint32_t word = kQueryCandidate; word < kQueryCommitted; ++word)
    query.set(word, {b, b.load(Type::I32, rows, offsetOf(word))});
  query.setIf(query[kQueryCandidate + uint32_t{abi::kHitFacts}] == 0, kQueryIsOpen, 0);
  query.acceptTriangleIf(query.hasCandidate(abi::kIsTriangle) & query.hasCandidate(abi::kIsOpaque));
  query.save();
}

void proceed(Site& s) {
  s.b.ifThen(Query(s).isOpen(), [&] { findCandidate(s); });
  s.give({Query(s).isOpen()});
}

void confirm(Site& s) {
  Query query(s);
  query.acceptTriangleIf(query.hasCandidate(abi::kIsTriangle));
  query.save();
}

void generate(Site& s) {
  Query query(s);
  const ir::Float distance(s.b, s.scalar(1));
  const Bool commits = query.hasCandidate(abi::kIsBox) & (distance >= asFloat(query[abi::kRayMin])) &
                       (distance <= asFloat(query[abi::kRayMax]));
  query.commitIf(commits);
  query.setIf(commits, kQueryCommitted + uint32_t{abi::kHitDistance}, asBits(distance));
  query.setIf(commits, abi::kRayMax, asBits(distance));
  query.setIf(commits & ((query[abi::kRayFlags] & uint32_t{abi::kTerminateOnFirstHit}) != 0), kQueryIsOpen, 0);
  query.save();
}

void terminate(Site& s) {
  Query query(s);
  query.set(kQueryIsOpen, 0);
  query.save();
}

bool asksForCommitted(const Site& s) { return s.has(1) && s.constant(1) != 0; }

/// A committed hit is none, a triangle or generated. A candidate is a triangle or a box.
void getType(Site& s) {
  static_assert(abi::kIsTriangle == 1 && abi::kIsBox == 2);
  const Query query(s);
  const UInt facts = query[(asksForCommitted(s) ? kQueryCommitted : kQueryCandidate) + uint32_t{abi::kHitFacts}];
  s.give({(facts & 3) >> (asksForCommitted(s) ? 0 : 1)});
}

struct Getter {
  spv::Op opcode;
  Hit::Getter get;
  uint32_t scalars;
};
constexpr Getter kGetters[] = {
    {OpRayQueryGetRayTMinKHR, &Hit::rayMin, 1},
    {OpRayQueryGetRayFlagsKHR, &Hit::rayFlags, 1},
    {OpRayQueryGetWorldRayOriginKHR, &Hit::rayOrigin, 3},
    {OpRayQueryGetWorldRayDirectionKHR, &Hit::rayDirection, 3},
    {OpRayQueryGetIntersectionTKHR, &Hit::distance, 1},
    {OpRayQueryGetIntersectionInstanceCustomIndexKHR, &Hit::customIndex, 1},
    {OpRayQueryGetIntersectionInstanceIdKHR, &Hit::instance, 1},
    {OpRayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR, &Hit::recordOffset, 1},
    {OpRayQueryGetIntersectionGeometryIndexKHR, &Hit::geometry, 1},
    {OpRayQueryGetIntersectionPrimitiveIndexKHR, &Hit::primitive, 1},
    {OpRayQueryGetIntersectionBarycentricsKHR, &Hit::barycentric, 2},
    {OpRayQueryGetIntersectionFrontFaceKHR, &Hit::isFrontFacing, 1},
    {OpRayQueryGetIntersectionCandidateAABBOpaqueKHR, &Hit::isOpaque, 1},
    {OpRayQueryGetIntersectionObjectRayOriginKHR, &Hit::objectOrigin, 3},
    {OpRayQueryGetIntersectionObjectRayDirectionKHR, &Hit::objectDirection, 3},
    {OpRayQueryGetIntersectionObjectToWorldKHR, &Hit::objectToWorld, 12},
    {OpRayQueryGetIntersectionWorldToObjectKHR, &Hit::worldToObject, 12},
    {OpRayQueryGetIntersectionTriangleVertexPositionsKHR, &Hit::vertexPosition, 9},
};

}  // namespace

void addRayQueryRules(Rules& rules) {
  rules[OpRayQueryInitializeKHR] = initialize;
  rules[OpRayQueryProceedKHR] = proceed;
  rules[OpRayQueryConfirmIntersectionKHR] = confirm;
  rules[OpRayQueryGenerateIntersectionKHR] = generate;
  rules[OpRayQueryTerminateKHR] = terminate;
  rules[OpRayQueryGetIntersectionTypeKHR] = getType;
  for (const Getter& getter : kGetters) {
    rules[getter.opcode] = [&getter](Site& s) {
      const Query query(s);
      const Hit hit = query.hit(asksForCommitted(s) ? kQueryCommitted : kQueryCandidate);
      ir::Values scalars;
      for (uint32_t i = 0; i < getter.scalars; ++i) scalars.push_back((hit.*getter.get)(i));
      s.give(std::move(scalars));
    };
  }
  rules[OpConvertUToAccelerationStructureKHR] = [](Site& s) {
    const ir::Values& words = s.values(0);
    s.give({words.size() == 2 ? ir::joinWords({s.b, words[0]}, {s.b, words[1]}).value() : s.scalar(0)});
  };
}

}  // namespace lanewise::frontend
