#include "generator/submit/review.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "clblast/naming.hpp"
#include "clblast/sources.hpp"
#include "family/family_reader.hpp"
#include "generator/fold/summary.hpp"
#include "generator/inputs/inputs.hpp"
#include "generator/submit/privacy.hpp"
#include "space/family_space.hpp"

namespace hone {
namespace {

namespace fs = std::filesystem;

// Throws an Error with the cause unless the result can be one of this family's.
void require_fit(const Result& result, const Family* family) {
  if (family == nullptr || !family->kernel_sets.contains(result.kernel_set)) {
    throw Error("Hone has no family {} with the kernel set '{}'", result.family, result.kernel_set);
  }
  if (std::ranges::count(family->precisions, result.precision) == 0) {
    throw Error("{} does not exist in precision {}", result.family, number_of(result.precision));
  }
  if (!have_same_names(result.sizes, family->sizes)) {
    throw Error("its sizes are not those of {}", result.family);
  }
  for (const std::string& name : result.parameter_names) {
    if (std::ranges::count(family->parameters, name, &Parameter::name) == 0) {
      throw Error("{} has no parameter {}", result.family, name);
    }
  }
  const Configuration winner =
      family->configuration_from(name_values(result.parameter_names, result.winner));
  const Problem problem{result.precision, result.sizes, result.borrowed};
  for (const Rule& rule : constraint_rules(*family, result.kernel_set, problem)) {
    if (!rule.holds(winner)) throw Error("the winner breaks {}", rule.description);
  }
}

void review_file(const ResultFile& file, const std::vector<std::string>& names,
                 std::vector<std::string>& faults) {
  const std::string& origin = file.run.origin;
  if (!file.result) {
    faults.push_back(origin + ": it is in CLBlast's format, and belongs to CLBlast");
    return;
  }
  if (const fs::path proper = "results" / result_path(*file.result); file.path != proper) {
    faults.push_back(fmt::format("{}: it belongs at {}", origin, proper.generic_string()));
  }
  const JsonValue json = JsonValue::parse(read_text(file.path, kMaxResultBytes), origin);
  if (const auto place = find_private_text(json, names)) {
    faults.push_back(printable(*place) +
                     ": it names a local path, user or host; hone-db submit removes those");
  }
}

}  // namespace

Review review_results(const std::vector<ResultFile>& files, const fs::path& checkout) {
  Review review;
  for (const ResultFile& file : files) {
    if (!file.result) continue;
    const Result& result = *file.result;
    const Family* family = find_builtin_family(result.family);
    try {
      require_fit(result, family);
    } catch (const Error& error) {
      review.faults.push_back(fmt::format("{}: {}", file.run.origin, error.what()));
      continue;
    }
    if (result.kernel_set == kClblastSet && checkout.empty()) continue;
    if (result.source_hash !=
        read_kernel_source(
            *family, result.kernel_set,
            result.kernel_set == kClblastSet ? clblast_sources(checkout) : read_family_sources)
            .hash) {
      review.stale.push_back(
          fmt::format("{} on {}", table_name(file.run), printable(result.device.name)));
    }
  }
  return review;
}

void refuse_faults(const std::vector<std::string>& faults) {
  if (faults.size() == 1) throw Error("{}", faults[0]);
  if (!faults.empty()) throw Error("{} faults:\n  {}", faults.size(), join(faults, "\n  "));
}

int check_submitted_results() {
  Remarks remarks;
  const std::vector<ResultFile> files = load_result_files({}, remarks);
  Review review = review_results(files, {});
  const std::vector<std::string> names = local_names();
  for (const ResultFile& file : files) review_file(file, names, review.faults);
  for (const fs::path& path : find_result_files({"results"})) {
    if (std::ranges::count(files, path, &ResultFile::path) == 0) {
      review.faults.push_back(printable(path.string()) + ": it is not a result");
    }
  }
  // Not a fault, or no kernel could change until every device had been tuned again.
  for (const std::string& table : review.stale) {
    fmt::print(stderr, "warning: {} was measured with other kernel sources than today's\n", table);
  }
  refuse_faults(review.faults);
  GenerateOptions options;
  options.folder = "src/database";
  return carry_out(plan_generation(load_inputs({"results"}), options), true);
}

}  // namespace hone
