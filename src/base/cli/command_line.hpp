#pragma once

#include <CLI/CLI.hpp>

#include <cerrno>
#include <cstdio>
#include <map>
#include <system_error>

#include "base/cli/command_help.hpp"
#include "base/error.hpp"
#include "base/os/system.hpp"
#include "base/text.hpp"

// What both programs do around their commands. Include it from main.cpp alone: CLI11 is slow to
// compile.
namespace hone {

// Names the first word that the command does not know, and the nearest one that it does.
inline std::string explain_extra_words(const CLI::App& app) {
  const CLI::App& command = app.get_subcommands().empty() ? app : *app.get_subcommands().front();
  const std::string word = app.remaining(true).front();
  std::vector<std::string> names;
  if (word.starts_with('-')) {
    for (const CLI::Option* option : command.get_options()) {
      if (option->get_group().empty()) continue;
      for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
    }
    return unknown_name("flag", word.substr(0, word.find('=')), names);
  }
  for (const CLI::App* known : command.get_subcommands({})) {
    if (!known->get_group().empty()) names.push_back(known->get_name());
  }
  return unknown_name(names.empty() ? "argument" : "command", word, names);
}

// What a shell offers for an option, by the option's name without dashes.
using Choices = std::map<std::string, std::vector<std::string>>;

// Without --help, and without what --help hides.
inline CommandHelp help_of(const CLI::App& app, Choices& choices) {
  CommandHelp help{app.get_name(), app.get_description(), {}, {}};
  for (const CLI::Option* option : app.get_options()) {
    if (option->get_group().empty() || option == app.get_help_ptr()) continue;
    const bool takes_value = option->get_items_expected_max() > 0;
    help.options.push_back({option->get_name(), takes_value ? option->get_type_name() : "",
                            option->get_description(), option->get_required(),
                            option->get_items_expected_max() > 1,
                            choices[option->get_single_name()]});
    if (takes_value && !option->get_default_str().empty()) {
      help.options.back().summary += " (default: " + option->get_default_str() + ")";
    }
  }
  for (const CLI::App* command : app.get_subcommands({})) {
    if (!command->get_group().empty()) help.commands.push_back(help_of(*command, choices));
  }
  return help;
}

// Parses, which runs the command's callback, and turns errors into a sentence and an exit status.
// A callback reports any other status through `status`.
inline int run_command_line(CLI::App& app, int argc, const char* const* argv, const int& status,
                            Choices (*make_choices)()) {
  const auto complain = [&](const std::string& message, int code) {
    os::write_error(fmt::format("{}: {}\n", app.get_name(), message));
    return code;
  };
  // On Windows too, a word that starts with a slash is a path.
  app.allow_windows_style_options(false);
  for (CLI::App* command : app.get_subcommands({})) command->allow_windows_style_options(false);
  // The build uses these two to make the files that it installs.
  const CLI::Option* manual = app.add_flag("--print-manual")->group("");
  std::string shell;
  app.add_option("--print-completion", shell)->group("");
  try {
    app.parse(argc, argv);
    Choices choices = app.get_subcommands().empty() ? make_choices() : Choices();
    if (manual->count() > 0) {
      fmt::print("{}", manual_page(help_of(app, choices)));
    } else if (!shell.empty()) {
      fmt::print("{}", completion_script(help_of(app, choices), shell));
    } else if (app.get_subcommands().empty()) {
      os::write_error(app.help());
      return kExitUsage;
    }
    // A reader that has had enough, such as `head`, is no failure.
    if (std::fflush(stdout) != 0 && errno != EPIPE) throw Error("cannot write to standard output");
    return status;
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const bool has_extras = !app.remaining(true).empty();
    return complain(has_extras ? explain_extra_words(app) : error.what(), kExitUsage);
  } catch (const UsageError& error) {
    return complain(error.what(), kExitUsage);
  } catch (const std::system_error& error) {
    // The command was cut short, so this is the status that the pipe's signal would have given.
    constexpr int kExitBrokenPipe = 141;
    if (error.code() == std::errc::broken_pipe) return kExitBrokenPipe;
    return complain(error.what(), kExitFailed);
  } catch (const std::exception& error) {
    return complain(error.what(), kExitFailed);
  }
}

}  // namespace hone
