// conda-forge has SPIRV-Tools only as a shared library, and the driver is one file. So the bytes of that library
// and of its C++ runtime are data here, and are loaded from files in memory. Only check mode and a malformed module pay
// for that.
#include "jit/frontend/module/validator.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <filesystem>
#include <memory>
#include <system_error>

asm(".pushsection .rodata.lanewise_validator, \"a\"\n"
    ".globl kRuntimeBegin, kValidatorBegin, kValidatorEnd\n"
    ".hidden kRuntimeBegin, kValidatorBegin, kValidatorEnd\n"
    "kRuntimeBegin: .incbin \"" LANEWISE_COPIES
    "/libstdc++.bin\"\n"
    "kValidatorBegin: .incbin \"" LANEWISE_COPIES
    "/libSPIRV-Tools.bin\"\n"
    "kValidatorEnd: .popsection");
extern "C" const char kRuntimeBegin[], kValidatorBegin[], kValidatorEnd[];

namespace lanewise::frontend {
namespace {

void* load(const char* begin, const char* end) {
  // The dynamic linker knows a library by its path, so the file stays open: no other may get its number.
  const int file = memfd_create("lanewise-validator", MFD_CLOEXEC);
  try {
    const ssize_t size = end - begin;
    if (file < 0 || write(file, begin, size) != size) throw std::system_error(errno, std::generic_category());
    // A debugger opens this path too, and "self" would be the debugger.
    const std::filesystem::path path = std::filesystem::canonical("/proc/self/fd") / std::to_string(file);
    if (void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) return library;
    throw std::runtime_error(dlerror());
  } catch (const std::runtime_error& error) {
    if (file >= 0) close(file);
    throw std::runtime_error(std::string("the SPIR-V validator cannot be loaded: ") + error.what());
  }
}

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

}  // namespace

#define LOADED(function) reinterpret_cast<decltype(&(function))>(dlsym(library, #function))

std::string askValidator(std::span<const uint32_t> words, spv_target_env rules) {
  [[maybe_unused]] static void* const runtime = load(kRuntimeBegin, kValidatorBegin);
  static void* const library = load(kValidatorBegin, kValidatorEnd);
  const Owned<spv_context_t> context(LOADED(spvContextCreate)(rules), LOADED(spvContextDestroy));
  const Owned<spv_validator_options_t> options(LOADED(spvValidatorOptionsCreate)(), LOADED(spvValidatorOptionsDestroy));
  LOADED(spvValidatorOptionsSetScalarBlockLayout)(options.get(), true);
  LOADED(spvValidatorOptionsSetWorkgroupScalarBlockLayout)(options.get(), true);
  LOADED(spvValidatorOptionsSetAllowLocalSizeId)(options.get(), true);

  spv_const_binary_t binary{words.data(), words.size()};
  spv_diagnostic written = nullptr;
  const spv_result_t result = LOADED(spvValidateWithOptions)(context.get(), options.get(), &binary, &written);
  const Owned<spv_diagnostic_t> diagnostic(written, LOADED(spvDiagnosticDestroy));
  std::string objection = result != SPV_SUCCESS && diagnostic ? diagnostic->error : "";
  objection.erase(objection.find_last_not_of('\n') + 1);
  return objection;
}

}  // namespace lanewise::frontend
