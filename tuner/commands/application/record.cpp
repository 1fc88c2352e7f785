#include <random>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "family/family_reader.hpp"
#include "family/problems.hpp"
#include "preload/servings.hpp"
#include "tuner/commands/application/application.hpp"
#include "tuner/commands/application/call_summary.hpp"
#include "tuner/commands/application/capture_folder.hpp"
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

}  // namespace hone
