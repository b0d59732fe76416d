// A C function may overwrite some part of every vector register, so LLVM would spill around even the rarest call, and
// mostly in the code that runs. Calls therefore go through a function in the kernel's module that saves most registers.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "target/llvm.h"

namespace lanewise::target {
namespace {

/// It takes the arguments of a function of that type, and then the function.
llvm::Function* makeSaver(llvm::Module& module, llvm::FunctionType* type) {
  llvm::SmallVector<llvm::Type*> parameters(type->params());
  parameters.push_back(llvm::PointerType::getUnqual(module.getContext()));
  llvm::Function* saver = llvm::Function::Create(llvm::FunctionType::get(type->getReturnType(), parameters, false),
                                                 llvm::GlobalValue::InternalLinkage, "save_registers", module);
  saver->setCallingConv(llvm::CallingConv::PreserveAll);
  saver->addFnAttr(llvm::Attribute::NoUnwind);
  llvm::IRBuilder<> b(llvm::BasicBlock::Create(module.getContext(), "", saver));
  llvm::SmallVector<llvm::Value*> args(llvm::make_pointer_range(saver->args()));
  llvm::Value* callee = args.pop_back_val();
  b.CreateRet(b.CreateCall(type, callee, args));
  return saver;
}

}  // namespace

void finishModule(llvm::Module& module) {
  std::vector<llvm::CallInst*> calls;
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      if (!call || call->isInlineAsm()) continue;
      const llvm::Function* callee = call->getCalledFunction();
      if (!callee || (callee->isDeclaration() && !callee->isIntrinsic())) calls.push_back(call);
    }
  }
  llvm::DenseMap<llvm::FunctionType*, llvm::Function*> savers;
  for (llvm::CallInst* call : calls) {
    llvm::Function*& saver = savers[call->getFunctionType()];
    if (!saver) saver = makeSaver(module, call->getFunctionType());
    llvm::SmallVector<llvm::Value*> args(call->args());
    args.push_back(call->getCalledOperand());
    llvm::CallInst* replacement = llvm::IRBuilder<>(call).CreateCall(saver, args);
    replacement->setCallingConv(saver->getCallingConv());
    call->replaceAllUsesWith(replacement);
    call->eraseFromParent();
  }
}

}  // namespace lanewise::target
