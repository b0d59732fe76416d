// What jit/llvm needs of a CPU family: LLVM's set-up, and the instructions that LLVM would not find by itself.
// The family's llvm/ folder defines it, and is built as a part of jit/llvm.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "jit/ir/function.h"
#include "jit/llvm/support.h"
#include "target/target.h"

namespace lanewise::target {

/// Registers the family's code generator, and gives the command-line options that it wants.
std::span<const char* const> initializeLlvm();
const char* llvmTriple();
const char* llvmCpu(const Target& target);
void addAttributes(const Target& target, llvm::Function& kernel);
/// The family's last changes, before the code generator runs.
void finishModule(llvm::Module& module);
/// What LLVM calls where some level has no instruction.
std::span<const backend::Symbol> librarySymbols();

/// An arithmetic operation on scalars, or on vectors of at most Target::lanes.
struct Operation {
  const ir::Inst& inst;
  llvm::Type* type;  ///< Of the result. For a comparison it is unspecified.
  llvm::Value* x;
  llvm::Value* y;
  llvm::Value* z;
};

/// Code with the bits of ir::evaluate that is faster than the portable form, or null if there is none.
llvm::Value* matchPattern(const Target& target, llvm::IRBuilder<>& b, const Operation& operation);

/// Loads an i32 at each signed byte offset, and gives 0 where the mask is clear. It needs Target::hasGather.
llvm::Value* gather(const Target& target, llvm::IRBuilder<>& b, llvm::Value* base, llvm::Value* offsets,
                    llvm::Value* mask);

/// Picks i32s from vectors like `indices`, taken as one table, at those indices modulo its length. There are at most
/// Target::permutedRegisters of them, and more than one only if each fills a register.
llvm::Value* permute(llvm::IRBuilder<>& b, llvm::ArrayRef<llvm::Value*> table, llvm::Value* indices);

}  // namespace lanewise::target
