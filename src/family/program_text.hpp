#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/values.hpp"

namespace hone {

// With blanks in place of comments, literals and line continuations, so that positions still hold.
std::string bare_code(std::string_view source);

// A compiler's options, each as it is written. -D and -I keep the word that follows them.
std::vector<std::string> split_options(std::string_view options);
// What follows the flag, without quotes, if the option has that flag.
std::optional<std::string> option_value(std::string_view option, std::string_view flag);

// One "#define NAME VALUE" line for each.
std::string define_lines(const NamedValues& values);

// With the bodies of the other kernels emptied. A file of several kernels otherwise costs several
// times the compiling, and each kernel is optimised on its own in any case.
std::string with_only_kernels(std::string_view source, const std::set<std::string>& wanted);

// The body once for each variant, with its macros undone and its top-level names given the
// variant's suffix, after one copy of the preamble. Starting a compiler costs more than a small
// kernel does. Nothing if the body does something that cannot be undone.
std::optional<std::string> shared_program(std::string_view preamble, std::string_view body,
                                          const std::vector<NamedValues>& variants);

inline constexpr std::string_view kVariantMark = "_variant";
std::string variant_suffix(std::size_t index);

}  // namespace hone
