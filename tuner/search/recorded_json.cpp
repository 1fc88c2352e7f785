// Recorded spaces in JSON: T4 results, Kernel Tuner's cache files, and KTT's results.
#include <fmt/core.h>

#include <algorithm>

#include "base/json.hpp"
#include "base/text.hpp"
#include "tuner/search/recorded_space.hpp"

namespace hone {
namespace {

// Nothing for a unit that is not one of time. Some published files say "miliseconds".
std::optional<double> milliseconds_in(std::string_view given) {
  const std::string unit = lower_case(given);
  if (unit == "ms" || unit.starts_with("mil")) return 1;
  if (unit == "us" || unit == "\xc2\xb5s" || unit.starts_with("micro")) return 1e-3;
  if (unit == "ns" || unit.starts_with("nano")) return 1e-6;
  if (unit == "s" || unit.starts_with("second")) return 1e3;
  return std::nullopt;
}

// Kernel Tuner marks a failure with a text, and its early versions with 1e20.
std::optional<double> time_ms_from(const JsonValue& json, double unit_ms) {
  const std::vector<JsonValue> items = json.is_list() ? json.items() : std::vector{json};
  double sum = 0;
  for (const JsonValue& item : items) {
    const std::optional<double> time = parse_real(item.is_text() ? item.text() : item.line());
    if (!time || *time >= 1e20) return std::nullopt;
    sum += *time;
  }
  if (sum <= 0) return std::nullopt;
  return sum / static_cast<double>(items.size()) * unit_ms;
}

bool names_time(std::string_view measurement) {
  const std::string name = lower_case(measurement);
  return name == "time" || name == "totalduration" || name == "runtime";
}

// A rate, such as GFLOP/s, has the same winner.
void require_time(const JsonValue& objective) {
  if (names_time(objective.text()) || lower_case(objective.text()).ends_with("/s")) return;
  objective.fail(fmt::format("the objective is '{}', and Hone searches only for the least time",
                             printable(objective.text())));
}

std::optional<double> t4_time_ms(const JsonValue& result, double usual_unit) {
  const auto correctness = result.find("correctness");
  if (lower_case(result.text_or("invalidity", "correct")) != "correct" ||
      (correctness && correctness->is_number() && correctness->real() == 0)) {
    return std::nullopt;
  }
  for (const JsonValue& measurement : result.items_of("measurements")) {
    if (!names_time(measurement.text_or("name"))) continue;
    return time_ms_from(measurement["value"],
                        milliseconds_in(measurement.text_or("unit")).value_or(usual_unit));
  }
  const auto runtimes = result["times"].find("runtimes");
  if (!runtimes)
    result.fail("it is correct, but has neither a measurement named 'time' nor runtimes");
  return time_ms_from(*runtimes, usual_unit);
}

using RecordedSettings = std::vector<std::pair<std::string, JsonValue>>;

// `entry` is where errors point.
void add_member(RecordedSpace& recorded, const JsonValue& entry, RecordedSettings settings,
                std::optional<double> time_ms) {
  if (settings.empty() || settings.size() > kMaxCsvColumns)
    entry.fail(fmt::format("expected 1 to {} parameters", kMaxCsvColumns));
  std::ranges::sort(settings, {}, &RecordedSettings::value_type::first);
  std::vector<std::string> names;
  Configuration values;
  for (const auto& [name, value] : settings) {
    names.push_back(name);
    values.push_back(value.is_list() ? text_value(value.line()) : value.value());
  }
  if (recorded.time_ms.empty()) recorded.names = names;
  if (names != recorded.names) entry.fail("it has other parameters than the first result");
  // A search may have come by more than once. Its first time counts.
  std::optional<double>& known = recorded.time_ms[values];
  if (!known) known = time_ms;
}

double unit_of(const std::optional<JsonValue>& metadata, std::string_view key) {
  const std::optional<double> unit =
      milliseconds_in(metadata ? metadata->text_or(key, "ms") : "ms");
  if (!unit) (*metadata)[key].fail("expected a unit of time, such as milliseconds");
  return *unit;
}

void read_t4(const JsonValue& json, RecordedSpace& recorded) {
  const double unit = unit_of(json.find("metadata"), "timeunit");
  for (const JsonValue& result : json["results"].items()) {
    if (lower_case(result.text_or("invalidity")) == "constraints") continue;
    std::ranges::for_each(result.items_of("objectives"), require_time);
    add_member(recorded, result, result["configuration"].members(), t4_time_ms(result, unit));
  }
}

void read_ktt(const JsonValue& json, RecordedSpace& recorded) {
  const double unit = unit_of(json.find("Metadata"), "TimeUnit");
  for (const JsonValue& result : json["Results"].items()) {
    RecordedSettings settings;
    for (const JsonValue& pair : result["Configuration"].items())
      settings.emplace_back(pair["Name"].text(), pair["Value"]);
    const bool is_ok = result["Status"].text() == "Ok";
    add_member(recorded, result, settings,
               is_ok ? time_ms_from(result["TotalDuration"], unit) : std::nullopt);
  }
}

void read_cache(const JsonValue& json, RecordedSpace& recorded) {
  if (const auto objective = json.find("objective")) require_time(*objective);
  const std::vector<std::string> names = json["tune_params_keys"].texts();
  for (const auto& [key, entry] : json["cache"].members()) {
    const auto time = entry.find("time");
    const auto failure = entry.find("__error__") ? entry.find("__error__") : time;
    if (failure && failure->is_text() && failure->text() == "InvalidConfig") continue;
    RecordedSettings settings;
    for (const std::string& name : names) settings.emplace_back(name, entry[name]);
    add_member(recorded, entry, settings,
               time && !entry.find("__error__") ? time_ms_from(*time, 1) : std::nullopt);
  }
}

}  // namespace

RecordedSpace parse_recorded_json(std::string_view text, const std::string& origin) {
  // Kernel Tuner closes a cache file only when its run ends.
  text = trim(text);
  const std::string closed =
      text.ends_with("},") ? std::string(text.substr(0, text.size() - 1)) + "}}" : "";
  const JsonValue json =
      JsonValue::parse(closed.empty() ? text : closed, origin, kMaxRecordedValues);
  RecordedSpace recorded;
  if (json.find("cache")) {
    read_cache(json, recorded);
  } else if (json.find("results")) {
    read_t4(json, recorded);
  } else if (json.find("Results")) {
    read_ktt(json, recorded);
  } else {
    json.fail("expected T4's 'results', KTT's 'Results' or Kernel Tuner's 'cache'");
  }
  if (recorded.time_ms.empty()) json.fail("it records no configuration");
  return recorded;
}

}  // namespace hone
