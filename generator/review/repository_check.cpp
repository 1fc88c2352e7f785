#include "generator/review/repository_check.hpp"

#include <algorithm>
#include <random>

#include "base/os/system.hpp"
#include "base/text.hpp"
#include "generator/fold/summary.hpp"
#include "generator/inputs/inputs.hpp"
#include "generator/review/doubts.hpp"
#include "generator/review/privacy.hpp"
#include "tables/header.hpp"

namespace hone {
namespace {

namespace fs = std::filesystem;

std::optional<std::string> why_misplaced(const ResultFile& file) {
  if (!file.result) return "it is in another tuner's format, and belongs to that project";
  const fs::path proper = kResultsFolder / result_path(*file.result);
  const fs::path& path = file.document.path;
  // Any tag will do, but not those of results that lost to the one beside them.
  const fs::path tag = path.stem().extension();
  if (path.parent_path() / path.stem().stem().concat(".json") == proper &&
      path.extension() == ".json" && tag != ".partial" && tag != ".slight") {
    return std::nullopt;
  }
  return "it belongs at " + proper.generic_string();
}

// The lines that `text` has and `generated` lacks.
std::vector<std::string> surplus_lines(const std::string& text, const std::string& generated) {
  std::vector<std::string> lines = split(difference({"", text, generated}), '\n');
  lines.erase(lines.begin(), lines.begin() + 2);
  std::erase_if(lines, [](const std::string& line) { return !line.starts_with('-'); });
  for (std::string& line : lines) line = std::string(trim(line.substr(1)));
  return lines;
}

}  // namespace

std::optional<std::string> why_foreign(const ResultFile& file) {
  const Result& result = *file.result;
  const Family* family = file.description;
  if (family == nullptr) {
    return fmt::format("Hone has no family {} with the kernel set '{}' and these parameters",
                       result.family, result.kernel_set);
  }
  if (std::ranges::count(family->precisions, result.precision) == 0) {
    return fmt::format("{} does not exist in precision {}", result.family,
                       number_of(result.precision));
  }
  for (const auto& size : family->sizes) {
    if (!result.sizes.contains(size.first)) return "its sizes are not those of " + result.family;
  }
  for (const std::string& name : result.parameter_names) {
    if (std::ranges::count(family->parameters, name, &Parameter::name) == 0) {
      return fmt::format("{} has no parameter {}", result.family, name);
    }
  }
  return std::nullopt;
}

ResultFiles check_results_folder(Remarks& remarks) {
  const std::vector<Document> documents = find_documents({kResultsFolder}, remarks);
  ResultFiles read = read_result_files(documents, remarks);
  const std::vector<std::string> names = local_names();
  std::set<std::string> unexplained;
  for (const Document& document : documents) unexplained.insert(document.origin());
  for (const ResultFile& file : read.files) {
    const std::string& origin = file.run.origin;
    unexplained.erase(origin);
    for (const auto& why : {file.result ? why_foreign(file) : std::nullopt, why_misplaced(file)}) {
      if (why) read.faults.push_back(fmt::format("{}: {}", origin, *why));
    }
    if (!file.result) continue;
    if (const auto place =
            find_private_text(JsonValue::parse(file.document.text(), origin), names)) {
      read.faults.push_back(printable(*place) +
                            ": it names a local path, user or host; hone-db submit removes those");
    }
  }
  for (const std::string& origin : unexplained) {
    const auto names_it = [&](const std::string& fault) { return fault.starts_with(origin); };
    if (std::ranges::none_of(read.faults, names_it)) {
      read.faults.push_back(origin + ": it is not a result");
    }
  }
  return read;
}

std::vector<std::string> rows_without_results(const std::vector<ResultFile>& files) {
  // A plan writes nothing, so this folder never exists.
  GenerateOptions options;
  options.folder = os::temporary_folder() / fmt::format("hone-empty-{:x}", std::random_device()());
  std::map<fs::path, std::string> generated;
  for (const FileChange& change : plan_generation(inputs_of(files), options).files) {
    generated[change.path] = change.after.value_or("");
  }
  std::vector<std::string> faults;
  for (const std::string& family : families_in(kDatabaseFolder)) {
    for (const Precision precision : kPrecisions) {
      const fs::path header = header_path(kDatabaseFolder, family, precision);
      if (!fs::exists(header)) continue;
      const auto expected = generated.find(header_path(options.folder, family, precision));
      if (expected == generated.end()) {
        faults.push_back(header.generic_string() + ": its rows have no result");
        continue;
      }
      std::vector<std::string> lines =
          surplus_lines(read_text(header, kMaxHeaderBytes), expected->second);
      if (lines.empty()) continue;
      lines.resize(std::min<std::size_t>(lines.size(), 4));
      faults.push_back(
          fmt::format("{}: there is no result for {}", header.generic_string(), join(lines, " ")));
    }
  }
  return faults;
}

int check_repository() {
  Remarks remarks;
  const ResultFiles read = check_results_folder(remarks);
  // Not a fault, or no kernel could change until every device had been tuned again.
  for (const ResultFile& file : read.files) {
    if (!is_stale(file, builtin_sources())) continue;
    remarks.warn("{} on {} was measured with other kernel sources than the present ones",
                 table_name(file.run), printable(file.run.device.name));
  }
  print_remarks(remarks);
  refuse_faults(read.faults);
  GenerateOptions options;
  options.folder = kDatabaseFolder;
  const UpdatePlan plan = plan_generation(inputs_of(read.files), options);
  // Generating keeps the rows that no result replaces, so it alone would let them through.
  if (plan.files.empty()) refuse_faults(rows_without_results(read.files));
  return carry_out(plan, true);
}

}  // namespace hone
