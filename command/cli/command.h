// A subcommand of `lanewise`. Each lives in its own file, and joins the program with one statement:
//   const Registration<Devices> kDevices("devices", "List the drivers found", {{"--names", "Print names alone"}});
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace lanewise::cli {

// One option, such as "--driver" or "-j,--jobs", or with a name that has no dash, the positional arguments. The one
// named "--" takes all that follows those two dashes.
struct Option {
  using Variable = std::variant<bool*, uint32_t*, double*, std::optional<uint32_t>*, std::optional<double>*,
                                std::string*, std::vector<std::string>*>;

  std::string name;
  Variable target;
  std::string help;
  bool required = false;
  std::string group = "Options";  // Its heading in the help.
  bool repeated = false;          // A list is filled by repeating the option, with one value each time.
};

constexpr int kExitFailed = 1, kExitUsage = 2;

class Command {
 public:
  virtual ~Command() = default;
  virtual std::vector<Option> options() = 0;
  // Returns the exit status. An exception is reported as an error of use.
  virtual int run() = 0;
};

struct Example {
  std::string arguments;  // After the subcommand's name.
  std::string effect;
};

struct Subcommand {
  std::string name, summary;
  std::vector<Example> examples;
  std::unique_ptr<Command> command;
};

inline std::vector<Subcommand>& subcommands() {
  static std::vector<Subcommand> all;
  return all;
}

template <class Type>
struct Registration {
  Registration(const char* name, const char* summary, std::vector<Example> examples) {
    subcommands().push_back({name, summary, std::move(examples), std::make_unique<Type>()});
  }
};

}  // namespace lanewise::cli
