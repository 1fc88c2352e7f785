#include "inputs/result_files.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "clblast/result_reader.hpp"
#include "results/check.hpp"
#include "results/thoroughness.hpp"

namespace hone {
namespace {

// Such a configuration is not the winner, but might become a default.
void drop_impossible_configurations(Run& run, const Family& family, Remarks& remarks) {
  const std::size_t width = run.parameter_names.size();
  std::vector<bool> is_impossible(run.times.size());
  for (std::size_t column = 0; column < width; ++column) {
    const auto parameter =
        std::ranges::find(family.parameters, run.parameter_names[column], &Parameter::name);
    for (std::size_t i = 0; parameter != family.parameters.end() && i < run.times.size(); ++i) {
      if (!is_possible_value(*parameter, run.values[i * width + column])) is_impossible[i] = true;
    }
  }
  std::size_t kept = 0;
  for (std::size_t i = 0; i < run.times.size(); ++i) {
    if (is_impossible[i]) continue;
    if (kept < i) std::copy_n(&run.values[i * width], width, &run.values[kept * width]);
    run.times[kept++] = run.times[i];
  }
  if (kept == run.times.size()) return;
  remarks.warn("{}: left out {} of {} configurations, which have impossible values", run.origin,
               run.times.size() - kept, run.times.size());
  run.times.resize(kept);
  run.values.resize(kept * width);
}

void check_file(ResultFile& file, Remarks& remarks) {
  Run& run = file.run;
  if (file.result) {
    check_result(*file.result, file.description);
    run.thoroughness = thoroughness_of(*file.result, file.description);
  } else if (file.description != nullptr) {
    // At the usual sizes, since another tuner asks less of its own than the description does.
    const auto best = std::ranges::min_element(run.times) - run.times.begin();
    check_row(name_values(run.parameter_names, run.configuration(static_cast<std::size_t>(best))),
              *file.description, run.kernel_set, {run.precision, {}, {}});
    run.thoroughness = thoroughness_of(run.sizes, file.description);
  }
  if (file.description != nullptr) drop_impossible_configurations(run, *file.description, remarks);
}

struct ReadDocument {
  std::optional<ResultFile> file;
  Remarks remarks;
  std::string fault;
};

// A file that only happens to lie in the folder may be anything, even broken.
ReadDocument read_document(const Document& document, const std::vector<Family>& descriptions) {
  ReadDocument read;
  bool should_be_result = document.was_named || has_result_name(document.path);
  try {
    const std::string text = document.text();
    const bool has_keys = has_result_keys(text);
    should_be_result = should_be_result || has_keys;
    read.file = parse_result_file(text, document.origin(), read.remarks, descriptions);
    if (!read.file && has_result_name(document.path) && !has_keys) {
      throw Error("{}: not a result of Hone or CLBlast", document.origin());
    }
  } catch (const Error& error) {
    if (should_be_result) {
      read.fault = error.what();
    } else {
      read.remarks.warn("skipped {}", error.what());
    }
  }
  return read;
}

}  // namespace

std::optional<ResultFile> parse_result_file(std::string_view text, const std::string& origin,
                                            Remarks& remarks,
                                            const std::vector<Family>& descriptions) {
  ResultFile file;
  Run& run = file.run;
  if (has_clblast_keys(text)) {
    std::optional<Run> imported = parse_clblast_result(text, origin, remarks);
    if (!imported) return std::nullopt;
    run = std::move(*imported);
  } else if (const JsonValue json = JsonValue::parse(text, origin); is_result(json)) {
    file.result = result_from(json);
    run = run_from(*file.result, origin);
    run.order = fingerprint(text);
  } else {
    remarks.note("skipped {}: not a result of Hone or CLBlast", origin);
    return std::nullopt;
  }
  file.description = description_for(run.family, run.kernel_set, run.parameter_names, descriptions);
  try {
    check_file(file, remarks);
  } catch (const Error& error) {
    throw Error("{}: {}", origin, error.what());
  }
  return file;
}

ResultFiles read_result_files(std::vector<Document> documents, Remarks& remarks,
                              const std::vector<Family>& descriptions, bool only_runs) {
  std::vector<ReadDocument> all(documents.size());
  for_each_index(documents.size(), [&](std::size_t i) {
    all[i] = read_document(documents[i], descriptions);
    if (!all[i].file) return;
    all[i].file->document = std::move(documents[i]);
    if (only_runs) all[i].file->result.reset();
  });
  ResultFiles read;
  for (ReadDocument& one : all) {
    if (one.file) read.files.push_back(std::move(*one.file));
    if (!one.fault.empty()) read.faults.push_back(one.fault);
    remarks.add(one.remarks);
  }
  return read;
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

std::vector<ResultFile> load_result_files(const std::vector<std::string>& paths, Remarks& remarks) {
  const std::vector<std::string> named =
      paths.empty() ? std::vector<std::string>{"results"} : paths;
  ResultFiles read =
      read_result_files(find_documents({named.begin(), named.end()}, remarks), remarks);
  refuse_faults(read.faults);
  if (!read.files.empty()) return std::move(read.files);
  print_remarks(remarks);
  throw Error("there are no results in {}", printable(join(named, ", ")));
}

std::string table_name(const Run& run) {
  return fmt::format("{} {}", run.family, number_of(run.precision));
}

}  // namespace hone
