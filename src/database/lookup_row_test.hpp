// Whether a row suits a request and a device, in C++17. See lookup.hpp.
#ifndef HONE_DATABASE_LOOKUP_ROW_TEST_HPP
#define HONE_DATABASE_LOOKUP_ROW_TEST_HPP

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "lookup_table.hpp"

namespace hone::database {
inline namespace v3 {
namespace detail {

// The request, with the limits of the smallest devices of this vendor and type where it has none.
inline Request for_small_device(const Device& device, Request request) {
  // Every card since Fermi has 48 KiB. Its compiler needs a few of the bytes.
  const bool is_nvidia = loosely(device).vendor == "nvidia" && plain(device.type) == "gpu";
  const std::int64_t items = is_nvidia || plain(device.type) == "cpu" ? 1024 : 256;
  request.max_work_group = request.max_work_group.value_or(items);
  request.local_memory = request.local_memory.value_or(is_nvidia ? 48 * 1024 - 1 : 32 * 1024);
  return request;
}

// Judges rows for a device, or for every device of a group. What it cannot work out rules a row
// out.
class RowTest {
 public:
  // With `is_own`, the rows ran on this device, so it has the extensions that they ask for.
  RowTest(const Table& table, const RowKey& key, const Request& request, bool is_own = false)
      : formulas_(&table.requirements.formulas()),
        max_work_group_(request.max_work_group),
        local_memory_(request.local_memory),
        sizes_(request.sizes) {
    const std::vector<std::string>& names = formulas_->scope.variables;
    const std::vector<std::string>& parameters = table.parameter_names;
    variables_.resize(names.size(), kUnknownValue);
    for (std::size_t i = 0; i < names.size(); ++i) {
      const std::string& name = names[i];
      const auto column = std::find(parameters.begin(), parameters.end(), name);
      if (column != parameters.end()) {
        columns_.emplace_back(i, column - parameters.begin());
      } else if (i >= formulas_->sizes.size() && request.borrowed.count(name) > 0) {
        variables_[i] = request.borrowed.at(name);
      } else if (i >= formulas_->sizes.size() && is_device_fact(name)) {
        const bool varies = name == "device_type"
                                ? key.level == Level::kGlobal && key.device.type.empty()
                            : name == "device_vendor" ? key.level == Level::kGlobal
                                                      : key.level >= Level::kVendor;
        const auto fact =
            device_fact(name, key.device, request.extensions ? &*request.extensions : nullptr);
        if (!varies) variables_[i] = fact.value_or(is_own ? kOpenValue : kUnknownValue);
      } else if (i >= formulas_->sizes.size() && name == "compute_units") {
        variables_[i] = request.compute_units.value_or(kUnknownValue);
      } else if (request.sizes.empty()) {
        unasked_.push_back(i);
      }
    }
    for (std::size_t i = 0; i < formulas_->sizes.size(); ++i) {
      if (const auto given = sizes_.find(names[i]); given != sizes_.end()) {
        variables_[i] = given->second;
      } else if (const Term size = value_of(formulas_->sizes[i]); size.kind <= Term::Kind::kReal) {
        variables_[i] = sizes_[names[i]] = whole_of(size.real()).bits;
      } else if (size.kind == Term::Kind::kOpen) {
        variables_[i] = kOpenValue;
      }
    }
  }

  // The request's, with the defaults of the others.
  const Sizes& sizes() const { return sizes_; }

  bool suits(const Values& values) {
    bind(values);
    const auto holds = [&](const Formula& constraint) {
      Term outcome = value_of(constraint);
      if (!outcome.is(true) && !unasked_.empty()) {
        Values open = variables_;
        for (const std::size_t variable : unasked_) open[variable] = kOpenValue;
        outcome = constraint.evaluate(open.data());
      }
      return outcome.is(true) || outcome.kind == Term::Kind::kOpen;
    };
    const auto fits = [&](const std::vector<Formula>& demands, std::int64_t limit) {
      return greatest(demands).value_or(INT64_MAX) <= limit;
    };
    return (!max_work_group_ || fits(formulas_->work_group, *max_work_group_)) &&
           (!local_memory_ ||
            fits(formulas_->local_memory,
                 std::max(*local_memory_, greatest(formulas_->local_memory_limit).value_or(0)))) &&
           std::all_of(formulas_->constraints.begin(), formulas_->constraints.end(), holds);
  }

  // The work-items and the bytes of local memory that the row needs, or 0 for what is not known.
  std::pair<std::int64_t, std::int64_t> demand_of(const Values& values) {
    bind(values);
    return {greatest(formulas_->work_group).value_or(0),
            greatest(formulas_->local_memory).value_or(0)};
  }

  // In proportion to the row's likely time, or 0 if that is not known.
  std::int64_t cost_of(const Values& values) {
    bind(values);
    return greatest(formulas_->cost).value_or(0);
  }

 private:
  void bind(const Values& values) {
    for (const auto& [variable, column] : columns_) variables_[variable] = values.at(column);
  }

  Term value_of(const Formula& formula) const { return formula.evaluate(variables_.data()); }

  std::optional<std::int64_t> greatest(const std::vector<Formula>& formulas) const {
    std::int64_t most = 0;
    for (const Formula& formula : formulas) {
      Term value = value_of(formula);
      if (value.kind == Term::Kind::kReal) value = whole_of(std::ceil(value.real()));
      if (value.kind != Term::Kind::kWhole && value.kind != Term::Kind::kOpen) return std::nullopt;
      most = std::max(most, value.bits);
    }
    return most;
  }

  const Requirements::Formulas* formulas_;
  std::optional<std::int64_t> max_work_group_;
  std::optional<std::int64_t> local_memory_;
  Sizes sizes_;
  Values variables_;
  std::vector<std::pair<std::size_t, std::size_t>> columns_;  // each parameter's variable and place
  std::vector<std::size_t> unasked_;  // sizes and borrowed values, if the request has no sizes
};

}  // namespace detail
}  // namespace v3
}  // namespace hone::database

#endif
