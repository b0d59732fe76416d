// `shuffle`, which reads other lanes: by vector shuffles where the pattern is a constant, and otherwise through memory.
#include <algorithm>

#include "jit/llvm/emitters.h"

namespace lanewise::backend {
namespace {

/// Each chunk of the result starts as a shuffle of one source chunk, and takes lanes from the others in turn.
Parts permute(Batch& batch, const Parts& sources, std::span<const uint64_t> pattern) {
  const unsigned lanes = batch.chunkLanes;
  Parts results;
  for (unsigned first = 0; first < batch.width; first += lanes) {
    const auto source = [&](unsigned i) { return pattern[first + i] % batch.width; };
    const unsigned start = source(0) / lanes;
    const auto fromStart = [&](unsigned i) { return source(i) / lanes == start ? source(i) % lanes : -1; };
    Code result = batch.shuffle(sources[start], nullptr, lanes, fromStart);
    for (unsigned chunk = 0; chunk < batch.chunkCount; ++chunk) {
      const auto comesFromChunk = [&](uint64_t lane) { return lane % batch.width / lanes == chunk; };
      if (chunk == start || std::ranges::none_of(pattern.subspan(first, lanes), comesFromChunk)) continue;
      result = batch.shuffle(result, sources[chunk], lanes,
                             [&](unsigned i) { return comesFromChunk(source(i)) ? lanes + source(i) % lanes : i; });
    }
    results.push_back(result);
  }
  return results;
}

/// Picks lanes by run-time indices, through memory.
Parts lookUp(Batch& batch, const ir::Inst* inst) {
  llvm::IRBuilder<>& b = batch.b;
  const bool isBool = inst->type == ir::Type::Bool;
  Parts sources = batch.chunks(inst->args[0]);
  for (Code& source : sources) source = isBool ? b.CreateSExt(source, batch.chunkType(ir::Type::I32)) : source;
  llvm::Type* element = sources[0]->getType()->getScalarType();
  Code table = batch.spill(sources);
  const auto pick = [&](Code lane) {
    return batch.load(element, b.CreateGEP(element, table, b.CreateAnd(lane, batch.width - 1)));
  };
  if (batch.shapes.isUniform(inst)) {
    Code value = pick(batch.scalar(inst->args[1]));
    return {isBool ? b.CreateIsNotNull(value) : value};
  }

  Code indices = batch.spill(batch.chunks(inst->args[1]));
  Parts results;
  for (unsigned lane = 0; lane < batch.width; ++lane) {
    if (lane % batch.chunkLanes == 0) results.push_back(llvm::PoisonValue::get(batch.chunkOf(element)));
    Code value = pick(batch.load(b.getInt32Ty(), batch.at(indices, 4 * lane)));
    results.back() = b.CreateInsertElement(results.back(), value, lane % batch.chunkLanes);
  }
  for (Code& result : results) result = isBool ? b.CreateTrunc(result, batch.chunkType(ir::Type::Bool)) : result;
  return results;
}

}  // namespace

void emitShuffle(Batch& batch, const ir::Inst* inst) {
  const ir::Inst* value = inst->args[0];
  const ir::Inst* lane = inst->args[1];
  if (batch.shapes.isUniform(value)) return batch.define(inst, {batch.scalar(value)});
  if (lane->isConst()) return batch.define(inst, {batch.scalar(value, lane->imm % batch.width)});
  if (lane->op != ir::Op::Lanes || batch.shapes.isUniform(inst)) return batch.define(inst, lookUp(batch, inst));
  batch.define(inst, permute(batch, batch.chunks(value), batch.function.lanes[lane->imm]));
}

}  // namespace lanewise::backend
