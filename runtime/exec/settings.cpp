#include "runtime/exec/settings.h"

#include <fmt/core.h>
#include <strings.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <system_error>

#include "jit/abi/fork.h"
#include "jit/compiler/disk_cache.h"
#include "jit/compiler/timeline.h"
#include "runtime/exec/machine.h"
#include "target/cpu.h"

namespace lanewise::exec {
namespace {

using Text = std::string_view;

constexpr std::array<Text, 5> kDeviceTypeNames{"other", "integrated", "discrete", "virtual", "cpu"};
constexpr std::array<Text, 4> kTierNames{"auto", "interpreter", "quick", "compiler"};
constexpr std::array<Text, 3> kSpeculationNames{"never", "hot", "always"};

std::optional<unsigned> number(Text text, unsigned least, unsigned most) {
  unsigned value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || value < least || value > most) return std::nullopt;
  return value;
}

std::optional<unsigned> choice(Text text, std::span<const Text> names) {
  const auto found = std::ranges::find(names, text);
  if (found == names.end()) return std::nullopt;
  return static_cast<unsigned>(found - names.begin());
}

template <typename T>
bool assign(T& field, std::optional<unsigned> value) {
  if (value) field = static_cast<T>(*value);
  return value.has_value();
}

bool parseVersion(Text text, std::array<uint8_t, 4>& version) {
  if (std::ranges::count(text, '.') != 3) return false;
  for (uint8_t& part : version) {
    const size_t length = std::min(text.find('.'), text.size());
    if (!assign(part, number(text.substr(0, length), 0, 255))) return false;
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  return true;
}

void printStep(Text step, const std::string& text) {
  std::fputs(fmt::format("; {}\n{}\n", step, text).c_str(), stderr);
}

struct Variable {
  Text name;
  Text takes;
  Text does;
  bool (*parse)(Text value, Settings& settings);
};

constexpr Variable kVariables[] = {
    {"LANEWISE_THREADS", "a number from 1 to 1024",
     "The threads that run shaders. By default, the CPUs that affinity and the cgroup quota allow.",
     [](Text value, Settings& settings) { return assign(settings.threads, number(value, 1, 1024)); }},
    {"LANEWISE_ISA", target::kLevelNames,
     "The newest instruction set to use. By default, and at most, the newest that this CPU has.",
     [](Text value, Settings& settings) {
       const target::Target* named = target::find(value);
       if (named) settings.compiler.target = named->level < target::host().level ? named : &target::host();
       return named != nullptr;
     }},
    {"LANEWISE_WIDTH", "8, 16, 32 or 64",
     "The invocations that run side by side in a kernel. By default, the compiler chooses for each shader.",
     [](Text value, Settings& settings) {
       return assign(settings.compiler.width, number(value, 8, 64)) && std::has_single_bit(settings.compiler.width);
     }},
    {"LANEWISE_TIER", "auto, interpreter, quick or compiler",
     "What runs kernels. By default, auto: the quick compiler's code at first, and LLVM's once a kernel is hot.",
     [](Text value, Settings& settings) {
       constexpr double kHotThreshold[] = {1, HUGE_VAL, HUGE_VAL, 0};
       const std::optional<unsigned> tier = choice(value, kTierNames);
       if (tier) settings.compiler.hotThreshold = kHotThreshold[*tier];
       settings.compiler.interprets = value == "interpreter";
       return tier.has_value();
     }},
    {"LANEWISE_SPECULATE", "never, hot or always",
     "When compute kernels are compiled for the sizes that their push constants and uniforms give. By default, hot.",
     [](Text value, Settings& settings) {
       return assign(settings.compiler.speculates, choice(value, kSpeculationNames));
     }},
    {"LANEWISE_CHECK", "0 or 1",
     "Reports bugs in shaders: accesses out of bounds, races, uninitialized reads, divergent barriers, invalid SPIR-V.",
     [](Text value, Settings& settings) { return assign(settings.checks, number(value, 0, 1)); }},
    {"LANEWISE_CHECK_LOG", "a file", "Where those reports are appended, besides standard error.",
     [](Text value, Settings& settings) { return !(settings.checkLog = value).empty(); }},
    {"LANEWISE_TIMEOUT", "a number of seconds, such as 10 or 0.5",
     "Stops a shader that runs for longer, and loses the device. By default, 0, which never stops one.",
     [](Text value, Settings& settings) {
       const auto [end, error] = std::from_chars(value.begin(), value.end(), settings.timeout);
       return error == std::errc() && end == value.end() && settings.timeout >= 0;
     }},
    {"LANEWISE_CACHE_DIR", "a folder",
     "Where compiled kernels are kept. By default, lanewise in $XDG_CACHE_HOME, or else in ~/.cache.",
     [](Text value, Settings& settings) { return !(settings.cacheFolder = value).empty(); }},
    {"LANEWISE_CACHE_SIZE", "a number of MiB from 0 to 65536",
     "The most that this folder may hold, of which one kernel may take 1/256. By default, 512. 0 turns it off.",
     [](Text value, Settings& settings) { return assign(settings.cacheMiB, number(value, 0, 65536)); }},
    {"LANEWISE_TRACE", "the name of a pass, report, facts, quick, llvm, asm, cache or all",
     "Prints that step of every compilation on standard error. cache counts the kernels compiled and those found.",
     [](Text value, Settings& settings) {
       settings.compiler.traced = value;
       settings.compiler.trace = printStep;
       return value == "all" || compiler::isStep(value);
     }},
    {"LANEWISE_VERIFY", "0 or 1", "Checks the compiler's IR after every pass.",
     [](Text value, Settings& settings) { return assign(settings.compiler.verify, number(value, 0, 1)); }},
    {"LANEWISE_PERF_MAP", "0 or 1", "Writes /tmp/perf-PID.map, so that perf shows kernels by name.",
     [](Text value, Settings& settings) { return assign(settings.compiler.perfMap, number(value, 0, 1)); }},
    {"LANEWISE_TIMELINE", "a file",
     "Gets a line for each task and compilation, as trace events that Perfetto opens. Processes may share it.",
     [](Text value, Settings& settings) { return !(settings.timeline = value).empty(); }},
    {"LANEWISE_DECODE_TEXTURES", "0 or 1",
     "Keeps the sampled parts of compressed textures decoded in a cache, which samples much faster. By default, 1.",
     [](Text value, Settings& settings) { return assign(settings.decodesTextures, number(value, 0, 1)); }},
    {"LANEWISE_TEXTURE_CACHE_SIZE", "a number of MiB from 0 to 65536",
     "The most that this cache may hold for each device. By default, an eighth of the memory, and at most 1024.",
     [](Text value, Settings& settings) { return assign(settings.textureCacheMiB, number(value, 0, 65536)); }},
    {"LANEWISE_DEVICE_LOG", "a file",
     "Gets a line for each device that a program creates, which shows that it did use Lanewise.",
     [](Text value, Settings& settings) { return !(settings.deviceLog = value).empty(); }},
    {"LANEWISE_DEVICE_TYPE", "cpu, integrated, discrete, virtual, other or auto",
     "The device type to report. By default, cpu. auto is integrated, but cpu where LIBGL_ALWAYS_SOFTWARE is true.",
     [](Text value, Settings& settings) { return assign(settings.deviceType, choice(value, kDeviceTypeNames)); }},
    {"LANEWISE_CONFORMANCE", "four numbers, such as 1.3.0.0",
     "The conformance version to report, for programs that hide uncertified drivers. By default, 0.0.0.0.",
     [](Text value, Settings& settings) { return parseVersion(value, settings.conformanceVersion); }},
};

Text trimmed(Text text) {
  constexpr Text kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

std::string defaultCacheFolder(const Environment& environment) {
  for (const auto& [variable, below] : {std::pair("XDG_CACHE_HOME", "/lanewise"), {"HOME", "/.cache/lanewise"}}) {
    const auto root = environment.find(variable);
    if (root != environment.end() && root->second.starts_with('/')) return root->second + below;
  }
  return {};
}

/// Mesa takes these values as true, in either case.
bool asksMesaForSoftware(const Environment& environment) {
  const auto found = environment.find("LIBGL_ALWAYS_SOFTWARE");
  const auto isValue = [&](const char* word) { return strcasecmp(found->second.c_str(), word) == 0; };
  return found != environment.end() && std::ranges::any_of(std::array{"1", "y", "yes", "t", "true"}, isValue);
}

void apply(Text name, Text value, Settings& settings) {
  const auto* const variable = std::ranges::find(kVariables, name, &Variable::name);
  if (variable == std::end(kVariables)) {
    settings.warnings.push_back(fmt::format("{} is ignored: there is no such setting; see `lanewise settings`", name));
  } else if (Settings changed = settings; variable->parse(value, changed)) {
    settings = std::move(changed);
  } else {
    settings.warnings.push_back(fmt::format("{}={} is ignored: it takes {}", name, value, variable->takes));
  }
}

Environment processEnvironment() {
  Environment environment;
  if (getauxval(AT_SECURE) != 0) return environment;  // The user must not steer a set-user-ID program.
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const Text text = *entry;
    if (const size_t equals = text.find('='); equals != Text::npos)
      environment.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return environment;
}

}  // namespace

Settings readSettings(const Environment& environment) {
  Settings settings;
  settings.cacheFolder = defaultCacheFolder(environment);
  settings.threads = availableCpus();
  settings.textureCacheMiB = std::min<uint64_t>(settings.textureCacheMiB, usableMemoryBytes() / 8 >> 20);
  for (const auto& [name, value] : environment) {
    constexpr Text kPrefix = "LANEWISE_";
    Text chosen = trimmed(value);
    // A process that asks Mesa for software rendering can use nothing but a CPU.
    if (name == "LANEWISE_DEVICE_TYPE" && chosen == "auto")
      chosen = asksMesaForSoftware(environment) ? "cpu" : "integrated";
    if (strncasecmp(name.c_str(), kPrefix.data(), kPrefix.size()) == 0 && !chosen.empty())
      apply(name, chosen, settings);
  }
  if (!settings.cacheFolder.empty() && settings.cacheMiB != 0) {
    settings.compiler.caches = {
        std::make_shared<compiler::DiskCache>(settings.cacheFolder, uint64_t{settings.cacheMiB} << 20)};
  }
  return settings;
}

Settings readSettings() {
  static std::mutex mutex;
  static std::set<std::string> printed;
  Settings settings = readSettings(processEnvironment());
  try {
    if (!settings.timeline.empty()) compiler::openTimeline(settings.timeline);
  } catch (const std::system_error& failure) {
    settings.warnings.emplace_back(failure.what());
  }
  const abi::ForkGuard guard;
  const std::lock_guard lock(mutex);
  for (const std::string& warning : settings.warnings) {
    if (printed.insert(warning).second) std::fprintf(stderr, "lanewise: warning: %s\n", warning.c_str());
  }
  return settings;
}

std::string settingsHelp() {
  std::string help;
  for (const Variable& variable : kVariables) {
    help += fmt::format("  {}: {}\n      {}\n", variable.name, variable.takes, variable.does);
  }
  return help;
}

}  // namespace lanewise::exec
