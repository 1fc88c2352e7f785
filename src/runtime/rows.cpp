#include "runtime/rows.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "family/family_reader.hpp"
#include "results/check.hpp"
#include "runtime/call.hpp"
#include "tables/run_files.hpp"

namespace hone::runtime {

Rows::Rows(cl_device_id device, const Family& family, const std::string& kernel_set,
           Precision precision, const database::Tables& tables, const Options& options)
    : family_(family),
      device_(identify(device)),
      driver_(query_text(device, CL_DRIVER_VERSION)),
      with_results_{family.name, precision, kernel_set, {}, {}},
      table_(database::find_table(tables, family.name, precision)) {
  const auto limit = [](std::int64_t value) {
    return value > 0 ? std::optional(value) : std::nullopt;
  };
  limits_.max_work_group = limit(query_number<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE));
  limits_.local_memory = limit(query_number<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE));
  limits_.compute_units = limit(query_number<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS));
  limits_.extensions = query_text(device, CL_DEVICE_EXTENSIONS);
  if (options.row) {
    const std::vector<std::string> names = family.parameter_names();
    for (const auto& parameter : *options.row) {
      if (std::ranges::count(names, parameter.first) > 0) continue;
      refuse(unknown_name("parameter", parameter.first, names));
    }
    given_ = family.configuration_from(*options.row);
  } else if (!options.results.empty()) {
    add_own_results(options);
  }
  for (const auto& lender : family.borrows) {
    const database::Table* table = database::find_table(tables, lender.first, precision);
    if (const auto row = table != nullptr ? lookup(*table, device_, limits_) : std::nullopt) {
      limits_.borrowed.merge(name_values(table->parameter_names, row->values));
    }
    if (const Family* builtin = find_builtin_family(lender.first)) {
      limits_.borrowed.merge(name_values(builtin->parameter_names(), builtin->fallback()));
    }
  }
}

void Rows::add_own_results(const Options& options) {
  const auto takes = [&](const Run& run) {
    return run.device == device_ &&
           (!options.only_current_results ||
            (run.complete && run.details.driver_version == driver_ && !run.is_stale()));
  };
  Remarks remarks;
  if (table_ != nullptr) with_results_ = *table_;
  from_results_ =
      add_results(with_results_, options.results, remarks, {{&family_, 1}}, {.takes = takes});
  bad_results_ = std::move(remarks.warnings);
  if (!with_results_.rows.empty()) table_ = &with_results_;
}

void Rows::read_tuned(const std::filesystem::path& folder, const std::string& source_hash) {
  std::error_code missing;
  if (given_ || !std::filesystem::is_directory(folder, missing)) return;
  const auto is_current = [&](const Run& run) {
    return run.device == device_ && run.details.driver_version == driver_ &&
           run.source_hash == source_hash;
  };
  try {
    tuned_ = TunedTable(table_ != nullptr ? *table_ : with_results_, family_, device_, folder,
                        is_current, bad_results_);
  } catch (const std::runtime_error& error) {
    bad_results_.insert(error.what());
  }
}

const Table* Rows::table_for(const NamedValues& sizes) const {
  if (!tuned_ || tuned_->rows.empty()) return table_;
  if (table_ == nullptr || tuned_->has_wrong || tuned_->has_problem_like(sizes))
    return &tuned_->table;
  // Even another device's row for a like shape is a better guess than one for an unlike shape.
  database::Request request = limits_;
  request.sizes = sizes;
  const auto untuned = lookup(*table_, device_, request);
  const bool is_informed =
      untuned && (untuned->level == Level::kDevice || !untuned->tuned_for.empty());
  return is_informed ? table_ : &tuned_->table;
}

std::optional<Candidate> Rows::candidate(const NamedValues& sizes, std::size_t rank) const {
  if (tuned_ && tuned_->has_wrong && tuned_->rows.empty())
    refuse(fmt::format("every row of {} that tune tried on this device was wrong", family_.name));
  const Table* table = table_for(sizes);
  if (given_ || table == nullptr) {
    if (rank > 0) return std::nullopt;
    return given_ ? Candidate{*given_, "given"} : Candidate{family_.fallback(), "fallback"};
  }
  database::Request request = limits_;
  request.sizes = sizes;
  const std::vector<database::Choice> found = choices(*table, device_, request, rank + 1);
  if (rank < found.size()) {
    const database::Choice& choice = found[rank];
    const bool is_own =
        choice.level == Level::kDevice &&
        (from_results_.contains(choice.values) || (tuned_ && tuned_->rows.contains(choice.values)));
    const auto& names = table->parameter_names;
    const bool has_all = std::ranges::equal(names, family_.parameters, {}, {}, &Parameter::name);
    return Candidate{
        has_all ? choice.values : family_.configuration_from(name_values(names, choice.values)),
        is_own ? "results" : name_of(choice.level)};
  }
  const Candidate fallback{family_.fallback(), "fallback"};
  const Configuration in_table =
      values_in(name_values(family_.parameter_names(), fallback.values), table->parameter_names);
  const bool is_left =
      rank == found.size() && std::ranges::count(found, in_table, &database::Choice::values) == 0;
  return is_left && !is_known_wrong(*table, device_, in_table, sizes) ? std::optional(fallback)
                                                                      : std::nullopt;
}

}  // namespace hone::runtime
