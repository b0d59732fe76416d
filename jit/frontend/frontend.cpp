// The front end from end to end. The files beside this one read the module's structure; rules/ has its instructions.
#include "jit/frontend/frontend.h"

#include <fmt/core.h>

#include "jit/abi/float_mode.h"
#include "jit/frontend/control_flow.h"
#include "jit/frontend/interface/interface.h"
#include "jit/frontend/memory/globals.h"
#include "jit/frontend/module/entry_point.h"
#include "jit/frontend/module/validator.h"

namespace lanewise::frontend {
namespace {

/// The validator's time grows faster than a module's size, and a refusal should be quick.
constexpr size_t kMaxExplainedWords = 1 << 16;

ir::Shader translateModule(const Source& source) {
  const Module module(source.words);
  const EntryPoint entry = findEntryPoint(module, source);
  ir::Shader shader;
  Context context(source, module, shader);
  context.current = entry.instruction;
  within(*entry.instruction, [&] {
    context.usage = findUsage(module, entry.function);
    readExecutionModes(context, entry);
    shader.description = describeShader(module, entry, source);
    declareGlobals(context);
    Interface interface(context, entry.interface);
    emitEntryFunction(context, entry.function);
    context.b.setLine(0);
    interface.writeOutputs();
  });
  context.b.finish();
  return shader;
}

/// The validator may be older than the compiler that wrote the module, so it only ever adds to a refusal.
std::string explain(std::span<const uint32_t> words) try {
  const std::string objection = words.size() > kMaxExplainedWords ? "" : askValidator(words, SPV_ENV_UNIVERSAL_1_6);
  return objection.empty() ? objection : "\nThe SPIR-V validator says: " + objection;
} catch (const std::runtime_error& error) {
  return fmt::format("\nNo more is known, because {}", error.what());
}

}  // namespace

ir::Shader translate(const Source& source) {
  const abi::FloatMode floatMode;
  try {
    return translateModule(source);
  } catch (const MalformedModule& error) {
    throw ir::InputError(error.what() + explain(source.words));
  }
}

std::optional<std::string> findViolation(const Source& source) {
  std::string objection;
  try {
    objection = askValidator(source.words, SPV_ENV_VULKAN_1_4);
  } catch (const std::runtime_error& error) {
    return error.what();  // A check that cannot be made has not passed.
  }
  if (objection.empty()) return std::nullopt;
  std::string shader = source.name.empty() ? "a shader" : fmt::format("shader \"{}\"", source.name);
  try {
    const Module module(source.words);
    shader = describeShader(module, findEntryPoint(module, source), source);
  } catch (const ir::InputError&) {  // NOLINT(bugprone-empty-catch): `translate` goes on to tell of it.
  }
  return fmt::format("{}: invalid SPIR-V: {}", shader, objection);
}

}  // namespace lanewise::frontend
