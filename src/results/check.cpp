#include "results/check.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <span>

#include "base/error.hpp"
#include "base/os/process.hpp"
#include "base/text.hpp"
#include "family/family_reader.hpp"
#include "space/family_space.hpp"

namespace hone {
namespace {

// Only in UTC, since results are ranked by this text.
std::optional<std::chrono::sys_seconds> parse_utc(std::string_view text) {
  using namespace std::chrono;
  constexpr std::string_view kForm = "0000-00-00T00:00:00";
  const std::size_t zone =
      std::min(text.size(), text.find_first_not_of(".0123456789", kForm.size()));
  if (text.substr(zone) != "Z" && text.substr(zone) != "+00:00") return std::nullopt;
  const auto fits = [](char c, char form) {
    return form == '0' ? c >= '0' && c <= '9' : c == form;
  };
  if (!std::ranges::equal(text.substr(0, kForm.size()), kForm, fits)) return std::nullopt;
  const auto field = [&](std::size_t at, std::size_t digits = 2) {
    return static_cast<unsigned>(parse_integer(text.substr(at, digits)).value());
  };
  const year_month_day date(year(static_cast<int>(field(0, 4))), month(field(5)), day(field(8)));
  if (!date.ok() || field(11) > 23 || field(14) > 59 || field(17) > 60) return std::nullopt;
  return sys_days(date) + hours(field(11)) + minutes(field(14)) + seconds(field(17));
}

// The newest result wins, so one from the future would shut out all others.
void check_date(const std::string& finished) {
  using namespace std::chrono;
  const auto time = parse_utc(finished);
  if (!time) {
    throw Error("finished: '{}' is not a date and time in UTC, like 2026-01-31T12:00:00Z",
                printable(finished.substr(0, 40)));
  }
  const auto ahead = *time - floor<seconds>(system_clock::now()) - days(1);
  if (ahead <= seconds(0)) return;
  // A board without a battery may have a clock that is behind even the date of this program.
  std::error_code unknown;
  const auto made = std::filesystem::last_write_time(os::own_program(), unknown);
  if (!unknown && ahead <= floor<seconds>(made - decltype(made)::clock::now())) return;
  throw Error(
      "finished: the date {} is in the future; set the clock of this machine, or of the one that "
      "tuned",
      finished);
}

// One configuration's time over another's.
struct TimeRatio {
  double ratio = 1;
  double noise = 0;  // a generous bound on its relative error
  bool is_raced = false;
};

double noise_of(const Measurement& a, const Measurement& b) {
  constexpr double kSpreadOfFewSamples = 0.03;
  const auto error = [](const Measurement& one) {
    const double spread = std::max(one.spread, one.samples < 3 ? kSpreadOfFewSamples : 0);
    return spread / std::sqrt(static_cast<double>(std::max<std::int64_t>(one.samples, 1)));
  };
  return 4 * std::hypot(error(a), error(b));
}

std::optional<TimeRatio> raced_ratio(const Configuration& a, const Configuration& b,
                                     std::span<const Race> races) {
  double log_sum = 0;
  double count = 0;
  double noise = 0;
  for (const Race& race : races) {
    const Measurement* first = find_ok(race.measurements, a);
    const Measurement* second = find_ok(race.measurements, b);
    if (first == nullptr || second == nullptr) continue;
    log_sum += std::log(first->time_ms / second->time_ms);
    noise = std::max(noise, noise_of(*first, *second));
    ++count;
  }
  if (count == 0) return std::nullopt;
  return TimeRatio{std::exp(log_sum / count), noise, true};
}

TimeRatio searched_ratio(const Measurement& a, const Measurement& b) {
  double ratio = a.time_ms / b.time_ms;
  if (a.time_at(1) > 0 && b.time_at(1) > 0) ratio = std::min(ratio, a.time_at(1) / b.time_at(1));
  return {ratio, noise_of(a, b), false};
}

class WinnerCheck {
 public:
  WinnerCheck(const Result& result, const Family* family) : result_(result), family_(family) {}

