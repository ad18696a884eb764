#include "tools/common/program.hpp"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <system_error>

#include "formats/stream/output.hpp"
#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"
#include "tools/common/help.hpp"

namespace bnn {

namespace {

namespace po = boost::program_options;

using OptionsByName = std::map<std::string, Option>;

OptionsByName options_of(const Command& command) {
  OptionsByName options = {{"help", {"help,h"}}, {"version", {"version"}}};
  for (const OptionGroup& group : command.groups) {
    for (const Option& option : group.options) options[option.long_name()] = option;
  }
  return options;
}

std::vector<po::option> split_words(const OptionsByName& options,
                                    const std::vector<std::string>& words) {
  po::options_description description;
  std::vector<std::string> flags;
  for (const auto& [name, option] : options) {
    flags.push_back("--" + name);
    if (option.value.empty()) {
      description.add_options()(option.name.c_str(), "");
    } else {
      description.add_options()(option.name.c_str(), po::value<std::string>(), "");
    }
  }
  const int style = po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
  try {
    return po::command_line_parser(words).options(description).style(style).run().options;
  } catch (const po::unknown_option& error) {
    const std::string word = error.get_option_name();
    const std::string flag = word.substr(0, word.find('='));
    const std::string hint = suggestion(flag, flags);
    fail("unknown option '{}'{}", excerpt(flag), hint.empty() ? "; --help lists them" : hint);
  }
}

Arguments parse_arguments(const Command& command, const std::vector<std::string>& words) {
  const OptionsByName options = options_of(command);
  Arguments arguments;
  for (const po::option& found : split_words(options, words)) {
    if (found.position_key >= 0) {
      arguments.positional.push_back(found.value.front());
      continue;
    }
    const Option& option = options.at(found.string_key);
    const std::string value = found.value.empty() ? "true" : found.value.front();
    if (value.empty() || (value.starts_with("--") && found.original_tokens.size() > 1)) {
      fail("--{}: its value is missing; give {} after it", found.string_key, option.value);
    }
    if (arguments.has(found.string_key) && !option.repeatable && !option.value.empty()) {
      fail("--{}: given twice; keep one", found.string_key);
    }
    arguments.options[found.string_key].push_back(value);
  }
  return arguments;
}

const Command& find_command(const ProgramDescription& program, const std::string& word) {
  std::vector<std::string> names;
  for (const Command& command : program.commands) {
    if (command.name.empty() || command.name == word) return command;
    names.push_back(command.name);
  }
  fail("{}; the commands are {}",
       word.empty() ? "a command is missing" : fmt::format("unknown command '{}'", excerpt(word)),
       join(names, ", "));
}

ExitCode print_text(const std::string& text) {
  write_file("-", text);
  return ExitCode::Success;
}

ExitCode dispatch(const ProgramDescription& program, std::vector<std::string> words) {
  const std::string first = words.empty() ? "" : words.front();
  const std::string version = fmt::format("{} {}\n", program.name, BNN_VERSION);
  const bool has_commands = !program.commands.front().name.empty();
  if (first == "--manual") return print_text(manual_page(program));
  if (first == "--completion") return print_text(bash_completion(program));
  if (first == "--version") return print_text(version);
  if (has_commands && (first == "--help" || first == "-h")) {
    return print_text(help_text(program, nullptr));
  }

  const Command& command = find_command(program, first);
  if (has_commands) words.erase(words.begin());
  const Arguments arguments = parse_arguments(command, words);
  if (arguments.has("help")) return print_text(help_text(program, &command));
  if (arguments.has("version")) return print_text(version);
  const std::string usage =
      fmt::format("usage: {} {} (see --help)", invocation(program, command), command.synopsis);
  if (arguments.positional.size() < command.least_positional) {
    fail("an argument is missing; {}", usage);
  }
  if (arguments.positional.size() > command.most_positional) {
    fail("'{}' is one argument too many; {}", arguments.positional[command.most_positional], usage);
  }
  return command.run(arguments);
}

[[noreturn]] void fail_on_standard_output(int error) {
  if (error == EPIPE) throw ClosedPipe();
  fail("standard output: cannot write it: {}", std::strerror(error));
}

// Programs print with stdio, whose errors may show late or as fmt's exceptions.
ExitCode dispatch_and_flush(const ProgramDescription& program, std::vector<std::string> words) {
  try {
    const ExitCode code = dispatch(program, std::move(words));
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) fail_on_standard_output(errno);
    return code;
  } catch (const std::system_error& error) {
    if (std::ferror(stdout) != 0) fail_on_standard_output(error.code().value());
    throw;
  }
}

void report_error(const std::string& program, std::string message) {
  // Names from files must neither break the line nor steer the terminal.
  const auto is_control = [](unsigned char letter) { return letter < ' ' || letter == 0x7F; };
  std::replace_if(message.begin(), message.end(), is_control, ' ');
  std::fprintf(stderr, "%s: %s\n", program.c_str(), message.c_str());
}

// Page faults would take a quarter of a short run. So the heap's first megabytes come in huge
// pages, and what is freed there is used again. Each call is only advice.
void prepare_heap() {
  constexpr int kMegabyte = 1 << 20, kAtFirst = 64 * kMegabyte;
  mallopt(M_MMAP_THRESHOLD, kAtFirst / 2);
  mallopt(M_TRIM_THRESHOLD, 2 * kAtFirst);
  mallopt(M_TOP_PAD, kAtFirst);
  char* const start = static_cast<char*>(sbrk(0));
  void* volatile const probe = std::malloc(kMegabyte);
  std::free(probe);
  madvise(start, static_cast<char*>(sbrk(0)) - start, MADV_HUGEPAGE);
  mallopt(M_TOP_PAD, kMegabyte);
}

}  // namespace

int run_program(const ProgramDescription& program, int argc, char** argv) {
  prepare_heap();
  // As errors from write(), these unwind the stack, which removes unfinished files.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return static_cast<int>(dispatch_and_flush(program, {argv + 1, argv + argc}));
  } catch (const ClosedPipe&) {
    std::signal(SIGPIPE, SIG_DFL);
    std::raise(SIGPIPE);
  } catch (const std::bad_alloc&) {
    report_error(program.name, "out of memory; narrow the query or allow more memory");
  } catch (const std::exception& error) {
    report_error(program.name, error.what());
  }
  return static_cast<int>(ExitCode::Error);
}

}  // namespace bnn
