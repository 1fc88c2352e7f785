#pragma once

#include <string>
#include <vector>

// A program's command line as plain data, and the texts made from it for `man` and for shells.
namespace hone {

struct OptionHelp {
  std::string name;   // "--out" or "-m", or without a dash for a positional one
  std::string value;  // what it takes, such as "DIR" or "LIST|all"; may be empty
  std::string summary;
  bool is_required = false;
  bool takes_many = false;
  std::vector<std::string> choices;  // for a shell to offer

  bool is_positional() const { return !name.starts_with('-'); }
};

struct CommandHelp {
  std::string name;
  std::string summary;
  std::vector<OptionHelp> options;
  std::vector<CommandHelp> commands;
};

// In roff, for section 1.
std::string manual_page(const CommandHelp& program);

// `shell` is bash, zsh or fish.
std::string completion_script(const CommandHelp& program, const std::string& shell);

}  // namespace hone
