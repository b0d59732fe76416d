// Names generated code for gdb and lldb, through the interface that they offer to JIT compilers.
#pragma once

#include <llvm/ExecutionEngine/Orc/TargetProcess/JITLoaderGDB.h>

#include <string>
#include <string_view>

namespace lanewise::backend {

/// While it lives, a debugger shows these bytes of code as `lanewise:NAME`, in a core dump too.
class DebuggerSymbol {
 public:
  DebuggerSymbol(uint64_t address, uint64_t bytes, std::string_view name);
  ~DebuggerSymbol();
  DebuggerSymbol(const DebuggerSymbol&) = delete;
  DebuggerSymbol& operator=(const DebuggerSymbol&) = delete;

 private:
  std::string file_;
  jit_code_entry entry_{};
};

}  // namespace lanewise::backend
