// Links kernels with OrcJIT. Each has a library of its own, which goes when the kernel does.
#include <llvm/ExecutionEngine/Orc/AbsoluteSymbols.h>
#include <llvm/ExecutionEngine/Orc/Core.h>
#include <llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h>
#include <llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h>
#include <llvm/Object/ObjectFile.h>

#include <atomic>

#include "jit/abi/fork.h"
#include "jit/abi/host_calls.h"
#include "jit/ir/error.h"
#include "jit/llvm/backend.h"
#include "jit/llvm/debugger.h"
#include "jit/llvm/support.h"
#include "target/llvm.h"

namespace lanewise::backend {
namespace {

namespace orc = llvm::orc;

void check(llvm::Error error) {
  if (error) throw ir::InternalError(llvm::toString(std::move(error)));
}

template <typename T>
T check(llvm::Expected<T> result) {
  check(result.takeError());
  return std::move(*result);
}

uint64_t codeBytesOf(std::string_view object) {
  const auto file = check(llvm::object::ObjectFile::createObjectFile({object, ""}));
  uint64_t bytes = 0;
  for (const llvm::object::SectionRef& section : file->sections()) bytes += section.isText() ? section.getSize() : 0;
  return bytes;
}

/// What LoadedKernel::memory keeps alive.
struct LinkedCode {
  LinkedCode(std::shared_ptr<orc::JITDylib> owner, uint64_t address, uint64_t bytes, std::string_view name)
      : library(std::move(owner)), symbol(address, bytes, name) {}

  std::shared_ptr<orc::JITDylib> library;
  DebuggerSymbol symbol;
};

void unload(const LinkedCode* code) {
  const abi::ForkGuard guard;
  delete code;
}

class Linker {
 public:
  /// It is never destroyed, so that kernels may outlive a program's static destructors.
  static Linker& instance() {
    static auto* linker = new Linker;
    return *linker;
  }

  LoadedKernel load(std::string_view object, std::string_view name) {
    orc::JITDylib& library = session_.createBareJITDylib(std::string(name) + "." + std::to_string(++count_));
    const std::shared_ptr<orc::JITDylib> owner(
        &library, [this](orc::JITDylib* unused) { llvm::consumeError(session_.removeJITDylib(*unused)); });
    library.addToLinkOrder(support_);
    check(layer_.add(library, llvm::MemoryBuffer::getMemBufferCopy(object)));
    const orc::ExecutorAddr entry = check(session_.lookup({&library}, kEntryName)).getAddress();
    const uint64_t bytes = codeBytesOf(object);
    return {entry.toPtr<abi::KernelEntry>(), bytes, {new LinkedCode(owner, entry.getValue(), bytes, name), unload}};
  }

 private:
  Linker()
      : session_(check(orc::SelfExecutorProcessControl::Create())),
        layer_(session_),
        support_(session_.createBareJITDylib("support")) {
    orc::SymbolMap symbols;
    const auto add = [&](const char* name, auto* address) {
      symbols[session_.intern(name)] = {orc::ExecutorAddr::fromPtr(address), llvm::JITSymbolFlags::Exported};
    };
    for (const Symbol& symbol : supportSymbols()) add(symbol.name, symbol.address);
    for (const Symbol& symbol : target::librarySymbols()) add(symbol.name, symbol.address);
    for (const abi::HostRoutine& routine : abi::hostRoutines()) add(routine.name, routine.function);
    check(support_.define(orc::absoluteSymbols(std::move(symbols))));
  }

  orc::ExecutionSession session_;
  orc::ObjectLinkingLayer layer_;
  orc::JITDylib& support_;
  std::atomic<uint64_t> count_ = 0;
};

}  // namespace

LoadedKernel load(std::string_view object, std::string_view name) {
  const abi::ForkGuard guard;
  return Linker::instance().load(object, name);
}

}  // namespace lanewise::backend
