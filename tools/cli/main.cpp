#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "tools/cli/command.h"

namespace lanewise::cli {
namespace {

void declare(CLI::App& app, const Option& option) {
  const auto add = [&]<class Value>(Value* target) {
    if constexpr (std::is_same_v<Value, bool>) {
      return app.add_flag(option.name, *target, option.help);
    } else if constexpr (std::is_same_v<Value, std::vector<std::string>>) {
      return app.add_option(option.name, *target, option.help);
    } else {
      CLI::Option* added = app.add_option(option.name, *target, option.help);
      if constexpr (std::is_arithmetic_v<Value>) added->check(CLI::Range(0.0, 4e9).description(""));
      return *target > Value{} ? added->capture_default_str() : added;
    }
  };
  std::visit(add, option.target)->required(option.required);
}

int run(int argc, char** argv) {
  CLI::App app("Runs, compares and times Vulkan workloads, on the CPU with Lanewise or on any other driver.",
               "lanewise");
  app.set_version_flag("--version", LANEWISE_VERSION);
  app.require_subcommand(0, 1);
  for (const Subcommand& subcommand : subcommands()) {
    CLI::App* parser = app.add_subcommand(subcommand.name, subcommand.summary);
    for (const Option& option : subcommand.command->options()) declare(*parser, option);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kExitUsage;
  }
  for (const Subcommand& subcommand : subcommands()) {
    if (app.got_subcommand(subcommand.name)) return subcommand.command->run();
  }
  fmt::print(stderr, "{}", app.help());
  return kExitUsage;
}

}  // namespace
}  // namespace lanewise::cli

int main(int argc, char** argv) {
  try {
    return lanewise::cli::run(argc, argv);
  } catch (const std::exception& error) {
    std::fflush(stdout);
    std::fprintf(stderr, "lanewise: %s\n", error.what());
    return lanewise::cli::kExitUsage;
  }
}