  void check_values(const Configuration& winner, const NamedValues& sizes) const {
    if (family_ == nullptr) return;
    check_row(
        named(winner), *family_, result_.kernel_set,
        {result_.precision, sizes, result_.borrowed, {result_.device, result_.details.extensions}});
  }

  // The overall row of a list need only suit one of its problems.
  void check_overall_values() const {
    for (const TunedProblem& problem : result_.problems) {
      try {
        return check_values(result_.winner, problem.sizes);
      } catch (const Error&) {
        continue;
      }
    }
    check_values(result_.winner, result_.sizes);
  }

  void refuse_failure(const Configuration& winner, const std::vector<Measurement>& among,
                      std::string_view where, const NamedValues& sizes) const {
    for (const Measurement& one : among) {
      if (one.values != winner || one.ok()) continue;
      throw Error("the winner {} failed in its own {} at {}, with {}", to_text(named(winner)),
                  where, printable(to_text(sizes)), name_of(one.status));
    }
  }

  // The tuner may prefer a row that is behind within noise, or by little over several sizes.
  void check_overall_lead() const {
    const Measurement* winner = find_ok(result_.measurements, result_.winner);
    if (winner == nullptr) throw Error("the winner is not among the measurements that are ok");
    std::vector<const Measurement*> rivals;
    for (const Measurement& one : result_.measurements) {
      if (one.ok() && one.values != result_.winner) rivals.push_back(&one);
    }
    const bool is_slowest =
        rivals.size() > 1 && std::ranges::all_of(rivals, [&](const Measurement* rival) {
          return rival->time_ms <= winner->time_ms;
        });
    const bool was_raced = raced_ratio(result_.winner, result_.winner, result_.races).has_value();
    const bool missed_races = !was_raced && !result_.races.empty();
    const double allowed = is_slowest || missed_races ? kNoLag : kClearLag;

    bool met_a_rival = false;
    for (const Measurement* rival : rivals) {
      const auto raced = raced_ratio(result_.winner, rival->values, result_.races);
      if (raced) refuse_lag(result_.winner, rival->values, *raced, allowed);
      met_a_rival = met_a_rival || raced;
    }
    // A race overrules the search, where one time may be an outlier.
    if (met_a_rival && !is_slowest) return;
    for (const Measurement* rival : rivals) {
      refuse_lag(result_.winner, rival->values, searched_ratio(*winner, *rival),
                 met_a_rival ? kLagOfAnOutlier : allowed);
    }
  }

  void check_problem(const TunedProblem& problem) const {
    check_values(problem.winner, problem.sizes);
    bool was_timed = find_ok(result_.measurements, problem.winner) != nullptr;
    for (const Race& race : result_.races) {
      was_timed = was_timed || find_ok(race.measurements, problem.winner) != nullptr;
      if (race.sizes != problem.sizes) continue;
      refuse_failure(problem.winner, race.measurements, "race", race.sizes);
      for (const Measurement& rival : race.measurements) {
        const auto raced = raced_ratio(problem.winner, rival.values, {&race, 1});
        if (raced) refuse_lag(problem.winner, rival.values, *raced, kClearLag);
      }
    }
    if (!was_timed) {
      throw Error("the winner at {} was never measured", printable(to_text(problem.sizes)));
    }
  }

 private:
  // How many times as slow as a rival the winner may be, beyond noise.
  static constexpr double kNoLag = 1.03;         // if it is the slowest of all, or was never raced
  static constexpr double kClearLag = 1.5;       // otherwise
  static constexpr double kLagOfAnOutlier = 20;  // in the search, if the races confirm it

  NamedValues named(const Configuration& values) const {
    return name_values(result_.parameter_names, values);
  }

  bool could_have_won(const Configuration& rival) const {
    const auto is_its_failure = [&](const Sample& sample) {
      return sample.values == rival && sample.status != Status::kOk;
    };
    if (std::ranges::any_of(samples_of(result_), is_its_failure)) return false;
    if (family_ == nullptr) return std::ranges::count(result_.unsafe, rival) == 0;
    return family_->find_hazard(result_.kernel_set, family_->configuration_from(named(rival)),
                                result_.precision) == nullptr;
  }

