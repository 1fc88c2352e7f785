#include "generator/inputs/inputs.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "clblast/result_reader.hpp"
#include "family/family_reader.hpp"

namespace hone {
namespace {

namespace fs = std::filesystem;

void collect_json_files(const fs::path& folder, std::vector<fs::path>& files) {
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = lower_case(entry->path().filename().string());
    if (name.starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (name.ends_with(".json") && entry->is_regular_file()) {
      files.push_back(entry->path());
    }
  }
  if (error) throw Error("cannot search {}: {}", folder.string(), error.message());
}

bool has_result_name(const fs::path& file) {
  const std::string stem = lower_case(file.stem().string());
  return stem.starts_with("clblast_") || find_precision(stem.substr(stem.rfind('_') + 1));
}

bool mentions(std::string_view text, std::string_view word) {
  return text.find(word) != std::string_view::npos;
}

bool has_result_words(std::string_view text) {
  return mentions(text, "\"kernel_family\"") || mentions(text, "\"clblast_device_name\"") ||
         mentions(text, kResultFormat);
}

struct LoadedFile {
  std::optional<Run> run;
  Remarks remarks;
  std::string error;
};

// A file that only happens to lie in the folder may be anything, even broken.
LoadedFile load_file(const fs::path& file, bool was_named) {
  LoadedFile loaded;
  bool should_be_result = was_named || has_result_name(file);
  try {
    const std::string text = read_text(file, kMaxResultBytes);
    should_be_result = should_be_result || has_result_words(text);
    loaded.run = parse_run(text, printable(file.string()), loaded.remarks);
    if (!loaded.run && has_result_name(file) && !has_result_words(text)) {
      throw Error("{}: not a result of Hone or CLBlast", printable(file.string()));
    }
  } catch (const Error& error) {
    if (should_be_result) {
      loaded.error = error.what();
    } else {
      loaded.remarks.warn("skipped {}", error.what());
    }
  }
  return loaded;
}

void refuse_bad_files(const std::vector<LoadedFile>& files) {
  constexpr std::size_t kMostListed = 20;
  std::vector<std::string> errors;
  for (const LoadedFile& file : files) {
    if (!file.error.empty()) errors.push_back(file.error);
  }
  const std::size_t count = errors.size();
  if (count == 1) throw Error("{}", errors[0]);
  if (count > kMostListed) {
    errors.resize(kMostListed);
    errors.push_back(fmt::format("and {} more", count - kMostListed));
  }
  if (count > 1) throw Error("{} results cannot be read:\n  {}", count, join(errors, "\n  "));
}

}  // namespace

std::vector<fs::path> find_result_files(const std::vector<fs::path>& paths) {
  std::vector<fs::path> files;
  for (const fs::path& path : paths) {
    if (!fs::exists(path)) throw Error("{}: no such file or folder", path.string());
    if (fs::is_directory(path)) {
      collect_json_files(path, files);
    } else {
      files.push_back(path);
    }
  }
  std::ranges::sort(files);
  files.erase(std::unique(files.begin(), files.end()), files.end());
  return files;
}

std::optional<Run> parse_run(std::string_view text, const std::string& origin, Remarks& remarks) {
  if (mentions(text, "\"kernel_family\"") || mentions(text, "\"clblast_device_name\"")) {
    return parse_clblast_result(text, origin, remarks);
  }
  const JsonValue json = JsonValue::parse(text, origin);
  if (!is_result(json)) {
    remarks.note("skipped {}: not a result of Hone or CLBlast", origin);
    return std::nullopt;
  }
  const Result result = result_from(json);
  Run run = run_from(result, origin);
  run.thoroughness = thoroughness_of(result, find_builtin_family(result.family));
  run.order = fingerprint(text);
  return run;
}

Inputs load_inputs(const std::vector<fs::path>& paths, const std::optional<fs::path>& database) {
  std::vector<fs::path> files = find_result_files(paths);
  Inputs inputs;
  if (database) {
    inputs.runs = parse_clblast_database(read_text(*database, kMaxDatabaseBytes),
                                         database->string(), inputs.remarks);
    std::erase_if(files, [&](const fs::path& file) { return fs::equivalent(file, *database); });
  }
  const std::set<fs::path> named(paths.begin(), paths.end());
  std::vector<LoadedFile> loaded(files.size());
  for_each_index(files.size(),
                 [&](std::size_t i) { loaded[i] = load_file(files[i], named.contains(files[i])); });
  refuse_bad_files(loaded);
  for (LoadedFile& file : loaded) {
    if (file.run) inputs.runs.push_back(std::move(*file.run));
    inputs.remarks.add(file.remarks);
  }
  return inputs;
}

}  // namespace hone
