// What every program shares: its command line as a table, --help, and errors as one line.
#pragma once

#include <cstdint>
#include <filesystem>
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

  bool has(const std::string& name) const { return options.contains(name); }
  std::vector<std::string> all(const std::string& name) const;
  std::optional<std::string> text(const std::string& name) const;
  std::filesystem::path path(const std::string& name) const { return text(name).value_or(""); }
  std::optional<std::int64_t> integer(const std::string& name, std::int64_t low,
                                      std::int64_t high) const;
  std::optional<double> number(const std::string& name, double low, double high) const;
  // The one of `names` that the option gives, in any letter case.
  std::optional<std::string> choice(const std::string& name,
                                    const std::vector<std::string>& names) const;
  // Fails if the option is given although `clashes`.
  void refuse(const std::string& name, bool clashes, std::string_view reason) const;
};

// One value of the option `name`, such as an entry of its list.
std::int64_t option_integer(const std::string& name, std::string_view text, std::int64_t low,
                            std::int64_t high);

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
