#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "command/cli/workloads.h"

namespace lanewise::cli {
namespace {

CLI::Option* add(CLI::App& app, const Option& option, bool& flag) {
  return app.add_flag(option.name, flag, option.help);
}

// An option that may be repeated takes one value each time, unless it is a list by nature.
CLI::Option* add(CLI::App& app, const Option& option, std::vector<std::string>& values) {
  return app.add_option(option.name, values, option.help)->allow_extra_args(!option.repeated);
}

CLI::Option* add(CLI::App& app, const Option& option, std::string& text) {
  return app.add_option(option.name, text, option.help)->default_str(text);
}

template <class Number>
CLI::Option* add(CLI::App& app, const Option& option, Number& number) {
  CLI::Option* added = app.add_option(option.name, number, option.help)->check(CLI::Range(0.0, 4e9).description(""));
  if constexpr (std::is_arithmetic_v<Number>) added->default_str(number > 0 ? fmt::format("{}", number) : "");
  return added;
}

void declare(CLI::App& app, const Option& option) {
  std::visit([&](auto* target) { return add(app, option, *target); }, option.target)
      ->required(option.required)
      ->group(option.group);
}

std::string describe(const Subcommand& subcommand, const Example& example) {
  return fmt::format("  lanewise {}{}{}\n      {}\n", subcommand.name, example.arguments.empty() ? "" : " ",
                     example.arguments, example.effect);
}

int run(int argc, char** argv) {
  CLI::App app("Runs, compares and times Vulkan workloads, on the CPU with Lanewise or on any other driver.",
               "lanewise");
  app.set_version_flag("--version", "lanewise " LANEWISE_VERSION);
  app.require_subcommand(0, 1);
  std::string overview = "Examples (each subcommand's --help has more):\n";
  for (const Subcommand& subcommand : subcommands()) {
    CLI::App* parser = app.add_subcommand(subcommand.name, subcommand.summary);
    std::string examples = "Examples:\n";
    for (const Option& option : subcommand.command->options()) {
      if (option.name != "--") {
        declare(*parser, option);
        continue;
      }
      examples.insert(0, fmt::format("After --:\n  {}\n\n", option.help));
      char** dashes = std::find(argv, argv + argc, option.name);
      if (dashes + 1 >= argv + argc || argv[1] != subcommand.name || namesWorkloads(dashes[1])) continue;
      std::get<std::vector<std::string>*>(option.target)->assign(dashes + 1, argv + argc);
      argc = static_cast<int>(dashes - argv);
    }
    for (const Example& example : subcommand.examples) examples += describe(subcommand, example);
    parser->footer(examples);
    overview += describe(subcommand, subcommand.examples.at(0));
  }
  app.footer(overview);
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
