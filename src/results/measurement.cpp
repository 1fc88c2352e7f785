#include "results/measurement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace hone {
namespace {

constexpr std::array<std::string_view, 13> kStatusNames = {
    "ok",           "compile_error",    "compile_timeout",
    "device_limit", "launch_error",     "run_timeout",
    "crash",        "wrong_result",     "out_of_bounds",
    "bad_timer",    "wrong_in_library", "machine_down",
    "abandoned"};

// A year in milliseconds: far above any real time, and far from overflowing a product.
constexpr double kLargestFigure = 3.2e10;

double figure(const JsonValue& json) {
  if (json.real() < 0 || json.real() > kLargestFigure) {
    json.fail(fmt::format("{} is not in 0 to {}", json.real(), kLargestFigure));
  }
  return json.real();
}

double time_from(const JsonValue& json) {
  constexpr double kShortestMs = 1e-9;
  if (json.real() < kShortestMs) json.fail(fmt::format("a time of {} is impossible", json.real()));
  return figure(json);
}

}  // namespace

double Measurement::time_at(std::size_t problem) const {
  if (!ok()) return 0;
  if (problem_ms.empty()) return problem == 0 ? time_ms : 0;
  return problem < problem_ms.size() ? problem_ms[problem] : 0;
}

const Measurement* find_ok(const std::vector<Measurement>& among, const Configuration& values) {
  const auto found = std::ranges::find_if(
      among, [&](const Measurement& one) { return one.ok() && one.values == values; });
  return found == among.end() ? nullptr : &*found;
}

double rounded(double value, int digits) {
  return parse_real(fmt::format("{:.{}g}", value, digits)).value_or(0);
}

std::string_view name_of(Status status) {
  return kStatusNames.at(static_cast<std::size_t>(status));
}

Json to_json(const Measurement& measurement) {
  Json json =
      Json::object({{"values", measurement.values}, {"status", name_of(measurement.status)}});
  if (measurement.ok()) {
    json.set("time_ms", rounded(measurement.time_ms, 5));
    json.set("spread", rounded(measurement.spread, 2));
    json.set("samples", measurement.samples);
  }
  const auto set_times = [&](std::string_view key, const std::vector<double>& times_ms) {
    Json times = Json::list();
    for (const double time : times_ms) times.add(time == 0 ? Json(0) : Json(rounded(time, 5)));
    if (!times_ms.empty()) json.set(key, std::move(times));
  };
  set_times("launch_ms", measurement.launch_ms);
  set_times("problem_ms", measurement.problem_ms);
  if (!measurement.detail.empty()) json.set("detail", measurement.detail);
  if (measurement.cost_s > 0) json.set("cost_s", rounded(measurement.cost_s, 2));
  if (measurement.at_s > 0) json.set("at_s", rounded(measurement.at_s, 4));
  return json;
}

Measurement measurement_from(const JsonValue& json, std::size_t parameter_count) {
  Measurement measurement;
  measurement.values = json["values"].values();
  if (measurement.values.size() != parameter_count) {
    json["values"].fail(fmt::format("expected {} values, one for each parameter", parameter_count));
  }
  const JsonValue status = json["status"];
  const auto* name = std::find(kStatusNames.begin(), kStatusNames.end(), status.text());
  if (name == kStatusNames.end()) {
    status.fail(unknown_name("status", status.text(), {kStatusNames.begin(), kStatusNames.end()}));
  }
  measurement.status = static_cast<Status>(name - kStatusNames.begin());
  if (measurement.ok()) {
    measurement.time_ms = time_from(json["time_ms"]);
    measurement.spread = figure(json["spread"]);
    measurement.samples = json["samples"].integer(1, 1'000'000'000);
    // Older files have the time at a family's first race size under a key of its own.
    if (const auto further = json.find("further_ms"))
      measurement.problem_ms = {measurement.time_ms, time_from(*further)};
  }
  for (const JsonValue& time : json.items_of("launch_ms")) {
    measurement.launch_ms.push_back(figure(time));
  }
  for (const JsonValue& time : json.items_of("problem_ms")) {
    measurement.problem_ms.push_back(figure(time));
  }
  measurement.detail = json.text_or("detail");
  if (const auto cost = json.find("cost_s")) measurement.cost_s = figure(*cost);
  if (const auto at = json.find("at_s")) measurement.at_s = figure(*at);
  return measurement;
}

Json to_json(const std::vector<Measurement>& measurements) {
  Json list = Json::list();
  for (const Measurement& measurement : measurements) list.add(to_json(measurement));
  return list;
}

std::vector<Measurement> measurements_from(const JsonValue& list, std::size_t parameter_count) {
  std::vector<Measurement> measurements;
  for (const JsonValue& item : list.items()) {
    measurements.push_back(measurement_from(item, parameter_count));
  }
  return measurements;
}

}  // namespace hone
