#include "generator/review/branch_changes.hpp"

#include "base/error.hpp"
#include "clblast/dialect.hpp"
#include "generator/review/repository_check.hpp"

namespace hone {
namespace {

namespace fs = std::filesystem;

void add_tables(const std::string& text, const std::string& name, bool is_old,
                BranchChanges& changes) {
  for (Header& header : parse_headers(text, name, kClblastDialect)) {
    HeaderChange& change = changes.headers[{header.table.family, header.table.precision}];
    (is_old ? change.before : change.after) = std::move(header);
  }
}

bool is_table_name(const std::string& name) {
  const fs::path path(name);
  return path.parent_path().parent_path() == fs::path(kDatabaseFolder) / "kernels" &&
         path.extension() == ".hpp" && has_result_name(path);
}

}  // namespace

std::set<std::string> changed_names(const Git& repository, const std::string& commit) {
  std::set<std::string> names;
  for (const std::vector<std::string>& question :
       {std::vector<std::string>{"diff", "--name-only", "--no-renames", "-z", commit, "--"},
        {"ls-files", "--others", "--exclude-standard", "-z", kResultsFolder, kDatabaseFolder}}) {
    for (std::string& name : repository.list(question)) names.insert(std::move(name));
  }
  return names;
}

BranchChanges changes_since(const Git& repository, const std::string& commit) {
  BranchChanges changes;
  std::vector<Document> old_results;
  for (const std::string& name : changed_names(repository, commit)) {
    const bool is_result = name.starts_with(std::string(kResultsFolder) + '/');
    if (!is_result && !is_table_name(name)) {
      if (name != std::string(kDatabaseFolder) + "/kernels/tables.hpp") {
        changes.other_names.push_back(name);
      }
      continue;
    }
    const auto old = repository.ask({"cat-file", "blob", fmt::format("{}:{}", commit, name)});
    if (is_result) {
      changes.result_names.insert(name);
      if (old) old_results.push_back({name, old, false});
      continue;
    }
    try {
      const fs::path file = repository.folder() / name;
      if (fs::exists(file)) add_tables(read_text(file, kMaxHeaderBytes), name, false, changes);
      if (old) add_tables(as_text(*old, name), name, true, changes);
    } catch (const Error& error) {
      changes.faults.emplace_back(error.what());
    }
  }
  Remarks of_the_past;
  changes.old_results = read_result_files(std::move(old_results), of_the_past).files;
  return changes;
}

}  // namespace hone
