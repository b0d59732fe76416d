// The front end from end to end. The files beside this one read the module's structure; rules/ has its instructions.
#include "frontend/frontend.h"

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
  within(*entry.instruction, [&] {
    context.usage = findUsage(module, entry.function);
    readExecutionModes(context, entry);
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
std::string askValidator(std::span<const uint32_t> words) {
  if (words.size() > kMaxExplainedWords) return {};
  std::string objection;
  spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_6);
  tools.SetMessageConsumer([&](spv_message_level_t, const char*, const spv_position_t&, const char* message) {
    if (objection.empty()) objection = message;
  });
  spvtools::ValidatorOptions options;
  options.SetSkipBlockLayout(true);
  tools.Validate(words.data(), words.size(), options);
  objection.erase(objection.find_last_not_of('\n') + 1);
  return objection.empty() ? objection : "\nThe SPIR-V validator says: " + objection;
}

}  // namespace

ir::Shader translate(const Source& source) {
  const abi::FloatMode floatMode;
  try {
    return translateModule(source);
  } catch (const MalformedModule& error) {
    throw ir::InputError(error.what() + askValidator(source.words));
  }
}

}  // namespace lanewise::frontend
