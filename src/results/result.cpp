#include "results/result.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"

namespace hone {
namespace {

Json list_of(const std::vector<Race>& races) {
  Json list = Json::list();
  for (const Race& race : races)
    list.add(Json::object({{"sizes", race.sizes}, {"measurements", to_json(race.measurements)}}));
  return list;
}

std::vector<Race> races_from(const std::vector<JsonValue>& items, std::size_t parameter_count) {
  std::vector<Race> races;
  races.reserve(items.size());
  for (const JsonValue& race : items) {
    races.push_back(
        {race["sizes"].named_integers(), measurements_from(race["measurements"], parameter_count)});
  }
  return races;
}

// These become names of files and of C++ objects.
const std::string& identifier_from(const JsonValue& json) {
  if (!is_identifier(json.text())) json.fail("expected a name of letters, digits and underscores");
  return json.text();
}

Configuration configuration_from(const JsonValue& json, const std::vector<std::string>& names) {
  Configuration values;
  for (const std::string& name : names) values.push_back(json[name].value());
  if (json.members().size() != names.size()) json.fail("it has more than the result's parameters");
  return values;
}

Json to_json(const Surroundings& around) {
  Json points = Json::list();
  for (const Surroundings::Point& point : around.points) {
    points.add(Json::object({{"sizes", point.sizes},
                             {"call_ms", point.call_ms},
                             {"odd_call_ms", point.odd_call_ms},
                             {"library_ms", point.library_ms}}));
  }
  return Json::object({{"rows", around.rows}, {"points", points}});
}

Surroundings surroundings_from(const JsonValue& json, const std::vector<TunedProblem>& problems) {
  Surroundings around;
  for (const JsonValue& row : json["rows"].items()) {
    if (std::ranges::count(problems, around.rows.emplace_back(row.values()),
                           &TunedProblem::winner) == 0)
      row.fail("it is the winner of no problem");
  }
  const auto times_from = [&](const JsonValue& list) {
    std::vector<double> times;
    for (const JsonValue& time : list.items()) times.push_back(time.real());
    if (times.empty() || times.size() != around.rows.size() || std::ranges::min(times) <= 0)
      list.fail("expected a time above 0 for each row");
    return times;
  };
  for (const JsonValue& point : json["points"].items()) {
    around.points.push_back({point["sizes"].named_integers(), times_from(point["call_ms"]),
                             times_from(point["odd_call_ms"]), point["library_ms"].real()});
  }
  return around;
}

void read_device(const JsonValue& json, Result& result) {
  result.device = {json["vendor"].text(), json["type"].text(), json.text_or("architecture"),
                   json["name"].text()};
  result.details = {json.text_or("reported_name"),   json.text_or("reported_vendor"),
                    json.text_or("platform_vendor"), json.text_or("platform_version"),
                    json.text_or("driver_version"),  json["clock_mhz"].integer(),
                    json["compute_units"].integer(), json.text_or("extensions")};
}

void read_outcome(const JsonValue& json, Result& result) {
  std::vector<std::string>& names = result.parameter_names;
  for (const JsonValue& name : json["parameter_names"].items()) {
    if (!names.empty() && name.text() <= names.back()) name.fail("the names must be sorted");
    names.push_back(identifier_from(name));
  }
  if (names.empty()) json["parameter_names"].fail("the list is empty");
  result.measurements = measurements_from(json["measurements"], names.size());
  result.races = races_from(json.items_of("races"), names.size());
  result.checks = races_from(json.items_of("checks"), names.size());
  for (const JsonValue& item : json.items_of("divisors"))
    result.divisors.insert(item.named_integers());
  result.winner = configuration_from(json["winner"], names);
  if (find_ok(result.measurements, result.winner) == nullptr) {
    json["winner"].fail("it is not among the measurements that are ok");
  }
  for (const JsonValue& tie : json.items_of("ties")) {
    result.ties.push_back(configuration_from(tie, names));
  }
  for (const JsonValue& values : json.items_of("unsafe")) result.unsafe.push_back(values.values());
  for (const JsonValue& problem : json.items_of("problems")) {
    const auto figure = [&](std::string_view key) {
      const double value = problem.find(key) ? problem[key].real() : 0;
      if (value < 0) problem[key].fail("it cannot be negative");
      return value;
    };
    result.problems.push_back({problem["sizes"].named_integers(), figure("calls"),
                               configuration_from(problem["winner"], names), figure("time_ms"),
                               figure("call_ms"), figure("library_ms")});
  }
  for (const JsonValue& around : json.items_of("surroundings"))
    result.surroundings.push_back(surroundings_from(around, result.problems));
  if (const auto baseline = json.find("baseline")) {
    result.baseline = {configuration_from((*baseline)["parameters"], names),
                       (*baseline)["level"].text(), std::nullopt};
    if (const auto speedup = baseline->find("speedup")) result.baseline->speedup = speedup->real();
  }
}

// Older files say only in a note that some configurations were unsafe, so any but the winner may
// be.
void bring_up_to_date(Result& result) {
  const auto tells = [](const std::string& note) { return note.starts_with("safety cost"); };
  if (!result.unsafe.empty() || std::ranges::none_of(result.notes, tells)) return;
  for (const Measurement& tried : result.measurements) {
    if (tried.ok() && tried.values != result.winner) result.unsafe.push_back(tried.values);
  }
}

std::set<NamedValues> problems_of(const Result& result) {
  std::set<NamedValues> all = {result.sizes};
  for (const TunedProblem& problem : result.problems) all.insert(problem.sizes);
  return all;
}

}  // namespace

const Measurement& Result::winner_measurement() const {
  for (const Race& race : races) {
    const Measurement* raced = race.sizes == sizes ? find_ok(race.measurements, winner) : nullptr;
    if (raced != nullptr) return *raced;
  }
  const Measurement* searched = find_ok(measurements, winner);
  if (searched == nullptr) throw Error("the winner of {} was never measured", family);
  return *searched;
}

std::vector<Sample> samples_of(const Result& result) {
  std::vector<Sample> samples;
  for (const Measurement& tried : result.measurements) {
    // In a list the search compares outputs at one problem only, and does not record which.
    if (tried.ok() && result.problems.size() > 1) continue;
    samples.push_back({tried.ok() ? result.sizes : NamedValues(), tried.values, tried.status});
  }
  for (const std::vector<Race>* races : {&result.races, &result.checks}) {
    for (const Race& race : *races) {
      for (const Measurement& raced : race.measurements)
        samples.push_back({race.sizes, raced.values, raced.status});
    }
  }
  return samples;
}

std::string to_text(const Result& result) {
  const auto named = [&](const Configuration& values) {
    return Json(name_values(result.parameter_names, values));
  };
  Json device = Json::object({{"vendor", result.device.vendor},
                              {"type", result.device.type},
                              {"architecture", result.device.architecture},
                              {"name", result.device.name},
                              {"reported_name", result.details.reported_name},
                              {"reported_vendor", result.details.reported_vendor},
                              {"platform_vendor", result.details.platform_vendor},
                              {"platform_version", result.details.platform_version},
                              {"driver_version", result.details.driver_version},
                              {"clock_mhz", result.details.clock_mhz},
                              {"compute_units", result.details.compute_units}});
  if (!result.details.extensions.empty()) device.set("extensions", result.details.extensions);
  Json json = Json::object({
      {"format", kResultFormat},
      {"version", kResultVersion},
      {"family", result.family},
      {"precision", number_of(result.precision)},
      {"kernel_set", result.kernel_set},
      {"status", result.complete ? "complete" : "partial"},
      {"finished", result.finished},
      {"device", device},
      {"source_hash", result.source_hash},
      {"build_options", result.build_options},
      {"sizes", result.sizes},
      {"borrowed", result.borrowed},
      {"seed", result.seed},
      {"search", result.search},
      {"seconds", std::round(result.seconds * 100) / 100},
      {"winner", named(result.winner)},
  });
  Json ties = Json::list();
  for (const Configuration& tie : result.ties) ties.add(named(tie));
  json.set("ties", ties);
  if (const auto& baseline = result.baseline) {
    const Json speedup = baseline->speedup ? rounded(*baseline->speedup, 6) : Json();
    json.set("baseline", Json::object({{"parameters", named(baseline->values)},
                                       {"level", baseline->level},
                                       {"speedup", speedup}}));
  }
  Json problems = Json::list();
  for (const TunedProblem& problem : result.problems) {
    Json entry = Json::object({{"sizes", problem.sizes},
                               {"calls", problem.calls},
                               {"winner", named(problem.winner)},
                               {"time_ms", rounded(problem.time_ms, 5)}});
    if (problem.call_ms > 0) entry.set("call_ms", rounded(problem.call_ms, 5));
    if (problem.library_ms > 0) entry.set("library_ms", rounded(problem.library_ms, 5));
    problems.add(std::move(entry));
  }
  if (!result.problems.empty()) json.set("problems", std::move(problems));
  if (result.search_finished) json.set("search_finished", *result.search_finished);
  if (!result.timer.empty()) json.set("timer", result.timer);
  if (!result.library.empty()) json.set("library", result.library);
  if (!result.library_setting.empty()) json.set("library_setting", result.library_setting);
  if (result.requirements) json.set("requirements", to_json(*result.requirements));
  json.set("verified", result.verified);
  json.set("notes", result.notes);
  json.set("parameter_names", result.parameter_names);
  if (!result.unsafe.empty()) json.set("unsafe", result.unsafe);
  json.set("races", list_of(result.races));
  if (!result.checks.empty()) json.set("checks", list_of(result.checks));
  if (!result.divisors.empty())
    json.set("divisors", std::vector(result.divisors.begin(), result.divisors.end()));
  json.set("measurements", to_json(result.measurements));
  Json surroundings = Json::list();
  for (const Surroundings& around : result.surroundings) surroundings.add(to_json(around));
  if (!result.surroundings.empty()) json.set("surroundings", std::move(surroundings));
  return json.pretty();
}

bool is_result(const JsonValue& json) {
  if (!json.is_object()) return false;
  const auto format = json.find("format");
  return format && format->is_text() && format->text() == kResultFormat;
}

Result result_from(const JsonValue& json) {
  if (!is_result(json)) json.fail("not a result of Hone");
  if (json["version"].integer() > kResultVersion) {
    json["version"].fail(fmt::format("format {} is newer than this Hone reads ({}); upgrade Hone",
                                     json["version"].integer(), kResultVersion));
  }
  json["version"].integer(1, kResultVersion);
  Result result;
  result.family = identifier_from(json["family"]);
  const auto precision = find_precision(std::to_string(json["precision"].integer()));
  if (!precision) json["precision"].fail("expected 16, 32, 64, 3232 or 6464");
  result.precision = *precision;
  result.kernel_set = identifier_from(json["kernel_set"]);
  const std::string status = json["status"].text();
  if (status != "complete" && status != "partial")
    json["status"].fail("expected complete or partial");
  result.complete = status == "complete";
  result.finished = json["finished"].text();
  read_device(json["device"], result);
  result.source_hash = json["source_hash"].text();
  result.build_options = json.text_or("build_options");
  result.sizes = json["sizes"].named_integers();
  if (const auto borrowed = json.find("borrowed")) result.borrowed = borrowed->named_values();
  result.seed = json["seed"].integer();
  result.search = json.text_or("search");
  if (const auto finished = json.find("search_finished"))
    result.search_finished = finished->boolean();
  result.timer = json.text_or("timer");
  result.library = json.text_or("library");
  if (const auto setting = json.find("library_setting"))
    result.library_setting = setting->named_integers();
  result.seconds = json["seconds"].real();
  for (const JsonValue& name : json.items_of("verified")) result.verified.push_back(name.text());
  for (const JsonValue& note : json.items_of("notes")) result.notes.push_back(note.text());
  read_outcome(json, result);
  bring_up_to_date(result);
  // Last, since those of older results name a text only by its hash.
  if (const auto stated = json.find("requirements"))
    result.requirements = requirements_from(*stated);
  return result;
}

Result read_result(const std::filesystem::path& file) {
  return result_from(JsonValue::parse(read_text(file, kMaxResultBytes), file.string()));
}

std::filesystem::path result_path(const Result& result) {
  // With the architecture, since some vendors give different chips one name.
  const std::string device = file_name_for(result.device.name + " " + result.device.architecture);
  return std::filesystem::path(result.kernel_set) / device /
         fmt::format("{}_{}.json", result.family, number_of(result.precision));
}

std::filesystem::path tagged_result_path(const Result& result) {
  constexpr std::size_t kLongestTag = 48;
  const std::set<NamedValues> problems = problems_of(result);
  std::vector<std::string> words;
  for (const NamedValues& sizes : problems) {
    for (const auto& [name, size] : sizes) words.push_back(fmt::format("{}{}", name, size));
  }
  std::string tag = join(words, "-");
  if (problems.size() > 1 || tag.size() > kLongestTag) tag = "sizes-" + fingerprint(tag).substr(8);
  return result_path(result).replace_extension(file_name_for(tag) + ".json");
}

bool have_same_problems(const Result& a, const Result& b) {
  return problems_of(a) == problems_of(b);
}

}  // namespace hone
