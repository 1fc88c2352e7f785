#include "generator/inputs/result_files.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "generator/inputs/inputs.hpp"

namespace hone {

namespace fs = std::filesystem;

std::vector<ResultFile> load_result_files(const std::vector<std::string>& paths, Remarks& remarks) {
  const std::vector<std::string> named =
      paths.empty() ? std::vector<std::string>{"results"} : paths;
  const std::vector<fs::path> places(named.begin(), named.end());
  Inputs inputs = load_inputs(places);
  remarks.add(inputs.remarks);
  if (inputs.runs.empty()) throw Error("there are no results in {}", printable(join(named, ", ")));

  std::map<std::string, fs::path> by_origin;
  for (const fs::path& path : find_result_files(places)) by_origin[printable(path.string())] = path;
  std::vector<ResultFile> files(inputs.runs.size());
  for_each_index(files.size(), [&](std::size_t i) {
    ResultFile& file = files[i];
    file.run = std::move(inputs.runs[i]);
    file.path = by_origin.at(file.run.origin);
    if (file.run.source == Run::Source::kHone) file.result = read_result(file.path);
  });
  return files;
}

void keep_leading_results(std::vector<ResultFile>& files, Remarks& remarks) {
  const auto place = [](const Run& run) {
    return std::tie(run.kernel_set, run.device, run.family, run.precision, run.source);
  };
  const auto rank = [](const Run& run) { return std::tie(run.complete, run.finished, run.order); };
  std::ranges::stable_sort(files, [&](const ResultFile& a, const ResultFile& b) {
    return std::pair(place(a.run), rank(b.run)) < std::pair(place(b.run), rank(a.run));
  });
  std::vector<ResultFile> kept;
  for (ResultFile& file : files) {
    if (file.result && !kept.empty() && place(kept.back().run) == place(file.run)) {
      remarks.note("{} is passed over for {}", file.run.origin, kept.back().run.origin);
    } else {
      kept.push_back(std::move(file));
    }
  }
  files = std::move(kept);
}

std::string table_name(const Run& run) {
  return fmt::format("{} {}", run.family, number_of(run.precision));
}

}  // namespace hone
