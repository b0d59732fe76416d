// The two ways to run an image instruction. Where the state of its view and sampler is known, its code is inlined.
// Elsewhere the kernel hands the operands to abi::ImageCalls::run, which calls a routine that is compiled, from the
// same code, when that state first turns up. So both give the same bits.
#pragma once

#include "jit/stages/image/instruction.h"

namespace lanewise::stages {

/// All that a routine must know of an instruction. The kernel holds it as constant data.
struct ImageSite {
  ir::ImageOp op;
  uint32_t hash = 0;
  bool operator==(const ImageSite&) const = default;
};

struct ImageState {
  abi::ViewState view;
  abi::SamplerState sampler;
  bool operator==(const ImageState&) const = default;
};

/// `calls` is the address of the abi::ImageCalls.
ir::Values inlineImage(const ImageInstruction& instruction, const ImageState& state, ir::Value calls);

/// The bytes of scratch memory in which a call passes operands and results. Calls may share them.
uint32_t imageExchangeBytes();
/// Makes one call for each pair of view and sampler among the active lanes.
ir::Values callImage(const ImageInstruction& instruction, ir::Value calls, ir::Value exchange);

/// A routine is called as `entry(scratch, calls, view, sampler, exchange, lanes)`, with a bit for each lane to run.
ir::Function buildImageRoutine(const ir::ImageOp& op, const ImageState& state, unsigned width);

}  // namespace lanewise::stages
