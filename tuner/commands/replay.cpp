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
  const double best_ms = *replayed.best_time_ms;
  const double optimum_ms = *recorded.best_time_ms();
  const NamedValues parameters = name_values(recorded.names, replayed.best);
  const Json document = Json::object({{"evaluations", replayed.evaluations},
                                      {"failures", replayed.failures},
                                      {"best_time_ms", best_ms},
                                      {"optimum_time_ms", optimum_ms},
                                      {"efficiency", optimum_ms / best_ms},
                                      {"parameters", parameters}});
  const std::string table = format_table(
      {{"Tried", fmt::format("{} of {} configurations, of which {} failed", replayed.evaluations,
                             recorded.time_ms.size(), replayed.failures)},
       {"Best", fmt::format("{}, at evaluation {}", format_time(best_ms),
                            replayed.improvements.back().first)},
       {"Optimum", format_time(optimum_ms)},
       {"Efficiency", fmt::format("{:.3f}", optimum_ms / best_ms)},
       {"Parameters", printable(to_text(parameters))}});
  fmt::print("{}", options.json ? document.pretty() : table);
  return 0;
}

}  // namespace hone
