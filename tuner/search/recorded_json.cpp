// Recorded spaces in JSON: T4 results, and Kernel Tuner's cache files.
#include <algorithm>
#include <numeric>

#include "base/error.hpp"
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
std::optional<double> time_from(const JsonValue& json) {
  std::vector<double> times;
  std::vector<JsonValue> items;
  if (json.is_list()) {
    items = json.items();
  } else {
    items.push_back(json);
  }
  for (const JsonValue& item : items) {
    const std::optional<double> time = parse_real(item.is_text() ? item.text() : item.line());
    if (!time || *time >= 1e20) return std::nullopt;
    times.push_back(*time);
  }
  const double sum = std::accumulate(times.begin(), times.end(), 0.0);
  if (sum <= 0) return std::nullopt;
  return sum / static_cast<double>(times.size());
}

std::optional<double> t4_time_ms(const JsonValue& result, double usual_unit) {
  const auto correctness = result.find("correctness");
  if (lower_case(result.text_or("invalidity", "correct")) != "correct" ||
      (correctness && correctness->is_number() && correctness->real() == 0)) {
    return std::nullopt;
  }
  const auto in_ms = [](std::optional<double> time, double unit) {
    return time ? std::optional(*time * unit) : std::nullopt;
  };
  for (const JsonValue& measurement : result.items_of("measurements")) {
    const std::string name = lower_case(measurement.text_or("name"));
    if (name != "time" && name != "totalduration" && name != "runtime") continue;
    return in_ms(time_from(measurement["value"]),
                 milliseconds_in(measurement.text_or("unit")).value_or(usual_unit));
  }
  const auto runtimes = result["times"].find("runtimes");
  if (!runtimes)
    result.fail("it is correct, but has neither a measurement named 'time' nor runtimes");
  return in_ms(time_from(*runtimes), usual_unit);
}

void add_member(RecordedSpace& recorded, const JsonValue& settings, std::optional<double> time_ms) {
  if (recorded.names.empty() || recorded.names.size() > kMaxCsvColumns) {
    settings.fail(fmt::format("expected 1 to {} parameters", kMaxCsvColumns));
  }
  Configuration values;
  for (const std::string& name : recorded.names) {
    const JsonValue value = settings[name];
    values.push_back(value.is_list() ? text_value(value.line()) : value.value());
  }
  // A search may have come by more than once. Its first time counts.
  std::optional<double>& known = recorded.time_ms[values];
  if (!known) known = time_ms;
}

void read_t4(const JsonValue& json, RecordedSpace& recorded) {
  const auto metadata = json.find("metadata");
  const std::optional<double> unit =
      milliseconds_in(metadata ? metadata->text_or("timeunit", "ms") : "ms");
  if (!unit) json["metadata"]["timeunit"].fail("expected a unit of time, such as milliseconds");
  for (const JsonValue& result : json["results"].items()) {
    if (lower_case(result.text_or("invalidity")) == "constraints") continue;
    const JsonValue settings = result["configuration"];
    if (recorded.time_ms.empty()) {
      for (const auto& setting : settings.members()) recorded.names.push_back(setting.first);
    }
    if (settings.members().size() != recorded.names.size()) {
      settings.fail("it has other parameters than the first result");
    }
    add_member(recorded, settings, t4_time_ms(result, *unit));
  }
}

void read_cache(const JsonValue& json, RecordedSpace& recorded) {
  recorded.names = json["tune_params_keys"].texts();
  std::ranges::sort(recorded.names);
  for (const auto& [key, entry] : json["cache"].members()) {
    const auto time = entry.find("time");
    if (time && time->line() == R"("InvalidConfig")") continue;
    add_member(recorded, entry, time ? time_from(*time) : std::nullopt);
  }
}

}  // namespace

RecordedSpace parse_recorded_json(std::string_view text, const std::string& origin) {
  // Kernel Tuner closes a cache file only when its run ends.
  text = trim(text);
  const JsonValue json =
      text.ends_with("},")
          ? JsonValue::parse(std::string(text.substr(0, text.size() - 1)) + "}}", origin)
          : JsonValue::parse(text, origin);
  RecordedSpace recorded;
  if (json.find("cache")) {
    read_cache(json, recorded);
  } else if (json.find("results")) {
    read_t4(json, recorded);
  } else {
    json.fail("expected T4's 'results' or Kernel Tuner's 'cache'");
  }
  if (recorded.time_ms.empty()) json.fail("it records no configuration");
  recorded.labels.resize(recorded.names.size());
  return recorded;
}

}  // namespace hone
