// What every program shares: its command line as a table, --help, and errors as one line.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tools/common/exit_code.hpp"

namespace bnn {

struct Option {
  std::string name;   // "output", or "output,o" with a short form
  std::string value;  // such as "FILE"; empty for a switch
  std::string help;
  bool repeatable = false;

  std::string long_name() const { return name.substr(0, name.find(',')); }
};

struct OptionGroup {
  std::string title;
  std::vector<Option> options;
};

// The options that were given, by long name. Getters fail with a message that names the option.
struct Arguments {
  std::vector<std::string> positional;
  std::map<std::string, std::vector<std::string>> options;  // a switch has the value "true"
  // Where an option was set, such as "spec.toml, line 3", unless on the command line.
  std::map<std::string, std::string> origins;

  bool has(const std::string& name) const { return options.contains(name); }
  std::optional<std::string> text(const std::string& name) const;
  std::optional<std::int64_t> integer(const std::string& name, std::int64_t low,
                                      std::int64_t high) const;
  std::optional<double> number(const std::string& name, double low, double high) const;
  // The position of the option's value among `names`, in any letter case.
  std::optional<std::size_t> choice(const std::string& name,
                                    const std::vector<std::string>& names) const;
  // How a message names the option: "--epsilon", or "spec.toml, line 3: epsilon".
  std::string place(const std::string& name) const;
};

struct Command {
  std::string name;      // of a subcommand; empty when the program has only this command
  std::string synopsis;  // what follows the name, such as "MODEL.onnx [SPEC] [options]"
  std::string summary;
  int least_positional = 0;
  int most_positional = 0;
  std::vector<OptionGroup> groups;
  std::function<ExitCode(const Arguments&)> run;
};

struct ProgramDescription {
  std::string name;
  std::string summary;
  std::vector<Command> commands;
};

// The whole of main(): parses, answers --help and --version, runs, and reports errors.
int run_program(const ProgramDescription& program, int argc, char** argv);

}  // namespace bnn
