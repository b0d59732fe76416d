#include "command/cli/workloads.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "command/amber/amber.h"
#include "command/programs/recording.h"
#include "command/vk/isolate.h"
#include "command/vk/wire.h"

namespace lanewise::cli {

namespace {

namespace fs = std::filesystem;

// glslang crashes on some mistakes, so it meets every shader in a child process first.
void rehearse(const std::string& path, const std::function<void()>& compile) {
  constexpr double kSeconds = 300;

  const auto job = [&](std::FILE* answer) {
    std::string mistake;
    try {
      compile();
    } catch (const shader::InputError& error) {
      mistake = error.what();
    } catch (const workload::Unsupported&) {
      mistake.clear();  // The parent will meet it too.
    }
    vk::encode(mistake, answer);
  };
  const vk::Isolated child = vk::isolate(job, kSeconds);
  if (!child.accident.empty())
    throw shader::InputError(fmt::format("{}: the shader compiler {} on it", path, child.accident));
  if (const auto mistake = vk::decode<std::string>(child.answer.get()); !mistake.empty())
    throw shader::InputError(mistake);
}

workload::Workload readScript(const std::string& path, bool lineNumbers) {
  const std::string text = shader::readFile(path);
  rehearse(path, [&] { amber::parse(text, path, lineNumbers); });
  return amber::parse(text, path, lineNumbers);
}

bool isSavedStep(const std::string& path) { return shader::extensionOf(path) == "lwstep"; }

// A script may have any name, if it starts as one.
bool isScript(const std::string& path) {
  return shader::isScriptFile(path) ||
         (!shader::isShaderFile(path) &&
          (!fs::is_regular_file(path) || shader::plainText(shader::readFile(path)).starts_with("#!amber")));
}

}  // namespace

bool namesWorkloads(const std::string& word) {
  if (shader::isScriptFile(word) || shader::isShaderFile(word) || isSavedStep(word)) return true;
  // A bare name is looked for on the PATH first, since a program may well have a folder of its name beside it.
  std::istringstream folders(word.find('/') == word.npos && std::getenv("PATH") ? std::getenv("PATH") : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (std::error_code absent; fs::is_regular_file(fs::path(folder) / word, absent)) return false;
  }
  return fs::is_directory(word) || (fs::exists(word) && access(word.c_str(), X_OK) != 0);
}

std::vector<Option> WorkloadLoader::shaderOptions() {
  std::vector<Option> options = {
      {"--entry", &entry_, "The only entry point to run; in HLSL, the function to compile"},
      {"--stage", &stage_, "compute, vertex or fragment, for source whose file name does not say"},
      {"--target", &target_, "What to compile source for: vulkan1.1 (the default), spv1.6 and so on"},
      {"--seed", &bare_.seed, "Chooses the inputs"},
      {"--buffer", &bare_.buffers,
       "[SET.]BINDING=VALUES, where VALUES is 7 (all), 1,2,3 (the first), LOW..HIGH, @FILE or @FILE.png"},
      {"--push", &bare_.push, "VALUES for the push constants"},
      {"--input", &bare_.inputs, "LOCATION=VALUES for a vertex attribute or a fragment input"},
      {"--constant", &bare_.constants, "ID=VALUE for a specialization constant"},
      {"--groups", &bare_.groups, "X[,Y[,Z]] workgroups to dispatch"},
      {"--elements", &bare_.elements, "The length of each runtime array"},
      {"--vertices", &bare_.vertices, "How many vertices to shade"},
      {"--size", &bare_.size, "WxH of the framebuffer and of images"}};
  for (Option& option : options) {
    option.group = "Options for bare shaders";
    option.repeated = true;
  }
  return options;
}

std::vector<std::string> WorkloadLoader::files() const {
  std::vector<std::string> all;
  for (const std::string& path : paths_) {
    if (!fs::is_directory(path)) {
      all.push_back(path);
      continue;
    }
    std::vector<std::string> scripts, shaders;
    for (const fs::path& file : fs::recursive_directory_iterator(path)) {
      if (shader::isScriptFile(file) || isSavedStep(file)) scripts.push_back(file);
      if (shader::isShaderFile(file)) shaders.push_back(file);
    }
    std::vector<std::string>& found = scripts.empty() ? shaders : scripts;
    if (found.empty()) throw std::runtime_error(fmt::format("there is no script or shader under {}", path));
    std::ranges::sort(found);
    all.insert(all.end(), found.begin(), found.end());
  }
  return all;
}

shader::Source WorkloadLoader::readShader(const std::string& path) const {
  shader::Source source = shader::readSource(path);
  source.target = target_;
  source.lineNumbers = lineNumbers;
  if (!entry_.empty() && source.language == shader::Language::Hlsl) source.entryPoint = entry_;
  if (!stage_.empty()) {
    source.stage = shader::parseStage(stage_);
    if (!source.stage)
      throw shader::InputError(fmt::format("--stage takes compute, vertex or fragment, not '{}'", stage_));
  }
  rehearse(path, [&] { shader::compile(source); });
  return source;
}

std::vector<PendingWorkload> WorkloadLoader::open(const std::string& path) const {
  if (isSavedStep(path)) return {{path, [path] { return programs::readSavedStep(path); }}};
  if (isScript(path)) return {{path, [this, path] { return readScript(path, lineNumbers); }}};
  const auto module = std::make_shared<bare::BareShader>(readShader(path), bare_);
  const std::vector<bare::BareShader::Entry> entries = module->entries();
  std::vector<PendingWorkload> pending;
  std::string known;
  for (size_t i = 0; i < entries.size(); ++i) {
    if (entry_.empty() || entry_ == entries[i].entryPoint)
      pending.push_back({entries[i].workloadName, [module, i] { return module->lower(i); }});
    known += " " + entries[i].entryPoint;
  }
  if (pending.empty())
    throw shader::InputError(fmt::format("{}: it has no entry point '{}', only:{}", path, entry_, known));
  return pending;
}

}  // namespace lanewise::cli
