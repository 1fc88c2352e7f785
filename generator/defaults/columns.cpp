#include "generator/defaults/columns.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "results/check.hpp"

namespace hone {
namespace {

bool share_a_name(const std::vector<std::string>& a, const std::vector<std::string>& b) {
  return std::ranges::find_first_of(a, b) != a.end();
}

void lower_to(NamedValues& least, const std::string& name, std::int64_t value) {
  std::int64_t& known = least.try_emplace(name, value).first->second;
  known = std::min(known, value);
}

NamedValues least_values(const Columns::Known& known) {
  NamedValues measured;
  for (const Run* run : known.runs) {
    const std::size_t width = run->parameter_names.size();
    for (std::size_t column = 0; column < width; ++column) {
      std::int64_t least = run->values[column];
      for (std::size_t i = column; i < run->values.size(); i += width) {
        least = std::min(least, run->values[i]);
      }
      lower_to(measured, run->parameter_names[column], least);
    }
  }
  NamedValues filed;
  for (const Table* table : known.tables) {
    for (const Row& row : table->rows) {
      for (std::size_t i = 0; i < row.values.size(); ++i) {
        lower_to(filed, table->parameter_names[i], row.values[i]);
      }
    }
  }
  measured.merge(filed);
  return measured;
}

}  // namespace

Columns::Columns(std::string family, const Known& known)
    : family_(std::move(family)),
      description_(known.description),
      stated_(known.stated),
      least_(least_values(known)) {
  for (const auto& entry : least_) names_.push_back(entry.first);
  if (description_ && !share_a_name(description_->parameter_names(), names_))
    description_ = nullptr;

  const Run* first = known.runs.empty() ? nullptr : known.runs[0];
  for (const Run* run : known.runs) {
    const auto& usual =
        known.tables.empty() ? first->parameter_names : known.tables[0]->parameter_names;
    if (!run->is_part && !first->is_part && !share_a_name(run->parameter_names, usual)) {
      throw Error("{}: its parameters are {}, but those of {} are {}", run->origin,
                  join(run->parameter_names, " "), family_, join(usual, " "));
    }
  }

  std::set<std::string> names(names_.begin(), names_.end());
  for (const auto& entry : stated_) names.insert(entry.first);
  if (description_) {
    for (const Parameter& parameter : description_->parameters) {
      stated_.emplace(parameter.name, parameter.fallback);
      if (known.description_leads) names.insert(parameter.name);
    }
  }
  if (names.size() > kMaxTableParameters) {
    throw Error("{} has more than the limit of {} parameters", family_, kMaxTableParameters);
  }
  names_.assign(names.begin(), names.end());
}

Configuration Columns::filled(NamedValues values, const std::string& what, Remarks& remarks) const {
  NamedValues added;
  for (const std::string& name : names_) {
    if (values.contains(name)) continue;
    if (stated_.contains(name)) {
      values[name] = added[name] = stated_.at(name);
      continue;
    }
    values[name] = least_.contains(name) ? least_.at(name) : 0;
    remarks.warn(
        "{0}: nothing states {1} for {2}, so it is {3}, the least value seen; --add-parameter "
        "{0}:{1}=VALUE states another",
        family_, name, what, values[name]);
  }
  if (!added.empty())
    remarks.note("{}: filled in {} for the rows that lack it", family_, to_text(added));
  return values_in(values, names_);
}

std::vector<std::size_t> Columns::places(const std::vector<std::string>& present) const {
  std::vector<std::size_t> found;
  found.reserve(present.size());
  for (const std::string& name : present) {
    found.push_back(
        static_cast<std::size_t>(std::ranges::lower_bound(names_, name) - names_.begin()));
  }
  return found;
}

Configuration overlay(Configuration row, const std::vector<std::size_t>& places,
                      const Configuration& values) {
  for (std::size_t i = 0; i < places.size(); ++i) row[places[i]] = values[i];
  return row;
}

}  // namespace hone
