#include <random>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "family/family_reader.hpp"
#include "family/problems.hpp"
#include "preload/servings.hpp"
#include "tuner/commands/application/application.hpp"
#include "tuner/commands/application/call_summary.hpp"
#include "tuner/commands/application/watched_program.hpp"

namespace hone {
namespace {

namespace fs = std::filesystem;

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

void write_record(const Watched& program, const ApplicationOptions& options) {
  const std::vector<preload::Tally> products = products_among(program.tallies);
  const std::string next = products.empty()
                               ? "No call computed a matrix product, so nothing was written. To "
                                 "tune the library's own kernels:\n  hone tune --clblast CHECKOUT"
                               : store_products(products, options.out, options.fresh);
  fmt::print(stderr, "hone: the program made {} of CLBlast\n{}{}\n{}\n",
             counted(program.log->calls, "call"), remarks_on(program),
             call_tables(program.tallies, false), next);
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
  {
    const StagedFile never_committed(
        fs::path(options.out) += fmt::format(".{:x}", std::random_device()()), "");
  }

  const Watched program = watch_program(options.command, variables, false);
  if (program.log->calls > 0) {
    write_record(program, options);
  } else if (program.has_started) {
    fmt::print(stderr, "{}", kNoCallSeen);
  }
  return end_like(program);
}

}  // namespace hone
