// Runs LLVM's code generator. None of its optimizer runs: the IR's own passes have done that work, on one lane's code.
#include <llvm-c/Target.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Target/TargetMachine.h>

#include <mutex>

#include "jit/ir/error.h"
#include "jit/llvm/backend.h"
#include "jit/llvm/emitters.h"
#include "jit/llvm/pieces.h"
#include "jit/llvm/support.h"

namespace lanewise::backend {
namespace {

constexpr const char* kTriple = "x86_64-unknown-linux-gnu";
/// By abi::Isa.
constexpr const char* kCpus[] = {"x86-64", "x86-64-v3", "x86-64-v4"};

/// Steps of the code generator that take time and find nothing to do in this code.
constexpr const char* kOptions[] = {"lanewise",
                                    "-disable-lsr",
                                    "-disable-mergeicmps",
                                    "-disable-constant-hoisting",
                                    "-disable-partial-libcall-inlining",
                                    "-disable-replace-with-vec-lib",
                                    "-x86-machine-combiner=false",
                                    "-x86-cmov-converter=false",
                                    "-x86-asm-syntax=intel"};

/// Making a TargetMachine takes longer than compiling a small kernel, and one serves only one thread at a time.
class MachinePool {
 public:
  /// It is never destroyed, so that the process may exit while a thread compiles.
  static MachinePool& instance() {
    static auto* pool = new MachinePool;
    return *pool;
  }

  std::shared_ptr<llvm::TargetMachine> borrow(abi::Isa isa) {
    auto& idle = idle_[static_cast<size_t>(isa)];
    std::unique_lock lock(mutex_);
    llvm::TargetMachine* machine = idle.empty() ? nullptr : idle.pop_back_val();
    lock.unlock();
    return {machine ? machine : create(isa), [this, &idle](llvm::TargetMachine* returned) {
              const std::scoped_lock guard(mutex_);
              idle.push_back(returned);
            }};
  }

 private:
  MachinePool() {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    llvm::cl::ParseCommandLineOptions(std::size(kOptions), kOptions);
  }

  static llvm::TargetMachine* create(abi::Isa isa) {
    std::string error;
    const llvm::Target* target = llvm::TargetRegistry::lookupTarget(llvm::Triple(kTriple), error);
    if (!target) throw ir::InternalError(error);
    llvm::TargetOptions options;
    options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
    return target->createTargetMachine(llvm::Triple(kTriple), kCpus[static_cast<size_t>(isa)], "", options,
                                       llvm::Reloc::PIC_, llvm::CodeModel::Small, llvm::CodeGenOptLevel::Less);
  }

  std::mutex mutex_;
  std::array<llvm::SmallVector<llvm::TargetMachine*>, std::size(kCpus)> idle_;
};

llvm::Function& declareKernel(llvm::Module& module) {
  llvm::LLVMContext& context = module.getContext();
  std::vector<llvm::Type*> parameters(6, llvm::Type::getInt64Ty(context));
  parameters.push_back(llvm::PointerType::getUnqual(context));
  llvm::Function& kernel =
      *llvm::Function::Create(llvm::FunctionType::get(llvm::Type::getVoidTy(context), parameters, false),
                              llvm::GlobalValue::ExternalLinkage, kEntryName, module);
  kernel.addFnAttr(llvm::Attribute::NoUnwind);
  kernel.addFnAttr("prefer-vector-width", "512");
  kernel.addFnAttr("min-legal-vector-width", "512");
  kernel.addFnAttr("probe-stack", "inline-asm");
  return kernel;
}

}  // namespace

std::string_view llvmVersion() { return LLVM_VERSION_STRING; }

Generated generate(const ir::Function& function, const Target& target, Output output) {
  const auto machine = MachinePool::instance().borrow(target.isa);
  llvm::LLVMContext context;
  llvm::Module module("lanewise", context);
  module.setTargetTriple(machine->getTargetTriple());
  module.setDataLayout(machine->createDataLayout());
  llvm::Function& kernel = declareKernel(module);
  emitFunction(function, target.isa, kernel);
  const uint64_t frameBytes = cutIntoPieces(kernel, target.pieceInstructions);

  llvm::SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  if (target.verify && llvm::verifyModule(module, &stream)) throw ir::InternalError(std::string(bytes));
  if (output == Output::LlvmIr) {
    module.print(stream, nullptr);
  } else {
    llvm::legacy::PassManager passes;
    const auto type =
        output == Output::Object ? llvm::CodeGenFileType::ObjectFile : llvm::CodeGenFileType::AssemblyFile;
    ir::ensure(!machine->addPassesToEmitFile(passes, stream, nullptr, type), "LLVM cannot generate code");
    passes.run(module);
  }
  return {std::string(bytes), frameBytes};
}

}  // namespace lanewise::backend
