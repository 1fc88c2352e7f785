#include "tuner/search/replay.hpp"

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "inputs/archive.hpp"
#include "tuner/commands/commands.hpp"
#include "tuner/search/recorded_space.hpp"

namespace hone {
namespace {

RecordedSpace read_space(const std::filesystem::path& path) {
  if (!read_file(path, kMaxRecordedBytes).starts_with("\x1f\x8b")) return read_recorded_space(path);
  return parse_recorded(read_archive(path, true).at(0).bytes.value_or(""), path.string());
}

void print_replay_json(const RecordedSpace& recorded, const Replayed& replayed) {
  const double optimum_ms = *recorded.best_time_ms();
  const Json document = Json::object({{"evaluations", replayed.evaluations},
                                      {"failures", replayed.failures},
                                      {"best_time_ms", *replayed.best_time_ms},
                                      {"optimum_time_ms", optimum_ms},
                                      {"efficiency", optimum_ms / *replayed.best_time_ms},
                                      {"parameters", name_values(recorded.names, replayed.best)}});
  fmt::print("{}\n", trim(document.pretty()));
}

void print_replay_text(const RecordedSpace& recorded, const Replayed& replayed) {
  const double optimum_ms = *recorded.best_time_ms();
  fmt::print(
      "{}",
      format_table(
          {{"Tried", fmt::format("{} of {} configurations, of which {} failed",
                                 replayed.evaluations, recorded.time_ms.size(), replayed.failures)},
           {"Best", fmt::format("{}, at evaluation {}", format_time(*replayed.best_time_ms),
                                replayed.improvements.back().first)},
           {"Optimum", format_time(optimum_ms)},
           {"Efficiency", fmt::format("{:.3f}", optimum_ms / *replayed.best_time_ms)},
           {"Parameters", printable(to_text(name_values(recorded.names, replayed.best)))}}));
}

}  // namespace

int run_replay(const ReplayOptions& options) {
  const RecordedSpace recorded = read_space(options.path);
  const Replayed replayed =
      replay(*make_search(options.search, recorded.space(), options.seed),
             [&](const Configuration& values) { return Observation{recorded.time_ms.at(values)}; },
             {.evaluations = options.evaluations, .jobs = options.jobs});
  if (!replayed.best_time_ms) {
    throw Error("{}: every configuration tried had failed ({} of {})", options.path.string(),
                replayed.evaluations, recorded.time_ms.size());
  }
  if (options.json) {
    print_replay_json(recorded, replayed);
  } else {
    print_replay_text(recorded, replayed);
  }
  return 0;
}

}  // namespace hone
