#pragma once

#include <fmt/core.h>

#include <set>
#include <string>

namespace hone {

// Sentences for the user, each said once and in an order that the input's order does not change.
struct Remarks {
  std::set<std::string> notes;
  std::set<std::string> warnings;

  template <typename... Args>
  void note(fmt::format_string<Args...> format, Args&&... args) {
    notes.insert(fmt::format(format, std::forward<Args>(args)...));
  }

  template <typename... Args>
  void warn(fmt::format_string<Args...> format, Args&&... args) {
    warnings.insert(fmt::format(format, std::forward<Args>(args)...));
  }

  void add(const Remarks& other) {
    notes.insert(other.notes.begin(), other.notes.end());
    warnings.insert(other.warnings.begin(), other.warnings.end());
  }
};

// To standard error.
inline void print_remarks(const Remarks& remarks) {
  for (const std::string& note : remarks.notes) fmt::print(stderr, "note: {}\n", note);
  for (const std::string& warning : remarks.warnings) fmt::print(stderr, "warning: {}\n", warning);
}

}  // namespace hone
