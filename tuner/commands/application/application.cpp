#include "tuner/commands/application/application.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "tuner/commands/application/call_summary.hpp"
#include "tuner/commands/application/watched_program.hpp"

// Whatever these commands say goes to standard error, since standard output is the application's.
namespace hone {
namespace {

namespace fs = std::filesystem;

constexpr const char* kNoCallSeen =
    "hone: no call of CLBlast was seen; the program may not have used it, may have it linked in "
    "statically or reach it through dlsym, may be set-user-ID, or may have dropped LD_PRELOAD\n";

void require_program(const ApplicationOptions& options, const char* command) {
  if (options.command.empty()) {
    throw UsageError("name the program after --, as in: hone {} -- ./app ARGUMENTS", command);
  }
}

// The calls that the table of products leaves out.
std::string remarks_on(const Watched& program) {
  std::string text;
  if (program.failed_products > 0) {
    text += fmt::format("CLBlast returned an error for {}.\n",
                        counted(program.failed_products, "product"));
  }
  std::uint64_t unlisted = program.calls;
  for (const preload::Tally& tally : program.tallies) unlisted -= std::min(unlisted, tally.calls);
  if (unlisted > 0) {
    text += fmt::format("There were too many different shapes to list {}.\n",
                        counted(unlisted, "call"));
  }
  return text;
}

void write_record(const Watched& program, const fs::path& out) {
  const std::vector<preload::Tally> products = products_among(program.tallies);
  if (!products.empty()) replace_file(out, problems_file(products));

  const std::string file = printable(shell_word(out.string()));
  const std::string next =
      products.empty()
          ? fmt::format(
                "No call computed a matrix product, so {} was not written. To tune the "
                "library's own kernels:\n  hone tune --clblast CHECKOUT",
                file)
          : fmt::format("Wrote {} to {}. Next:\n  hone tune gemm --problems {}",
                        counted(products.size(), "shape"), file, file);
  fmt::print(stderr, "hone: the program made {} of CLBlast\n{}{}\n{}\n",
             counted(program.calls, "call"), remarks_on(program),
             call_tables(program.tallies, false), next);
}

void report_served(const Watched& program) {
  std::uint64_t served = 0;
  for (const preload::Tally& tally : program.tallies) served += tally.served;
  std::string remarks = remarks_on(program);
  if (program.winners_applied > 0) {
    remarks += fmt::format("CLBlast was given {} for its own kernels.\n",
                           counted(program.winners_applied, "winner"));
  }
  fmt::print(stderr, "hone: served {} of {}\n{}{}", served, counted(program.calls, "call"), remarks,
             call_tables(program.tallies, true));
}

}  // namespace

int record_application(const ApplicationOptions& options) {
  require_program(options, "record");
  Variables variables = preloading_variables();
  variables[preload::kResultsVariable] = "";
  // Before the program runs, since that may take long.
  if (fs::exists(options.out) && !fs::is_regular_file(options.out)) {
    throw UsageError("--out: {} is not a file", options.out.string());
  }
  { const StagedFile never_committed(options.out, ""); }

  const Watched program = watch_program(options.command, variables, false);
  if (program.calls > 0) {
    write_record(program, options.out);
  } else if (program.has_started) {
    fmt::print(stderr, "{}", kNoCallSeen);
  }
  return end_like(program);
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
  if (program.calls > 0 && options.report) report_served(program);
  if (program.calls == 0 && program.has_started && !program.has_warned) {
    fmt::print(stderr, "{}", kNoCallSeen);
  }
  return end_like(program);
}

}  // namespace hone
