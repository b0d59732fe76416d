#include <fmt/format.h>

#include "command/cli/command.h"

namespace lanewise::cli {
namespace {

// {0} is the subcommands, and {1} the cases that set `options`. Where nothing matches, the shell offers files.
constexpr std::string_view kBash = R"(_lanewise() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} options= choices= i
  for ((i = 2; i < COMP_CWORD; ++i)); do
    [[ ${{COMP_WORDS[i]}} == -- ]] || continue
    ((i + 1 < COMP_CWORD)) || COMPREPLY=($(compgen -c -- "$word"))
    return
  done
  case ${{COMP_WORDS[1]}} in
{1}  esac
  [[ $word != -* ]] || choices="$options --help"
  ((COMP_CWORD > 1)) || choices="{0} --help --version"
  case ${{COMP_WORDS[COMP_CWORD - 1]}} in
    --driver | --against) choices=$("${{COMP_WORDS[0]}}" devices --names 2>/dev/null) ;;
  esac
  COMPREPLY=($(compgen -W "$choices" -- "$word"))
}}
complete -o default -F _lanewise lanewise
)";

// "--output" of "-o,--output". Empty for what is no option.
std::string longName(const Option& option) {
  const size_t start = option.name.find("--");
  return start == std::string::npos || option.name == "--" ? "" : option.name.substr(start);
}

std::string bashScript() {
  std::vector<std::string> names;
  std::string cases;
  for (const Subcommand& subcommand : subcommands()) {
    names.push_back(subcommand.name);
    std::string options;
    for (const Option& option : subcommand.command->options())
      options += longName(option).empty() ? "" : " " + longName(option);
    cases += fmt::format("    {}) options='{}' ;;\n", subcommand.name, options);
  }
  return fmt::format(kBash, fmt::join(names, " "), cases);
}

std::string quotedForFish(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return quoted + "'";
}

std::string fishScript() {
  std::string script;
  for (const Subcommand& subcommand : subcommands()) {
    script += fmt::format("complete -c lanewise -f -n __fish_use_subcommand -a {} -d {}\n", subcommand.name,
                          quotedForFish(subcommand.summary));
    for (const Option& option : subcommand.command->options()) {
      const std::string name = longName(option);
      if (name.empty()) continue;
      const bool takesDriver = name == "--driver" || name == "--against";
      script += fmt::format("complete -c lanewise -n '__fish_seen_subcommand_from {}' -l {} -d {}{}{}\n",
                            subcommand.name, name.substr(2), quotedForFish(option.help),
                            std::holds_alternative<bool*>(option.target) ? "" : " -r",
                            takesDriver ? " -a '(lanewise devices --names)'" : "");
    }
  }
  return script;
}

class Completion : public Command {
 public:
  std::vector<Option> options() override { return {{"shell", &shell_, "bash, zsh or fish", true}}; }

  int run() override {
    if (shell_ != "bash" && shell_ != "zsh" && shell_ != "fish")
      throw std::invalid_argument(fmt::format("the shell must be bash, zsh or fish, not {}", shell_));
    if (shell_ == "zsh")
      fmt::print("autoload -U +X compinit bashcompinit\n(($+functions[compdef])) || compinit\nbashcompinit\n");
    fmt::print("{}", shell_ == "fish" ? fishScript() : bashScript());
    return 0;
  }

 private:
  std::string shell_;
};

const Registration<Completion> kCompletion("completion", "Print a script that lets a shell complete this command",
                                           {{"bash > ~/.local/share/bash-completion/completions/lanewise",
                                             "Complete subcommands, options and drivers in every new bash"}});

}  // namespace
}  // namespace lanewise::cli
