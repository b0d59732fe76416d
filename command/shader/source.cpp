#include "command/shader/source.h"

#include <fmt/core.h>
#include <spirv-tools/libspirv.hpp>
#include <spirv-tools/optimizer.hpp>
#include <spirv/unified1/spirv.hpp>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "command/shader/external.h"
#include "command/shader/glslang.h"

namespace lanewise::shader {
namespace {

struct NamedTarget {
  std::string_view name;
  TargetEnvironment target;
};
constexpr NamedTarget kTargets[] = {{"spv1.0", {0, 0}},          {"spv1.1", {1, 1}},    {"spv1.2", {1, 2}},
                                    {"spv1.3", {1, 3}},          {"spv1.4", {1, 4}},    {"spv1.5", {2, 5}},
                                    {"spv1.6", {3, 6}},          {"vulkan1.0", {0, 0}}, {"vulkan1.1", {1, 3}},
                                    {"vulkan1.1spv1.4", {1, 4}}, {"vulkan1.2", {2, 5}}, {"vulkan1.3", {3, 6}},
                                    {"vulkan1.4", {4, 6}}};

TargetEnvironment targetOf(const Source& source) {
  std::string name = source.target;
  if (name.empty()) {
    constexpr std::string_view kComment = "; Version: ";
    const size_t comment = source.language == Language::Assembly ? source.text.find(kComment) : std::string::npos;
    const char* usual = source.stage && needsSpirv14(*source.stage) ? "vulkan1.2" : "vulkan1.1";
    name = comment == std::string::npos ? usual : "spv" + source.text.substr(comment + kComment.size(), 3);
  }
  const auto* found = std::ranges::find(kTargets, name, &NamedTarget::name);
  if (found == std::end(kTargets)) {
    throw InputError(
        fmt::format("{}: unknown target '{}': use spv1.0 to spv1.6, or vulkan1.0 to vulkan1.4", source.path, name));
  }
  return found->target;
}

spv_target_env environment(uint32_t minorVersion) {
  spv_target_env result = SPV_ENV_UNIVERSAL_1_6;
  spvParseTargetEnv(fmt::format("spv1.{}", minorVersion).c_str(), &result);
  return result;
}

// Keeps the first error that SPIRV-Tools reports.
struct FirstError {
  std::string message;
  size_t line = 0;

