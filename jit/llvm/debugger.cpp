// OrcJIT's own plug-in would show every kernel under one name, since a cached object serves many shaders, and would
// never take a name back.
#include "jit/llvm/debugger.h"

#include <elf.h>

#include <mutex>

#include "target/cpu.h"

// LLVM defines these. A debugger keeps a breakpoint on the function, and then reads the list.
extern "C" jit_descriptor __jit_debug_descriptor;
extern "C" void __jit_debug_register_code();

namespace lanewise::backend {
namespace {

std::mutex listMutex;

enum Section : uint8_t { kText = 1, kSymbols, kStrings, kSectionCount };

/// An ELF file that holds one symbol and no code. The strings follow it.
struct SymbolFile {
  Elf64_Ehdr header;
  Elf64_Shdr sections[kSectionCount];
  Elf64_Sym symbols[2];
};

std::string symbolFileOf(uint64_t address, uint64_t bytes, std::string_view name) {
  std::string strings(1, '\0');
  const auto add = [&](const std::string& text) {
    const auto offset = static_cast<uint32_t>(strings.size());
    strings += text + '\0';
    return offset;
  };
  SymbolFile file{.header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                             .e_type = ET_REL,
                             .e_machine = target::kElfMachine,
                             .e_version = EV_CURRENT,
                             .e_shoff = offsetof(SymbolFile, sections),
                             .e_ehsize = sizeof(Elf64_Ehdr),
                             .e_shentsize = sizeof(Elf64_Shdr),
                             .e_shnum = kSectionCount,
                             .e_shstrndx = kStrings}};
  file.symbols[1] = {.st_name = add("lanewise:" + std::string(name)),
                     .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                     .st_shndx = kText,
                     .st_size = bytes};
  file.sections[kText] = {.sh_name = add(".text"),
                          .sh_type = SHT_NOBITS,
                          .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
                          .sh_addr = address,
                          .sh_size = bytes};
  file.sections[kSymbols] = {.sh_name = add(".symtab"),
                             .sh_type = SHT_SYMTAB,
                             .sh_offset = offsetof(SymbolFile, symbols),
                             .sh_size = sizeof file.symbols,
                             .sh_link = kStrings,
                             .sh_info = 1,
                             .sh_entsize = sizeof(Elf64_Sym)};
  file.sections[kStrings] = {
      .sh_name = add(".strtab"), .sh_type = SHT_STRTAB, .sh_offset = sizeof file, .sh_size = strings.size()};
  return std::string(reinterpret_cast<const char*>(&file), sizeof file) + strings;
}

void announce(jit_actions_t action, jit_code_entry& entry) {
  __jit_debug_descriptor.action_flag = action;
  __jit_debug_descriptor.relevant_entry = &entry;
  __jit_debug_register_code();
}

}  // namespace

DebuggerSymbol::DebuggerSymbol(uint64_t address, uint64_t bytes, std::string_view name)
    : file_(symbolFileOf(address, bytes, name)) {
  const std::scoped_lock lock(listMutex);
  entry_ = {__jit_debug_descriptor.first_entry, nullptr, file_.data(), file_.size()};
  if (entry_.next_entry) entry_.next_entry->prev_entry = &entry_;
  __jit_debug_descriptor.first_entry = &entry_;
  announce(JIT_REGISTER_FN, entry_);
}

DebuggerSymbol::~DebuggerSymbol() {
  const std::scoped_lock lock(listMutex);
  (entry_.prev_entry ? entry_.prev_entry->next_entry : __jit_debug_descriptor.first_entry) = entry_.next_entry;
  if (entry_.next_entry) entry_.next_entry->prev_entry = entry_.prev_entry;
  announce(JIT_UNREGISTER_FN, entry_);
}

}  // namespace lanewise::backend
