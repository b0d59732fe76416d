// Runs LLVM's code generator. None of its optimizer runs: the IR's own passes have done that work, on one lane's code.
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Target/TargetMachine.h>

#include <mutex>

#include "jit/abi/fork.h"
#include "jit/ir/error.h"
#include "jit/llvm/backend.h"
#include "jit/llvm/emitters.h"
#include "jit/llvm/outlining.h"
#include "jit/llvm/support.h"
#include "target/llvm.h"

namespace lanewise::backend {
namespace {

/// Steps of the code generator that take time and find nothing to do in this code.
constexpr const char* kOptions[] = {"lanewise",
                                    "-disable-lsr",
                                    "-disable-mergeicmps",
                                    "-disable-constant-hoisting",
                                    "-disable-partial-libcall-inlining",
                                    "-disable-replace-with-vec-lib"};

/// Making a TargetMachine takes longer than compiling a small kernel, and one serves only one thread at a time.
class MachinePool {
 public:
  /// It is never destroyed, so that the process may exit while a thread compiles.
  static MachinePool& instance() {
    static auto* pool = new MachinePool;
    return *pool;
  }

  std::shared_ptr<llvm::TargetMachine> borrow(const target::Target& level) {
    auto& idle = idle_[level.level];
    std::unique_lock lock(mutex_);
    llvm::TargetMachine* machine = idle.empty() ? nullptr : idle.pop_back_val();
    lock.unlock();
    return {machine ? machine : create(level), [this, &idle](llvm::TargetMachine* returned) {
              const std::scoped_lock guard(mutex_);
              idle.push_back(returned);
            }};
  }

 private:
  MachinePool() : idle_(target::levels().size()) {
    std::vector<const char*> options(std::begin(kOptions), std::end(kOptions));
    llvm::append_range(options, target::initializeLlvm());
    llvm::cl::ParseCommandLineOptions(static_cast<int>(options.size()), options.data());
  }

  static llvm::TargetMachine* create(const target::Target& level) {
    const llvm::Triple triple(target::llvmTriple());
    std::string error;
    const llvm::Target* family = llvm::TargetRegistry::lookupTarget(triple, error);
    if (!family) throw ir::InternalError(error);
    llvm::TargetOptions options;
    options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
    return family->createTargetMachine(triple, target::llvmCpu(level), "", options, llvm::Reloc::PIC_,
                                       llvm::CodeModel::Small, llvm::CodeGenOptLevel::Less);
  }

  std::mutex mutex_;
  std::vector<llvm::SmallVector<llvm::TargetMachine*>> idle_;  ///< By level.
};

llvm::Function& declareKernel(llvm::Module& module, const target::Target& level) {
  llvm::LLVMContext& context = module.getContext();
  std::vector<llvm::Type*> parameters(6, llvm::Type::getInt64Ty(context));
  parameters.push_back(llvm::PointerType::getUnqual(context));
  llvm::Function& kernel =
      *llvm::Function::Create(llvm::FunctionType::get(llvm::Type::getVoidTy(context), parameters, false),
                              llvm::GlobalValue::ExternalLinkage, kEntryName, module);
  kernel.addFnAttr(llvm::Attribute::NoUnwind);
  target::addAttributes(level, kernel);
  kernel.addFnAttr("probe-stack", "inline-asm");
  return kernel;
}

}  // namespace

std::string_view llvmVersion() { return LLVM_VERSION_STRING; }

Generated generate(const ir::Function& function, const Settings& settings, Output output) {
  const abi::ForkGuard guard;
  const auto machine = MachinePool::instance().borrow(*settings.target);
  llvm::LLVMContext context;
  llvm::Module module("lanewise", context);
  module.setTargetTriple(machine->getTargetTriple());
  module.setDataLayout(machine->createDataLayout());
  llvm::Function& kernel = declareKernel(module, *settings.target);
  emitFunction(function, *settings.target, kernel);
  const uint64_t frameBytes = outlineRegions(kernel, settings.regionInstructions);
  target::finishModule(module);

  llvm::SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  if (settings.verify && llvm::verifyModule(module, &stream)) throw ir::InternalError(std::string(bytes));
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
