#include "tables/run_files.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "results/check.hpp"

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
  std::set<Configuration> dropped;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < run.times.size(); ++i) {
    if (is_impossible[i]) {
      dropped.insert(run.configuration(i));
      continue;
    }
    if (kept < i) std::copy_n(&run.values[i * width], width, &run.values[kept * width]);
    run.times[kept++] = run.times[i];
  }
  if (kept == run.times.size()) return;
  remarks.warn("{}: left out {} of {} configurations, which have impossible values", run.origin,
               run.times.size() - kept, run.times.size());
  run.times.resize(kept);
  run.values.resize(kept * width);
  std::erase_if(run.measurements,
                [&](const Measurement& one) { return dropped.contains(one.values); });
}

std::string text_of(const Document& document, const std::string& origin) {
  if (!document.bytes) return read_text(document.path, kMaxResultBytes);
  if (document.bytes->size() <= kMaxResultBytes) return as_text(*document.bytes, origin);
  throw Error("{}: the file is larger than the limit of {} MiB", origin,
              kMaxResultBytes / kMebibyte);
}

std::string not_a_result(const RunReader& reader, const std::string& origin) {
  return origin + ": not a result of Hone" +
         (reader.foreign != nullptr ? fmt::format(" or {}", reader.foreign->tuner) : "");
}

// A file that only happens to lie in the folder may be anything, even broken.
Inputs read_document(const RunReader& reader, const Document& document) {
  Inputs read;
  const std::string origin = printable(document.path.string());
  std::string text;
  try {
    text = text_of(document, origin);
    if (std::optional<Run> run = reader.parse(text, origin, read.remarks)) {
      run->path = document.path;
      if (reader.keeps_files) run->text = std::move(text);
      read.runs.push_back(std::move(*run));
      return read;
    }
    if (has_result_name(document.path) && !reader.has_result_keys(text))
      return {{}, {}, {not_a_result(reader, origin)}};
  } catch (const Error& error) {
    if (document.was_named || has_result_name(document.path) || reader.has_result_keys(text))
      return {{}, {}, {error.what()}};
    read.remarks.warn("skipped {}", error.what());
  }
  read.others = {origin};
  return read;
}

}  // namespace

bool RunReader::has_result_keys(std::string_view text) const {
  return text.find(kResultFormat) != std::string_view::npos ||
         (foreign != nullptr && foreign->is_in_it(text));
}

std::optional<Run> RunReader::parse(std::string_view text, const std::string& origin,
                                    Remarks& remarks) const {
  std::optional<Run> run;
  if (foreign != nullptr && foreign->is_in_it(text)) {
    run = foreign->parse(text, origin, remarks);
  } else if (const JsonValue json = JsonValue::parse(text, origin); is_result(json)) {
    run = run_from(result_from(json), origin);
    run->order = fingerprint(text);
  } else {
    remarks.note("skipped {}", not_a_result(*this, origin));
  }
  if (!run) return run;
  const Family* family = run->description =
      description_for(run->family, run->kernel_set, run->parameter_names, descriptions);
  try {
    if (run->is_ours()) {
      check_result(*run, family);
    } else if (family != nullptr) {
      // At the usual sizes, since another tuner asks less of its own than the description does.
      check_row(run->named(run->winner), *family, run->kernel_set,
                {run->precision, {}, {}, {run->device, ""}});
    }
    run->thoroughness =
        run->is_ours() ? thoroughness_of(*run, family) : thoroughness_of(run->sizes, family);
  } catch (const Error& error) {
    throw Error("{}: {}", origin, error.what());
  }
  if (family != nullptr) drop_impossible_configurations(*run, *family, remarks);
  // Defaults need the times at each problem of a list.
  if (!keeps_files && run->problems.empty()) run->measurements = std::vector<Measurement>();
  return run;
}

void RunReader::read(const std::vector<Document>& documents, Inputs& inputs) const {
  std::vector<Inputs> all(documents.size());
  for_each_index(all.size(), [&](std::size_t i) { all[i] = read_document(*this, documents[i]); });
  for (Inputs& one : all) {
    std::ranges::move(one.runs, std::back_inserter(inputs.runs));
    std::ranges::move(one.faults, std::back_inserter(inputs.faults));
    std::ranges::move(one.others, std::back_inserter(inputs.others));
    inputs.remarks.add(one.remarks);
  }
}

Inputs RunReader::read(const std::vector<std::filesystem::path>& paths) const {
  Inputs inputs;
  read(find(paths, inputs), inputs);
  return inputs;
}

void point_out_other_kernels(const std::vector<Run>& runs, const std::string& kernel_set,
                             const std::string& advice, Remarks& remarks) {
  std::map<std::string, std::size_t> counts;
  for (const Run& run : runs) ++counts[run.kernel_set];
  const bool has_any = counts.erase(kernel_set) > 0;
  for (const auto& [other, count] : counts) {
    const std::string found =
        fmt::format("{} for the '{}' kernels", counted(count, "result"), other);
    if (!has_any)
      throw Error("found {}, but none for the '{}' kernels; {}", found, kernel_set, advice);
    remarks.note("skipped {}", found);
  }
}

std::set<Configuration> add_results(Table& table, const std::filesystem::path& folder,
                                    Remarks& remarks, RunReader reader, const RowPurpose& purpose) {
  reader.prefix = fmt::format("{}_{}.", table.family, number_of(table.precision));
  Inputs inputs = reader.read({folder});
  for (const std::string& fault : inputs.faults) remarks.warn("skipped {}", fault);
  if (table.kernel_set.empty() && !inputs.runs.empty()) {
    const bool has_builtin = std::ranges::count(inputs.runs, kBuiltinSet, &Run::kernel_set) > 0;
    table.kernel_set = has_builtin ? kBuiltinSet : inputs.runs[0].kernel_set;
  }
  std::erase_if(inputs.runs, [&](const Run& run) {
    return run.family != table.family || run.precision != table.precision ||
           run.kernel_set != table.kernel_set;
  });
  std::set<Configuration> brought;
  for (const Answer& answer : answers_of(inputs.runs, purpose, remarks)) {
    const Run& run = answer.run();
    const Family* family = run.description;
    if (table.parameter_names.empty()) {
      table.parameter_names = family != nullptr ? family->parameter_names() : run.parameter_names;
      table.requirements = family != nullptr
                               ? requirements_of(*family, run.kernel_set, run.precision)
                               : run.requirements.value_or(Requirements());
    }
    const auto to_columns = [&](NamedValues values) {
      if (family != nullptr)
        values.merge(name_values(family->parameter_names(), family->fallback()));
      Configuration columns = values_in(values, table.parameter_names);
      if (columns.empty()) throw Error("{} lacks parameters of {}", run.origin, table.family);
      return columns;
    };
    const auto place = std::ranges::find(table.rows, RowKey{run.device}, &Row::key);
    const Row* old = place != table.rows.end() ? &*place : nullptr;
    const Row fresh = answer.to_row(table, old, to_columns);
    const std::optional<Row> kept = better_old_row(old, fresh);
    (old != nullptr ? *place : table.rows.emplace_back()) = kept.value_or(fresh);
    if (kept) continue;
    const Row own = answer.to_row(table, nullptr, to_columns);
    brought.insert(own.values);
    brought.insert(own.shortlist.begin(), own.shortlist.end());
    for (const auto& problem : own.problems) brought.insert(problem.second);
  }
  return brought;
}

}  // namespace hone
