// Turns shader source (GLSL, HLSL, WGSL, Slang, SPIR-V as assembly, hexadecimal or binary) into SPIR-V words.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "command/shader/stage.h"

namespace lanewise::shader {

using Spirv = std::vector<uint32_t>;
constexpr size_t kHeaderWords = 5;

enum class Language { Glsl, Hlsl, Assembly, Hex, Binary, Wgsl, Slang };

// Input that cannot be used. The message has the form "file:line: cause", or "file: cause".
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Source {
  std::string text;
  Language language = Language::Glsl;
  std::optional<Stage> stage;       // GLSL and HLSL need one.
  std::string entryPoint = "main";  // The HLSL function to compile.
  // "spv1.0" to "spv1.6", "vulkan1.0" to "vulkan1.4", or "vulkan1.1spv1.4". When it is empty, assembly follows its
  // "; Version:" comment, and everything else is "vulkan1.1", or "vulkan1.2" in a stage that needs SPIR-V 1.4.
  std::string target;
  std::string path = "shader";                      // Named in messages; includes are looked for beside it.
  int firstLine = 1;                                // Where the text starts in that file.
  bool lineNumbers = false;                         // Keeps source lines in the module.
  std::map<std::string, std::string> virtualFiles;  // Found by #include before the file system is asked.
};

// Every function here throws InputError, and may be called from any thread.
Spirv compile(const Source& source);
Spirv compileGlsl(Stage stage, std::string_view text, std::string_view target = {});
Spirv assemble(std::string_view text, std::string_view target = {});

// The file's name gives the language and the stage: a.spv, a.spvasm, a.comp, a.frag.glsl, a.vert.hlsl and so on.
Source readSource(const std::string& path);
// In lower case, without the dot.
std::string extensionOf(const std::string& path);
bool isShaderFile(const std::string& path);
bool isScriptFile(const std::string& path);
inline Spirv compileFile(const std::string& path) { return compile(readSource(path)); }

// Runs spirv-opt passes, given by their command-line flags.
Spirv optimize(const Spirv& words, const std::vector<std::string>& flags);

// The validator's objection to a module under Vulkan 1.4's rules with every layout feature on, if it has one.
std::optional<std::string> findViolation(std::span<const uint32_t> words);

std::string readFile(const std::string& path);
std::string_view withoutByteOrderMark(std::string_view text);
// Also with a line feed for each carriage return that ends a line by itself.
std::string plainText(std::string_view text);

}  // namespace lanewise::shader
