#include "tuner/commands/application/application.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"
#include "tuner/commands/application/call_summary.hpp"
#include "tuner/commands/application/watched_program.hpp"

// Whatever these commands say goes to standard error, since standard output is the application's.
namespace hone {
namespace {

namespace fs = std::filesystem;

void report_served(const Watched& program) {
  std::uint64_t served = 0;
  for (const preload::Tally& tally : program.tallies) served += tally.served;
  std::string remarks = remarks_on(program);
  if (program.log->winners_applied > 0) {
    remarks += fmt::format("CLBlast was given {} for its own kernels.\n",
                           counted(program.log->winners_applied, "winner"));
  }
  fmt::print(stderr, "hone: served {} of {}, with {:.0f}% of the products' work\n{}{}", served,
             counted(program.log->calls, "call"),
             std::floor(100 * shares_of_work(program.tallies)[preload::Outcome::kServed] + 1e-6),
             remarks, call_tables(program.tallies, true));
}

void explain_if_little_was_served(const Watched& program, const ApplicationOptions& options) {
  using preload::Outcome;
  std::map<Outcome, double> shares = shares_of_work(program.tallies);
  const double served = shares[Outcome::kServed];
  shares.erase(Outcome::kServed);
  if (shares.empty() || served >= 0.5) return;
  std::string command;
  for (const std::string& word : options.command) command += ' ' + printable(shell_word(word));
  const std::string results = printable(shell_word(options.results.string()));
  const Outcome reason =
      std::ranges::max_element(shares, {}, [](const auto& share) { return share.second; })->first;
  std::string text = fmt::format(
      "their shapes were not tuned. Next:\n  hone record --{}\n  hone tune gemm --problems "
      "calls.csv --out {}",
      command, results);
  if (reason != Outcome::kNotTimed) {
    text = fmt::format("{}. To see which:\n  hone run --results {} --report --{}",
                       reason == Outcome::kNotFaster
                           ? "Hone's kernel was not clearly faster at their shapes"
                           : "Hone cannot take such calls, as where c overlaps a or b",
                       results, command);
  }
  fmt::print(
      stderr,
      "hone: served {:.0f}% of the products' work. Most products went to CLBlast, since {}\n",
      100 * served, text);
}

}  // namespace

void require_program(const ApplicationOptions& options, const char* command) {
  if (options.command.empty()) {
    throw UsageError("name the program after --, as in: hone {} -- ./app ARGUMENTS", command);
  }
}

std::string remarks_on(const Watched& program) {
  std::string text;
  if (program.log->failed_products > 0) {
    text += fmt::format("CLBlast returned an error for {}.\n",
                        counted(program.log->failed_products, "product"));
  }
  std::uint64_t unlisted = program.log->calls;
  for (const preload::Tally& tally : program.tallies) unlisted -= std::min(unlisted, tally.calls);
  if (unlisted > 0) {
    text += fmt::format("There were too many different shapes to list {}.\n",
                        counted(unlisted, "call"));
  }
  return text;
}

int run_application(const ApplicationOptions& options) {
  Variables variables = preloading_variables();
  variables[preload::kResultsVariable] = fs::absolute(options.results).string();
  variables[preload::kServeAllVariable] = options.serve_all ? "1" : "";
  if (options.print_environment) {
    for (const auto& [name, value] : variables) {
      if (!value.empty()) fmt::print("{}={}\n", name, shell_word(value));
    }
    return 0;
  }
  require_program(options, "run");
  std::error_code ignored;
  const bool lacks_results = !options.serve_all && !fs::exists(options.results, ignored);
  if (lacks_results) {
    fmt::print(stderr, "hone: warning: there is no folder {}, so every call is left to CLBlast\n",
               printable(options.results.string()));
  }

  const Watched program = watch_program(options.command, variables, lacks_results);
  if (program.log->calls > 0 && options.report) report_served(program);
  // A warning has told the reason already, and winners for the library's kernels act on every call.
  if (!program.log->has_warned && program.log->winners_applied == 0)
    explain_if_little_was_served(program, options);
  if (program.log->calls == 0 && program.has_started && !program.log->has_warned) {
    fmt::print(stderr, "{}", kNoCallSeen);
  }
  return end_like(program);
}

}  // namespace hone
