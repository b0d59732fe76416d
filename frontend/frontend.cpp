// The front end from end to end. The files beside this one read the module's structure; rules/ has its instructions.
#include "frontend/frontend.h"

#include <fmt/core.h>
#include <spirv-tools/libspirv.hpp>

#include "frontend/control_flow.h"
#include "frontend/entry_point.h"
#include "frontend/globals.h"
#include "frontend/interface.h"
#include "jit/abi/float_mode.h"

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

/// The validator's first objection, or nothing.
std::string askValidator(std::span<const uint32_t> words, spv_target_env rules) {
  std::string objection;
  spvtools::SpirvTools tools(rules);
  tools.SetMessageConsumer([&](spv_message_level_t level, const char*, const spv_position_t&, const char* message) {
    if (objection.empty() && level <= SPV_MSG_ERROR) objection = message;
  });
  spvtools::ValidatorOptions options;
  options.SetScalarBlockLayout(true);
  options.SetWorkgroupScalarBlockLayout(true);
  options.SetAllowLocalSizeId(true);
  tools.Validate(words.data(), words.size(), options);
  objection.erase(objection.find_last_not_of('\n') + 1);
  return objection;
}

/// The validator may be older than the compiler that wrote the module, so it only ever adds to a refusal.
std::string explain(std::span<const uint32_t> words) {
  const std::string objection = words.size() > kMaxExplainedWords ? "" : askValidator(words, SPV_ENV_UNIVERSAL_1_6);
  return objection.empty() ? objection : "\nThe SPIR-V validator says: " + objection;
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
  const std::string objection = askValidator(source.words, SPV_ENV_VULKAN_1_3);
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
