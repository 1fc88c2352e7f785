#include "generator/inputs/inputs.hpp"

#include "clblast/result_reader.hpp"

namespace hone {

namespace fs = std::filesystem;

std::optional<Run> parse_run(std::string_view text, const std::string& origin, Remarks& remarks) {
  std::optional<ResultFile> file = parse_result_file(text, origin, remarks);
  return file ? std::optional(std::move(file->run)) : std::nullopt;
}

Inputs load_inputs(const std::vector<fs::path>& paths, const std::optional<fs::path>& database,
                   const std::vector<Family>& descriptions) {
  Inputs inputs;
  std::vector<Document> documents = find_documents(paths, inputs.remarks);
  if (database) {
    inputs.runs = parse_clblast_database(read_text(*database, kMaxDatabaseBytes),
                                         database->string(), inputs.remarks);
    std::erase_if(documents, [&](const Document& document) {
      return !document.bytes && fs::equivalent(document.path, *database);
    });
  }
  ResultFiles read = read_result_files(std::move(documents), inputs.remarks, descriptions, true);
  refuse_faults(read.faults);
  for (ResultFile& file : read.files) inputs.runs.push_back(std::move(file.run));
  return inputs;
}

Inputs inputs_of(const std::vector<ResultFile>& files) {
  Inputs inputs;
  for (const ResultFile& file : files) inputs.runs.push_back(file.run);
  return inputs;
}

}  // namespace hone