  void refuse_lag(const Configuration& winner, const Configuration& rival, const TimeRatio& lag,
                  double allowed) const {
    if (lag.ratio <= allowed + lag.noise || !could_have_won(rival)) return;
    throw Error("the winner {} is {:.2f} times as slow as {} in its own {}", to_text(named(winner)),
                lag.ratio, to_text(named(rival)), lag.is_raced ? "races" : "measurements");
  }

  const Result& result_;
  const Family* family_;
};

}  // namespace

Configuration values_in(const NamedValues& row, const std::vector<std::string>& names) {
  Configuration values;
  for (const std::string& name : names) {
    if (!row.contains(name)) return {};
    values.push_back(row.at(name));
  }
  return values;
}

const Family* find_description(const std::string& family, std::span<const Family> given) {
  const auto found = std::ranges::find(given, family, &Family::name);
  return found != given.end() ? &*found : find_builtin_family(family);
}

const Family* description_for(const std::string& family, const std::string& kernel_set,
                              const std::vector<std::string>& parameter_names,
                              std::span<const Family> given) {
  const Family* found = find_description(family, given);
  if (found == nullptr || !found->kernel_sets.contains(kernel_set)) return nullptr;
  const std::vector<std::string> names = found->parameter_names();
  return std::ranges::find_first_of(names, parameter_names) == names.end() ? nullptr : found;
}

bool is_possible_value(const Parameter& parameter, std::int64_t value) {
  constexpr double kBeyondTheList = 16;
  constexpr double kAlwaysPossible = 4096;
  const auto is_whole = [](std::int64_t one) { return kind_of(one) == ValueKind::kWhole; };
  // Texts and fractions come last in the list, and have no bounds.
  if (!is_whole(value)) return !is_whole(parameter.values.back());
  const auto number = static_cast<double>(value);
  const auto is_near = [&](std::int64_t listed) {
    const double far = kBeyondTheList * static_cast<double>(listed);
    return is_whole(listed) && (value > 0 ? number <= far : number >= far);
  };
  return (value > 0 && number <= kAlwaysPossible) || value == parameter.fallback ||
         std::ranges::any_of(parameter.values, is_near);
}

void check_row(const NamedValues& row, const Family& family, const std::string& kernel_set,
               Problem problem) {
  for (const Parameter& parameter : family.parameters) {
    const auto value = row.find(parameter.name);
    if (value == row.end() || is_possible_value(parameter, value->second)) continue;
    throw Error("the winner has {}, which is no possible value in {}", to_text({*value}),
                family.name);
  }
  problem.sizes.insert(family.sizes.begin(), family.sizes.end());
  const Configuration values = family.configuration_from(row);
  const auto is_given = [&](std::size_t index) {
    return row.contains(family.parameters[index].name);
  };
  for (const Rule& rule : constraint_rules(family, kernel_set, problem)) {
    if (std::ranges::all_of(rule.dimensions, is_given) && !rule.holds(values)) {
      throw Error("the winner {} breaks {}", to_text(row), rule.description);
    }
  }
}

void check_result(const Result& result, const Family* description) {
  check_date(result.finished);
  const WinnerCheck check(result, description);
  check.check_overall_values();
  check.refuse_failure(result.winner, result.measurements, "search", result.sizes);
  if (result.problems.empty()) {
    for (const Race& race : result.races) {
      check.refuse_failure(result.winner, race.measurements, "race", race.sizes);
    }
    check.check_overall_lead();
  }
  for (const TunedProblem& problem : result.problems) check.check_problem(problem);
}

std::optional<double> time_ratio(const Configuration& a, const Configuration& b,
                                 const Result& result) {
  if (const auto raced = raced_ratio(a, b, result.races)) return raced->ratio;
  const Measurement* first = find_ok(result.measurements, a);
  const Measurement* second = find_ok(result.measurements, b);
  if (first == nullptr || second == nullptr) return std::nullopt;
  return first->time_ms / second->time_ms;
}

}  // namespace hone
