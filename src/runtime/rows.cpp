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
      table_(database::find_table(tables, family.name, precision)) {
  const auto limit = [](std::int64_t value) {
    return value > 0 ? std::optional(value) : std::nullopt;
  };
  limits_.max_work_group = limit(query_number<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE));
  limits_.local_memory = limit(query_number<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE));
  limits_.extensions = query_text(device, CL_DEVICE_EXTENSIONS);
  if (options.row) {
    const std::vector<std::string> names = family.parameter_names();
    for (const auto& parameter : *options.row) {
      if (std::ranges::count(names, parameter.first) > 0) continue;
      refuse(unknown_name("parameter", parameter.first, names));
    }
    given_ = family.configuration_from(*options.row);
  } else if (!options.results.empty()) {
    add_own_results(device,
                    table_ != nullptr ? *table_ : Table{family.name, precision, kernel_set, {}, {}},
                    options);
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

void Rows::add_own_results(cl_device_id device, Table table, const Options& options) {
  const std::string driver = query_text(device, CL_DRIVER_VERSION);
  const auto takes = [&](const Run& run) {
    return run.device == device_ &&
           (!options.only_current_results ||
            (run.complete && run.details.driver_version == driver && !run.is_stale()));
  };
  Remarks remarks;
  from_results_ = add_results(table, options.results, remarks, {{&family_, 1}}, {.takes = takes});
  bad_results_ = std::move(remarks.warnings);
  if (!table.rows.empty()) table_ = &with_results_.emplace(std::move(table));
}

std::optional<Candidate> Rows::candidate(const NamedValues& sizes, std::size_t rank) const {
  if (given_ || table_ == nullptr) {
    if (rank > 0) return std::nullopt;
    return given_ ? Candidate{*given_, "given"} : Candidate{family_.fallback(), "fallback"};
  }
  database::Request request = limits_;
  request.sizes = sizes;
  const std::vector<database::Choice> found = choices(*table_, device_, request, rank + 1);
  if (rank < found.size()) {
    const database::Choice& choice = found[rank];
    const bool is_own = choice.level == Level::kDevice && from_results_.contains(choice.values);
    const auto& names = table_->parameter_names;
    const bool has_all = std::ranges::equal(names, family_.parameters, {}, {}, &Parameter::name);
    return Candidate{
        has_all ? choice.values : family_.configuration_from(name_values(names, choice.values)),
        is_own ? "results" : name_of(choice.level)};
  }
  const Candidate fallback{family_.fallback(), "fallback"};
  const Configuration in_table =
      values_in(name_values(family_.parameter_names(), fallback.values), table_->parameter_names);
  const bool is_left =
      rank == found.size() && std::ranges::count(found, in_table, &database::Choice::values) == 0;
  return is_left && !is_known_wrong(*table_, device_, in_table, sizes) ? std::optional(fallback)
                                                                       : std::nullopt;
}

}  // namespace hone::runtime
