#include <algorithm>
#include <cmath>
#include <random>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "family/family_reader.hpp"
#include "family/problems.hpp"
#include "preload/servings.hpp"
#include "tuner/commands/application/call_summary.hpp"
#include "tuner/commands/application/capture_folder.hpp"
#include "tuner/commands/application/watched_program.hpp"
#include "tuner/commands/commands.hpp"

// Whatever these commands say goes to standard error, since standard output is the application's.
namespace hone {
namespace {

namespace fs = std::filesystem;

constexpr const char* kNoCallSeen =
    "hone: no call of CLBlast was seen; the program may not have used it, may have it linked in "
    "statically, may be set-user-ID, or may have dropped LD_PRELOAD\n";

void require_program(const ApplicationOptions& options, const char* command) {
  if (options.command.empty()) {
    throw UsageError("name the program after --, as in: hone {} -- ./app ARGUMENTS", command);
  }
}

// The calls that the table of products leaves out.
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

// Returns what it did, and the command to go on with.
std::string store_products(const std::vector<preload::Tally>& products, fs::path out,
                           bool is_fresh) {
  lock_folder_of(out);
  std::string text = problems_file(products);
  std::string done = "Wrote";
  try {
    const std::string old = !is_fresh && fs::exists(out) ? read_text(out, kMaxProblemsBytes) : "";
    if (!trim(old).empty()) {
      text =
          merged_problems(old, text, out.string(), *find_builtin_family(preload::kProductFamily));
      done = "Added";
    }
  } catch (const Error& error) {
    done = fmt::format("The list stays as it is, since it cannot be read: {}\nWrote",
                       printable(error.what()));
    const fs::path stem = fs::path(out).replace_extension();
    for (int copy = 2; fs::exists(fs::symlink_status(out)); ++copy)
      out = fmt::format("{}-{}.csv", stem.string(), copy);
  }
  replace_file(out, text);
  return fmt::format("{0} {1} to {2}. Next:\n  hone tune gemm --problems {2}", done,
                     counted(products.size(), "shape"), printable(shell_word(out.string())));
}

std::string store_calls(const Watched& program, const ApplicationOptions& options) {
  const std::vector<preload::Tally> products = products_among(program.tallies);
  const std::string next = products.empty()
                               ? "No call computed a matrix product, so nothing was written. To "
                                 "tune the library's own kernels:\n  hone tune --clblast CHECKOUT"
                               : store_products(products, options.out, options.fresh);
  return fmt::format("hone: the program made {} of CLBlast\n{}{}\n{}\n",
                     counted(program.log->calls, "call"), remarks_on(program),
                     call_tables(program.tallies, false), next);
}

// Before the program runs, since that may take long.
void require_writable_file(const fs::path& out) {
  if (fs::exists(out) && !fs::is_regular_file(out))
    throw UsageError("--out: {} is not a file", out.string());
  const StagedFile never_committed(fs::path(out) += fmt::format(".{:x}", std::random_device()()),
                                   "");
}

void advise_on_capture(const std::string& kernel, const std::vector<std::string>& command) {
  std::string words;
  for (const std::string& word : command) words += ' ' + shell_word(word);
  if (printable(words) != words || words.size() > 200) words = " PROGRAM";
  fmt::print(stderr, "To tune the most costly kernel, capture it:\n  {}\n",
             printable(fmt::format("hone record --kernel {0} --out {0}-family --{1}",
                                   shell_word(kernel), words)));
}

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

int record_application(const ApplicationOptions& options) {
  require_program(options, "record");
  Variables variables = preloading_variables();
  variables[preload::kResultsVariable] = "";
  variables[preload::kRecordVariable] = "1";
  std::optional<CaptureFolder> captures;
  if (options.kernels.empty()) {
    require_writable_file(options.out);
  } else {
    variables.merge(captures.emplace(options.out, options.kernels).variables());
  }

  const Watched program = watch_program(options.command, variables, false);
  const std::vector<KernelUsage> kernels = kernels_in(program.log->device);
  const std::string tables = device_tables(program.log->device, program.seconds);
  // Nothing is printed until all is stored, since printing may fail.
  std::string stored;
  if (captures && program.has_started) stored = captures->keep_most_costly(kernels);
  if (!captures && program.log->calls > 0) stored = store_calls(program, options);
  captures.reset();
  if (tables.empty() && program.log->calls == 0 && program.has_started)
    fmt::print(stderr, "hone: no work of OpenCL was seen\n{}", kNoCallSeen);
  fmt::print(stderr, "{}{}", tables, stored);
  if (stored.empty() && !kernels.empty()) advise_on_capture(kernels[0].name, options.command);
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
