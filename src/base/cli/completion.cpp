#include <fmt/format.h>

#include "base/cli/command_help.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace hone {
namespace {

// What a shell can offer as an option's value.
struct Offer {
  enum class Paths { kNone, kFolders, kAll };
  Paths paths = Paths::kNone;
  std::string words;  // with blanks between them
};

Offer offer_for(const OptionHelp& option) {
  std::vector<std::string> words = option.choices;
  // In "INDEX|NAME|all", capitals stand for something and the rest is meant as it is.
  for (const std::string& word : split(option.value, '|')) {
    if (is_identifier(word) && word == lower_case(word)) words.push_back(word);
  }
  if (!words.empty()) return {Offer::Paths::kNone, join(words, " ")};
  if (option.value == "DIR" || option.value == "CHECKOUT") return {Offer::Paths::kFolders, ""};
  const bool is_path = option.value.starts_with("FILE") || option.is_positional();
  return {is_path ? Offer::Paths::kAll : Offer::Paths::kNone, ""};
}

// In the one way that all three shells read alike.
std::string completion_word(std::string_view text) {
  return fmt::format("'{}'", with_escapes(text, {{'\'', R"('\'')"}, {'\\', R"('\\')"}}));
}

std::string bash_action(const Offer& offer) {
  if (offer.paths == Offer::Paths::kNone) return "offer=(-W " + completion_word(offer.words) + ")";
  return offer.paths == Offer::Paths::kFolders ? "offer=(-d)" : "offer=(-f)";
}

// The cases of "command previous-word current-word".
std::string bash_cases(const CommandHelp& command) {
  std::string cases;
  std::string flags = "--help";
  std::string otherwise;
  for (const OptionHelp& option : command.options) {
    const std::string action = bash_action(offer_for(option));
    if (option.is_positional()) {
      otherwise = fmt::format("    '{} '*) {} ;;\n", command.name, action);
      continue;
    }
    flags += " " + option.name;
    if (option.value.empty()) continue;
    cases += fmt::format("    '{} {} '*) {} ;;\n", command.name, option.name, action);
  }
  return cases +
         fmt::format("    '{} '*{}) offer=(-W '{}') ;;\n", command.name,
                     otherwise.empty() ? "" : "' -'*", flags) +
         otherwise;
}

std::string bash_script(const CommandHelp& program) {
  std::string first_words = "--help";
  std::string cases;
  for (const OptionHelp& option : program.options) first_words += " " + option.name;
  for (const CommandHelp& command : program.commands) {
    first_words += " " + command.name;
    cases += bash_cases(command);
  }
  return fmt::format(R"sh(_{0}() {{
  local offer=(-W '')
  case "${{COMP_WORDS[1]}} $3 $2" in
{1}  esac
  ((COMP_CWORD > 1)) || offer=(-W '{2}')
  mapfile -t COMPREPLY < <(compgen "${{offer[@]}}" -- "$2")
}}
complete -o filenames -F _{0} {0}
)sh",
                     program.name, cases, first_words);
}

std::string zsh_specification(const OptionHelp& option) {
  const Offer offer = offer_for(option);
  const std::string action = offer.paths == Offer::Paths::kAll       ? "_files"
                             : offer.paths == Offer::Paths::kFolders ? "_files -/"
                             : offer.words.empty()                   ? " "
                                                                     : "(" + offer.words + ")";
  const char* repeats = option.takes_many ? "*" : "";
  if (option.is_positional()) return fmt::format("{}:{}:{}", repeats, option.name, action);
  const std::string summary =
      with_escapes(option.summary, {{'\\', "\\\\"}, {'[', "\\["}, {']', "\\]"}, {':', "\\:"}});
  std::string flag = fmt::format("{}{}[{}]", repeats, option.name, summary);
  if (option.value.empty()) return flag;
  return fmt::format("{}:{}:{}", flag, with_escapes(option.value, {{':', "\\:"}}), action);
}

std::string zsh_script(const CommandHelp& program) {
  std::string commands;
  std::string cases;
  for (const CommandHelp& command : program.commands) {
    commands += "\n    " + completion_word(command.name + ':' + command.summary);
    cases += fmt::format("  {}) _arguments '--help[Print help]'", command.name);
    for (const OptionHelp& option : command.options) {
      cases += " \\\n    " + completion_word(zsh_specification(option));
    }
    cases += " ;;\n";
  }
  return fmt::format(R"sh(#compdef {}
if ((CURRENT == 2)); then
  local -a known=({})
  _describe command known
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)sh",
                     program.name, commands, cases);
}

std::string fish_rule(const OptionHelp& option) {
  std::string rule;
  if (!option.is_positional()) {
    const bool is_long = option.name.starts_with("--");
    rule = fmt::format(" -{} {} -d {}", is_long ? 'l' : 's', option.name.substr(is_long ? 2 : 1),
                       completion_word(option.summary));
    if (option.value.empty()) return rule;
    rule += " -r";
  }
  const Offer offer = offer_for(option);
  if (offer.paths == Offer::Paths::kAll) return rule + " -F";
  const bool is_folder = offer.paths == Offer::Paths::kFolders;
  return rule + " -f -a " +
         completion_word(is_folder ? "(__fish_complete_directories)" : offer.words);
}

std::string fish_script(const CommandHelp& program) {
  const std::string start = "complete -c " + program.name;
  std::string script = start + " -f\n" + start + " -l help -d 'Print help'\n";
  for (const CommandHelp& command : program.commands) {
    script += fmt::format("{} -n __fish_use_subcommand -a {} -d {}\n", start, command.name,
                          completion_word(command.summary));
    for (const OptionHelp& option : command.options) {
      script += fmt::format("{} -n '__fish_seen_subcommand_from {}'{}\n", start, command.name,
                            fish_rule(option));
    }
  }
  return script;
}

}  // namespace

std::string completion_script(const CommandHelp& program, const std::string& shell) {
  if (shell == "bash") return bash_script(program);
  if (shell == "zsh") return zsh_script(program);
  if (shell == "fish") return fish_script(program);
  throw UsageError("{}", unknown_name("shell", shell, {"bash", "fish", "zsh"}));
}

}  // namespace hone
