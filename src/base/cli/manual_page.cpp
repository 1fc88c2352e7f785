#include <fmt/format.h>

#include <cctype>

#include "base/cli/command_help.hpp"
#include "base/text.hpp"

namespace hone {
namespace {

constexpr std::string_view kExitStatusSection = R"(.SH EXIT STATUS
.TP
0
Done.
.TP
1
Failed.
.TP
2
Wrong usage.
.TP
130, 143
Interrupted, or asked to terminate.
)";

std::string roff(std::string_view text) {
  // At the start of a line, these would begin a request.
  const char* guard = text.starts_with('.') || text.starts_with('\'') ? "\\&" : "";
  return guard + with_escapes(text, {{'\\', "\\e"}, {'-', "\\-"}, {'\'', "\\(aq"}, {'\n', " "}});
}

std::string in_capitals(std::string text) {
  for (char& c : text) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return text;
}

std::string roff_form(const OptionHelp& option) {
  if (option.is_positional()) {
    return fmt::format("\\fI{}\\fR{}", roff(in_capitals(option.name)),
                       option.takes_many ? "..." : "");
  }
  const std::string flag = fmt::format("\\fB{}\\fR", roff(option.name));
  return option.value.empty() ? flag : fmt::format("{} \\fI{}\\fR", flag, roff(option.value));
}

std::string synopsis_line(const std::string& program, const CommandHelp& command) {
  std::string line = fmt::format("\\fB{} {}\\fR", roff(program), roff(command.name));
  bool has_more = false;
  for (const OptionHelp& option : command.options) {
    if (option.is_required) {
      line += ' ' + roff_form(option);
    } else if (option.is_positional()) {
      line += " [" + roff_form(option) + "]";
    } else {
      has_more = true;
    }
  }
  return ".TP\n" + line + (has_more ? " [\\fIOPTION\\fR...]\n" : "\n");
}

std::string option_paragraphs(const CommandHelp& command) {
  std::string text;
  for (const OptionHelp& option : command.options) {
    text += fmt::format(".TP\n{}\n{}\n", roff_form(option), roff(option.summary));
  }
  return text;
}

}  // namespace

std::string manual_page(const CommandHelp& program) {
  // With no date, so that every build gives the same page.
  std::string page = fmt::format(".TH {} 1 \"\" \"Hone {}\"\n.nh\n.ad l\n.SH NAME\n{} \\- {}\n",
                                 in_capitals(program.name), HONE_VERSION, roff(program.name),
                                 roff(program.summary));
  page += ".SH SYNOPSIS\n";
  for (const CommandHelp& command : program.commands) {
    page += synopsis_line(program.name, command) + roff(command.summary) + '\n';
  }
  page += ".SH OPTIONS\n.TP\n\\fB\\-h\\fR, \\fB\\-\\-help\\fR\n";
  page += "Print the help of the program or of a command\n" + option_paragraphs(program);
  for (const CommandHelp& command : program.commands) {
    if (command.options.empty()) continue;
    page += fmt::format(".SS {} {}\n{}", roff(program.name), roff(command.name),
                        option_paragraphs(command));
  }
  return fmt::format(
      "{}{}.SH SEE ALSO\n\\fB{}\\fR(1), and the manual in \\fIshare/doc/hone\\fR of the "
      "installation.\n",
      page, kExitStatusSection, program.name == "hone" ? "hone\\-db" : "hone");
}

}  // namespace hone
