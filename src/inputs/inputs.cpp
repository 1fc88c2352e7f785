#include "inputs/inputs.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "clblast/result_reader.hpp"
#include "inputs/archive.hpp"

namespace hone {

namespace fs = std::filesystem;

RunReader full_reader(std::span<const Family> descriptions) {
  return {descriptions, &kClblastResults,
          [](const std::filesystem::path& path) { return read_archive(path); }};
}

void refuse_faults(std::vector<std::string> faults) {
  constexpr std::size_t kMostListed = 20;
  const std::size_t count = faults.size();
  if (count == 0) return;
  if (count == 1) throw Error("{}", faults[0]);
  if (count > kMostListed) {
    faults.resize(kMostListed);
    faults.push_back(fmt::format("and {} more", count - kMostListed));
  }
  throw Error("{} results cannot be used:\n  {}", count, join(faults, "\n  "));
}

Inputs load_inputs(const std::vector<fs::path>& paths, const std::optional<fs::path>& database,
                   std::span<const Family> descriptions) {
  RunReader reader = full_reader(descriptions);
  reader.keeps_files = false;
  Inputs inputs;
  std::vector<Document> documents = reader.find(paths, inputs);
  if (database) {
    inputs.runs = parse_clblast_database(read_text(*database, kMaxDatabaseBytes),
                                         database->string(), inputs.remarks);
    std::erase_if(documents, [&](const Document& document) {
      return !document.bytes && fs::equivalent(document.path, *database);
    });
  }
  reader.read(documents, inputs);
  refuse_faults(inputs.faults);
  return inputs;
}

std::vector<Run> load_runs(std::vector<std::string> paths, Remarks& remarks) {
  if (paths.empty()) paths = {"results"};
  Inputs inputs = full_reader().read({paths.begin(), paths.end()});
  refuse_faults(inputs.faults);
  remarks.add(inputs.remarks);
  if (!inputs.runs.empty()) return std::move(inputs.runs);
  print_remarks(remarks);
  throw Error("there are no results in {}", printable(join(paths, ", ")));
}

}  // namespace hone
