#include "runtime/rows.hpp"

#include <algorithm>
#include <tuple>

#include "base/error.hpp"
#include "base/text.hpp"
#include "family/family_reader.hpp"
#include "runtime/call.hpp"
#include "tables/table.hpp"

namespace hone::runtime {
namespace {

namespace fs = std::filesystem;

NamedValues parameters_of(const database::Table& table, const database::Values& values) {
  return name_values(table.parameter_names, configuration_of(table, values));
}

// A table with this device's results alone, so that the lookup picks among them as it would after
// `hone-db generate`. A newer result replaces an older one's row for the same sizes.
std::optional<database::Table> table_of_results(const DeviceIdentity& device, const Family& family,
                                                const std::string& kernel_set, Precision precision,
                                                const fs::path& folder) {
  const std::string prefix = fmt::format("{}_{}.", family.name, number_of(precision));
  hone::Row own{{device}, {}};
  for (const auto& entry : results_for(device, folder, prefix, refuse)) {
    const Result& result = entry.second;
    if (result.kernel_set != kernel_set) continue;
    const auto in_order = [&](const Configuration& values) {
      return family.configuration_from(name_values(result.parameter_names, values));
    };
    own.problems[result.sizes] = own.values = in_order(result.winner);
    for (const TunedProblem& problem : result.problems) {
      own.problems[problem.sizes] = in_order(problem.winner);
    }
  }
  if (own.values.empty()) return std::nullopt;
  return nest({family.name, precision, kernel_set, family.parameter_names(), {own}});
}

}  // namespace

std::vector<std::pair<fs::path, Result>> results_for(
    const DeviceIdentity& device, const fs::path& folder, const std::string& prefix,
    const std::function<void(const std::string&)>& pass_over) {
  std::vector<fs::path> files;
  std::error_code error;
  if (fs::is_regular_file(folder, error)) {
    files.push_back(folder);
  } else {
    for (fs::recursive_directory_iterator
             entry(folder, fs::directory_options::skip_permission_denied, error),
         end;
         !error && entry != end; entry.increment(error)) {
      const fs::path& file = entry->path();
      if (std::error_code ignored; lower_case(file.extension().string()) == ".json" &&
                                   file.filename().string().starts_with(prefix) &&
                                   entry->is_regular_file(ignored)) {
        files.push_back(file);
      }
    }
    if (error) pass_over(fmt::format("{}: {}", folder.string(), error.message()));
  }
  std::ranges::sort(files);

  std::vector<std::pair<fs::path, Result>> results;
  for (const fs::path& file : files) {
    try {
      Result result = read_result(file);
      if (result.device == device) results.emplace_back(file, std::move(result));
    } catch (const hone::Error& failure) {
      pass_over(failure.what());
    }
  }
  // A run that was stopped early counts as older than any complete one.
  std::ranges::stable_sort(results, {}, [](const auto& entry) {
    return std::tie(entry.second.complete, entry.second.finished);
  });
  return results;
}

Rows::Rows(cl_device_id device, const Family& family, const std::string& kernel_set,
           Precision precision, const database::Tables& tables, const Options& options)
    : family_(family),
      device_(identify(device)),
      table_(database::find_table(tables, family.name, precision)) {
  const auto limit = [](std::int64_t value) {
    return value > 0 ? std::optional(value) : std::nullopt;
  };
  limits_.max_work_group = limit(query_number<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE));
  limits_.local_memory = limit(query_number<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE));
  if (options.row) {
    const std::vector<std::string> names = family.parameter_names();
    for (const auto& parameter : *options.row) {
      if (std::ranges::count(names, parameter.first) > 0) continue;
      refuse(unknown_name("parameter", parameter.first, names));
    }
    given_ = family.configuration_from(*options.row);
  } else if (!options.results.empty()) {
    measured_ =
        table_of_results(identity_of(device), family, kernel_set, precision, options.results);
  }
  for (const auto& lender : family.borrows) {
    const database::Table* table = database::find_table(tables, lender.first, precision);
    if (const auto row = table != nullptr ? lookup(*table, device_, limits_) : std::nullopt) {
      borrowed_.merge(parameters_of(*table, row->values));
    }
    if (const Family* builtin = find_builtin_family(lender.first)) {
      borrowed_.merge(name_values(builtin->parameter_names(), builtin->fallback()));
    }
  }
}

std::optional<Candidate> Rows::candidate(const NamedValues& sizes, std::size_t rank) const {
  std::vector<Candidate> found;
  const auto add = [&](const Configuration& values, const char* origin) {
    if (std::ranges::count(found, values, &Candidate::values) == 0)
      found.push_back({values, origin});
  };
  if (given_) {
    add(*given_, "given");
  } else {
    database::Request request = limits_;
    request.sizes = sizes;
    for (const database::Table* table : {measured_ ? &*measured_ : nullptr, table_}) {
      if (table == nullptr || found.size() > rank) continue;
      for (const database::Choice& choice : choices(*table, device_, request, rank + 1)) {
        add(family_.configuration_from(parameters_of(*table, choice.values)),
            table == table_ ? name_of(choice.level) : "results");
      }
    }
    add(family_.fallback(), "fallback");
  }
  return rank < found.size() ? std::optional(found[rank]) : std::nullopt;
}

}  // namespace hone::runtime