  spvtools::MessageConsumer consumer() {
    return [this](spv_message_level_t level, const char*, const spv_position_t& position, const char* text) {
      if (level > SPV_MSG_ERROR || !message.empty()) return;
      message = text;
      line = position.line;
    };
  }
};

Spirv fromAssembly(const Source& source) {
  spvtools::SpirvTools tools(environment(targetOf(source).spirv));
  FirstError error;
  tools.SetMessageConsumer(error.consumer());
  const std::string text = plainText(source.text);
  Spirv words;
  if (!tools.Assemble(text.data(), text.size(), &words, SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS)) {
    throw InputError(fmt::format("{}:{}: {}", source.path, error.line + source.firstLine, error.message));
  }
  return words;
}

Spirv fromBytes(const std::string& path, std::string_view bytes) {
  Spirv words(bytes.size() / sizeof(uint32_t));
  if (words.size() < kHeaderWords || bytes.size() % sizeof(uint32_t) != 0) {
    throw InputError(fmt::format("{}: {} bytes are not a whole SPIR-V module", path, bytes.size()));
  }
  std::memcpy(words.data(), bytes.data(), bytes.size());
  if (words[0] != spv::MagicNumber)
    throw InputError(fmt::format("{}: it does not start with SPIR-V's magic number", path));
  return words;
}

Spirv fromHex(const Source& source) {
  std::istringstream text{std::string(withoutByteOrderMark(source.text))};
  std::string bytes;
  unsigned byte = 0;
  while (text >> std::hex >> byte && byte <= UINT8_MAX) bytes.push_back(static_cast<char>(byte));
  if (!text.eof() || byte > UINT8_MAX) {
    throw InputError(fmt::format("{}:{}: value {} of the module is not a hexadecimal byte", source.path,
                                 source.firstLine, bytes.size() + 1));
  }
  return fromBytes(source.path, bytes);
}

std::optional<Language> languageOf(const std::string& path) {
  const std::string extension = extensionOf(path);
  if (extension == "spv") return Language::Binary;
  if (extension == "spvasm") return Language::Assembly;
  if (extension == "wgsl") return Language::Wgsl;
  if (extension == "slang") return Language::Slang;
  if (extension == "hlsl") return Language::Hlsl;
  if (extension == "glsl" || parseStage(extension)) return Language::Glsl;
  return std::nullopt;
}

}  // namespace

Spirv compile(const Source& source) {
  if (source.language == Language::Assembly) return fromAssembly(source);
  if (source.language == Language::Hex) return fromHex(source);
  if (source.language == Language::Binary) return fromBytes(source.path, source.text);
  if (source.language == Language::Wgsl || source.language == Language::Slang)
    return fromBytes(source.path, compileExternally(source));
  if (!source.stage) {
    throw InputError(
        fmt::format("{}: its stage is unknown: name it like a.comp, a.vert.glsl or a.frag.hlsl", source.path));
  }
  return compileWithGlslang(source, targetOf(source));
}

Spirv compileGlsl(Stage stage, std::string_view text, std::string_view target) {
  return compile({.text = std::string(text), .stage = stage, .target = std::string(target)});
}

Spirv assemble(std::string_view text, std::string_view target) {
  return compile({.text = std::string(text), .language = Language::Assembly, .target = std::string(target)});
}

Source readSource(const std::string& path) {
  const std::optional<Language> language = languageOf(path);
  if (!language) {
    throw InputError(
        fmt::format("{}: a shader's name ends in .spv, .spvasm, .glsl, .hlsl, .wgsl, .slang, .comp, .vert, .frag, "
                    ".geom, .tesc, .tese, .task, .mesh, .rgen, .rint, .rahit, .rchit, .rmiss or .rcall",
                    path));
  }
  std::optional<Stage> stage = parseStage(extensionOf(path));
  if (!stage) stage = parseStage(extensionOf(std::filesystem::path(path).stem()));
  return {.text = readFile(path), .language = *language, .stage = stage, .path = path};
}

std::string extensionOf(const std::string& path) {
  std::string extension = std::filesystem::path(path).extension().string().erase(0, 1);
  std::ranges::transform(extension, extension.begin(), [](unsigned char c) { return std::tolower(c); });
  return extension;
}

bool isScriptFile(const std::string& path) { return extensionOf(path) == "amber"; }
bool isShaderFile(const std::string& path) { return languageOf(path).has_value(); }

Spirv optimize(const Spirv& words, const std::vector<std::string>& flags) {
  spvtools::Optimizer optimizer(environment(words.at(1) >> 8 & 0xff));
  FirstError error;
  optimizer.SetMessageConsumer(error.consumer());
  Spirv result;
  if (!optimizer.RegisterPassesFromFlags(flags) || !optimizer.Run(words.data(), words.size(), &result)) {
    throw InputError("the optimizer failed: " + error.message);
  }
  return result;
}

std::optional<std::string> findViolation(std::span<const uint32_t> words) {
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_4);
  FirstError error;
  tools.SetMessageConsumer(error.consumer());
  spvtools::ValidatorOptions options;
  options.SetScalarBlockLayout(true);
  options.SetWorkgroupScalarBlockLayout(true);
  options.SetAllowLocalSizeId(true);
  if (tools.Validate(words.data(), words.size(), options)) return std::nullopt;
  return error.message;
}

std::string readFile(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError(fmt::format("{}: {}", path, std::strerror(errno)));
  std::ostringstream content;
  content << file.rdbuf();
  return std::move(content).str();
}

std::string plainText(std::string_view text) {
  std::string plain(withoutByteOrderMark(text));
  for (size_t i = 0; i < plain.size(); ++i) {
    if (plain[i] == '\r' && plain[i + 1] != '\n') plain[i] = '\n';
  }
  return plain;
}

std::string_view withoutByteOrderMark(std::string_view text) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  return text.starts_with(kMark) ? text.substr(kMark.size()) : text;
}

}  // namespace lanewise::shader
