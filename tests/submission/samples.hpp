#pragma once

#include "results/result.hpp"
#include "tests/support/support.hpp"

namespace hone::test {

inline constexpr const char* kHostileName = R"(<script>alert(1)</script> "A" & B)";

// Made-up times for some members of the family's space. The winner is a random safe one of them, so
// that it is seldom the fastest.
Result sample_result(const std::string& family, const std::string& kernel_set,
                     std::uint64_t seed = 1, Precision precision = Precision::kSingle);

// The same, tuned for the family's sizes and for smaller ones, which have another winner.
Result sample_with_problems(const std::string& family, const std::string& kernel_set);

// A file of CLBlast's tuner for the same device. The first configuration is the fastest.
std::string clblast_text(const std::string& kernel_family, const NamedValues& sizes,
                         const std::vector<NamedValues>& configurations);

// At its proper place below `folder`.
std::filesystem::path save(const Result& result, const std::filesystem::path& folder);

// Runs a command in `folder`, with a git that knows nothing of this machine's settings.
Outcome run_in(const std::filesystem::path& folder, const std::vector<std::string>& command,
               std::map<std::string, std::string> environment = {});
Outcome hone_db(const std::filesystem::path& folder, std::vector<std::string> arguments);
// The output. A failure fails the test.
std::string git(const std::filesystem::path& folder, std::vector<std::string> arguments);

}  // namespace hone::test
