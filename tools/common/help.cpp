#include "tools/common/help.hpp"

#include <fmt/core.h>

#include <utility>

#include "formats/stream/text.hpp"

namespace bnn {

namespace {

constexpr std::size_t kHelpWidth = 80;
constexpr std::size_t kHelpIndent = 26;

// Continues `start` with the words of `text`, in lines that are indented by `indent`.
std::string wrapped(std::string start, std::string_view text, std::size_t indent) {
  std::string lines;
  std::string line = std::move(start);
  for (const std::string_view word : split(text, ' ')) {
    const bool first = lines.empty() && word.data() == text.data();
    const bool full =
        first ? !line.empty() && line.size() + 2 > indent : line.size() + word.size() >= kHelpWidth;
    if (full) lines += std::exchange(line, "") + "\n";
    line.resize(first || full ? indent : line.size() + 1, ' ');
    line += word;
  }
  return lines + line + "\n";
}

std::string spelling(const Option& option) {
  const auto names = split(option.name, ',');
  return fmt::format("{}--{}{}{}", names.size() > 1 ? fmt::format("-{}, ", names[1]) : "", names[0],
                     option.value.empty() ? "" : " ", option.value);
}

std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char letter : text) {
    escaped += letter == '\\' ? "\\e" : letter == '-' ? "\\-" : std::string(1, letter);
  }
  return escaped;
}

}  // namespace

std::string invocation(const ProgramDescription& program, const Command& command) {
  return command.name.empty() ? program.name : program.name + " " + command.name;
}

std::string help_text(const ProgramDescription& program, const Command* command) {
  if (command == nullptr) {
    std::string text = fmt::format("Usage: {} COMMAND [options]\n\n{}\nCommands:\n", program.name,
                                   wrapped("", program.summary, 0));
    for (const Command& each : program.commands)
      text += wrapped("  " + each.name, each.summary, 14);
    return text + fmt::format("\n'{} COMMAND --help' lists a command's options.\n", program.name);
  }
  std::string text =
      fmt::format("Usage: {} {}\n\n{}", invocation(program, *command), command->synopsis,
                  wrapped("", command->summary.empty() ? program.summary : command->summary, 0));
  for (const OptionGroup& group : command->groups) {
    text += fmt::format("\n{}:\n", group.title);
    for (const Option& option : group.options) {
      text += wrapped("  " + spelling(option), option.help, kHelpIndent);
    }
  }
  return text + "\n" + wrapped("  -h, --help", "show this text", kHelpIndent) +
         wrapped("  --version", "show the version", kHelpIndent);
}

std::string manual_page(const ProgramDescription& program) {
  std::string page = fmt::format(
      ".TH {0} 1 \"\" \"bnn2cnf {1}\" \"User Commands\"\n.SH NAME\n"
      "{0} \\- {2}\n.SH SYNOPSIS\n",
      program.name, BNN_VERSION, roff(program.summary));
  for (const Command& command : program.commands) {
    page += fmt::format(".B {}\n{}\n.br\n", invocation(program, command), roff(command.synopsis));
  }
  for (const Command& command : program.commands) {
    page += fmt::format(".SH {}\n{}\n",
                        command.name.empty() ? "DESCRIPTION" : invocation(program, command),
                        roff(command.summary.empty() ? program.summary : command.summary));
    for (const OptionGroup& group : command.groups) {
      page += fmt::format(".SS {}\n", roff(group.title));
      for (const Option& option : group.options) {
        page += fmt::format(".TP\n.B {}\n{}\n", roff(spelling(option)), roff(option.help));
      }
    }
  }
  return page;
}

std::string bash_completion(const ProgramDescription& program) {
  std::string cases;
  std::vector<std::string> commands;
  for (const Command& command : program.commands) {
    std::string flags = "--help --version";
    for (const OptionGroup& group : command.groups) {
      for (const Option& option : group.options) flags += " --" + option.long_name();
    }
    if (!command.name.empty()) commands.push_back(command.name);
    cases += fmt::format("      {}) words='{}' ;;\n", commands.empty() ? "*" : command.name, flags);
  }
  return fmt::format(R"(_{0}() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words=
  if [[ $word == -* ]]; then
    case ${{COMP_WORDS[1]}} in
{1}    esac
  elif ((COMP_CWORD == 1)); then
    words='{2}'
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _{0} {0}
)",
                     program.name, cases, join(commands, " "));
}

}  // namespace bnn
