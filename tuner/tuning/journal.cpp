#include "tuner/tuning/journal.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <optional>

#include "base/error.hpp"
#include "base/text.hpp"

namespace hone {
namespace {

constexpr const char* kJournalFormat = "hone-journal";

// The steady clock counts from the machine's start on the systems that we know.
std::int64_t boot_time() {
  using namespace std::chrono;
  return duration_cast<seconds>(system_clock::now().time_since_epoch() -
                                steady_clock::now().time_since_epoch())
      .count();
}

// Returns the number of parameters.
std::size_t read_header(const JsonValue& json, Conditions& conditions) {
  if (json.text_or("format") != kJournalFormat) json.fail("not a journal of Hone");
  if (json["version"].integer() > kJournalVersion) {
    json["version"].fail("the journal is newer than this Hone reads; upgrade Hone");
  }
  json["version"].integer(1, kJournalVersion);
  for (const auto& [name, value] : json["conditions"].members()) conditions[name] = value.text();
  return split(json["conditions"]["parameters"].text(), ' ').size();
}

RaceRecord race_record_from(const JsonValue& json, std::size_t parameter_count) {
  std::vector<Configuration> entrants;
  for (const JsonValue& entrant : json["entrants"].items()) entrants.push_back(entrant.values());
  return {
      std::move(entrants),
      {json["sizes"].named_integers(), measurements_from(json["measurements"], parameter_count)},
      json.text_or("warning"),
      json.find("confirms") && json["confirms"].boolean()};
}

Verification verification_from(const JsonValue& json) {
  Verification read{json["values"].values(), json["routine"].text(), json["library"].text(),
                    json.text_or("failure")};
  if (const auto limit = json.find("timed_out_s")) read.timed_out_s = limit->real();
  for (const JsonValue& time : json.items_of("call_ms")) read.call_ms.push_back(time.real());
  return read;
}

void read_record(const JsonValue& json, std::size_t parameter_count, JournalContent& content) {
  if (const auto begun = json.find("begin")) {
    const std::int64_t boot = json["boot"].integer(-INT64_MAX / 4, INT64_MAX / 4);
    for (const std::string& work : begun->texts()) content.unfinished[work].push_back(boot);
  } else if (const auto dropped = json.find("drop")) {
    // Only this beginning is forgiven.
    std::vector<std::int64_t>& boots = content.unfinished[dropped->text()];
    if (!boots.empty()) boots.pop_back();
  } else if (const auto measured = json.find("measured")) {
    content.measurements.push_back(measurement_from(*measured, parameter_count));
    content.unfinished.erase(work_name(content.measurements.back().values));
  } else if (const auto raced = json.find("raced")) {
    content.races.push_back(race_record_from(*raced, parameter_count));
    content.unfinished.erase(work_name(content.races.back().race.sizes));
  } else if (const auto verified = json.find("verified")) {
    const Verification& read = content.verifications.emplace_back(verification_from(*verified));
    content.unfinished.erase(work_name(read.values, read.routine));
  } else {
    content.ended_searches.insert(json["ended_search"].text());
  }
}

std::string describe_changes(const Conditions& before, const Conditions& now) {
  std::vector<std::string> changes;
  for (const auto& [name, value] : now) {
    const auto old = before.find(name);
    if (old != before.end() && old->second == value) continue;
    changes.push_back(fmt::format("the {} changed from '{}' to '{}'", name,
                                  old == before.end() ? "" : printable(old->second),
                                  printable(value)));
  }
  return join(changes, ", and ");
}

template <typename Records, typename Matches>
const typename Records::value_type* last_of(const Records& records, const Matches& matches) {
  const auto found = std::find_if(records.rbegin(), records.rend(), matches);
  return found == records.rend() ? nullptr : &*found;
}

// Empty if the file is missing or is no journal.
Conditions conditions_in(const std::filesystem::path& file) {
  std::string header;
  std::getline(std::ifstream(file, std::ios::binary), header);
  try {
    return parse_journal(header + '\n', "").conditions;
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

std::filesystem::path journal_for(const Result& question, const Conditions& conditions,
                                  const std::filesystem::path& folder) {
  const auto usual = folder / result_path(question).replace_extension(".journal");
  const auto tagged = folder / tagged_result_path(question).replace_extension(".journal");
  Conditions there = conditions_in(usual);
  const bool is_taken = !there.empty() && there["sizes"] != conditions.at("sizes");
  return is_taken || std::filesystem::exists(tagged) ? tagged : usual;
}

JournalContent parse_journal(std::string_view text, const std::string& origin) {
  JournalContent content;
  std::size_t number = 0;
  std::optional<std::size_t> parameter_count;  // none before the header
  for (std::size_t end = 0;
       (end = text.find('\n', content.whole_bytes)) != std::string_view::npos;) {
    const std::string_view line = text.substr(content.whole_bytes, end - content.whole_bytes);
    content.whole_bytes = end + 1;
    ++number;
    // A power cut leaves zeros where a block was never written.
    if (trim(line).empty() || line.find('\0') != std::string_view::npos) continue;
    const JsonValue json = JsonValue::parse(line, fmt::format("{}:{}", origin, number));
    if (parameter_count) {
      read_record(json, *parameter_count, content);
    } else {
      parameter_count = read_header(json, content.conditions);
    }
  }
  return content;
}

std::string work_name(const Configuration& values) {
  return fmt::format("{}", fmt::join(values, ","));
}

std::string work_name(const NamedValues& race_sizes) {
  return "race " + to_text(race_sizes);
}

std::string work_name(const Configuration& values, const std::string& routine) {
  return routine + " " + work_name(values);
}

std::string timed_calls_name(const NamedValues& sizes) {
  return "calls at " + to_text(sizes);
}

Journal::Journal(const std::filesystem::path& file, const Conditions& conditions, bool fresh)
    : lock_(file), file_(file) {
  if (!lock_.try_lock()) throw Error("another run is writing {}", file.string());
  std::string text;
  try {
    text = read_file(file, kMaxJournalBytes);
    if (!fresh) content_ = parse_journal(text, file.string());
  } catch (const Error& error) {
    if (!fresh) throw Error("{} (--fresh starts again)", error.what());
  }
  if (!content_.conditions.empty())
    what_changed_ = describe_changes(content_.conditions, conditions);

  if (content_.conditions.empty() || !what_changed_.empty()) {
    const std::filesystem::path old = std::filesystem::path(file) += ".old";
    Json stated = Json::object();
    for (const auto& [name, value] : conditions) stated.set(name, value);
    const Json header = Json::object(
        {{"format", kJournalFormat}, {"version", kJournalVersion}, {"conditions", stated}});
    std::string start = header.line() + '\n';
    if (!what_changed_.empty() && conditions_in(old) == conditions) {
      start = read_file(old, kMaxJournalBytes);
      what_changed_.clear();
    }
    content_ = parse_journal(start, old.string());
    if (!text.empty()) replace_file(old, text);
    file_.truncate(0);
    file_.append(start);
  }
  file_.truncate(content_.whole_bytes);

  // Where nothing at all worked, the set-up was at fault, and may have been mended since.
  const bool any_worked = std::ranges::any_of(content_.measurements, &Measurement::ok);
  // This also builds the index.
  ignore([&](const Measurement& one) { return !any_worked && one.status != Status::kMachineDown; });
}

void Journal::take_in(Measurement measurement) {
  const auto [place, is_new] = index_.emplace(measurement.values, content_.measurements.size());
  if (is_new) content_.measurements.emplace_back();
  Measurement& known = content_.measurements[place->second];
  if (!is_new && measurement.ok()) {
    std::vector<double> times_ms(std::max(known.problem_ms.size(), measurement.problem_ms.size()));
    for (std::size_t i = 0; i < times_ms.size(); ++i)
      times_ms[i] = measurement.time_at(i) > 0 ? measurement.time_at(i) : known.time_at(i);
    measurement.problem_ms = std::move(times_ms);
  }
  known = std::move(measurement);
}

std::vector<Configuration> Journal::ignore(
    const std::function<bool(const Measurement&)>& unwanted) {
  std::vector<Configuration> ignored;
  index_.clear();
  for (Measurement& measurement : std::exchange(content_.measurements, {})) {
    if (unwanted(measurement)) {
      ignored.push_back(std::move(measurement.values));
    } else {
      take_in(std::move(measurement));
    }
  }
  return ignored;
}

void Journal::ignore_failures_of(const std::string& routine) {
  std::erase_if(content_.verifications, [&](const Verification& tried) {
    return tried.routine.starts_with(routine) && !tried.failure.empty();
  });
}

std::vector<Configuration> Journal::ignore_timeouts(double compile_limit_s, double run_limit_s) {
  // A timeout's cost is the time waited, stored with two digits.
  constexpr double kRounding = 1.1;
  const auto has_longer_now = [&](const Measurement& tried) {
    return (tried.status == Status::kCompileTimeout &&
            compile_limit_s > kRounding * tried.cost_s) ||
           (tried.status == Status::kRunTimeout && run_limit_s > kRounding * tried.cost_s);
  };
  std::erase_if(content_.races, [&](const RaceRecord& record) {
    return std::ranges::any_of(record.race.measurements, has_longer_now);
  });
  std::erase_if(content_.verifications, [&](const Verification& tried) {
    return tried.timed_out_s > 0 && compile_limit_s > kRounding * tried.timed_out_s;
  });
  return ignore(has_longer_now);
}

const Measurement* Journal::find(const Configuration& values) const {
  const auto found = index_.find(values);
  return found == index_.end() ? nullptr : &content_.measurements[found->second];
}

const RaceRecord* Journal::find_race(const NamedValues& sizes,
                                     const std::vector<Configuration>& entrants,
                                     bool confirms) const {
  return last_of(content_.races, [&](const RaceRecord& record) {
    const auto took_part = [&](const Configuration& values) {
      return std::ranges::find(record.entrants, values) != record.entrants.end();
    };
    return record.confirms == confirms && record.race.sizes == sizes &&
           std::ranges::all_of(entrants, took_part);
  });
}

const Verification* Journal::find_verification(const Configuration& values,
                                               const std::string& routine,
                                               const std::string& library) const {
  return last_of(content_.verifications, [&](const Verification& known) {
    return known.values == values && known.routine == routine && known.library == library;
  });
}

int Journal::deaths_during(const std::string& work) const {
  constexpr std::int64_t kClockSlackSeconds = 20;
  const auto found = content_.unfinished.find(work);
  if (found == content_.unfinished.end()) return 0;
  int count = 0;
  for (const std::int64_t boot : found->second) {
    count += std::abs(boot - boot_time()) > kClockSlackSeconds ? 2 : 1;
  }
  return count;
}

void Journal::begin(const std::vector<std::string>& works) {
  append(Json::object({{"begin", works}, {"boot", boot_time()}}));
  file_.sync();
}

void Journal::drop(const std::string& work) {
  append(Json::object({{"drop", work}}));
}

void Journal::add(const Measurement& measurement) {
  append(Json::object({{"measured", to_json(measurement)}}));
  take_in(measurement);
  ++outcomes_;
}

void Journal::add(const RaceRecord& race) {
  append(Json::object({{"raced", Json::object({{"sizes", race.race.sizes},
                                               {"entrants", race.entrants},
                                               {"measurements", to_json(race.race.measurements)},
                                               {"warning", race.warning},
                                               {"confirms", race.confirms}})}}));
  content_.races.push_back(race);
  ++outcomes_;
}

void Journal::add(const Verification& verification) {
  append(Json::object({{"verified", Json::object({{"values", verification.values},
                                                  {"routine", verification.routine},
                                                  {"library", verification.library},
                                                  {"failure", verification.failure},
                                                  {"timed_out_s", verification.timed_out_s},
                                                  {"call_ms", verification.call_ms}})}}));
  content_.verifications.push_back(verification);
  ++outcomes_;
}

void Journal::end_search(const std::string& search) {
  if (content_.ended_searches.insert(search).second)
    append(Json::object({{"ended_search", search}}));
}

void Journal::append(const Json& record) {
  file_.append(record.line() + '\n');
}

}  // namespace hone
