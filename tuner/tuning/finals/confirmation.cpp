#include "tuner/tuning/finals/confirmation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "tuner/measure/device_rules.hpp"
#include "tuner/tuning/screening/size_scaling.hpp"

namespace hone {
namespace {

// Long enough for as many runs of a short kernel as a race makes.
constexpr double kRepeatSeconds = 0.03;

std::optional<std::string> why_unchecked(const TaskContext& context, const Configuration& winner,
                                         const NamedValues& sizes) {
  const DeviceInfo& device = context.plan.device;
  try {
    for (const Rule& rule : device_rules(context.workload, sizes, device)) {
      if (!rule.holds(winner)) return "it does not meet " + rule.description;
    }
    if (!fits_in(context, sizes, device_memory(context) / 3)) return "the buffers are too large";
    const double run_ms = context.journal.find(winner)->time_ms * work_ratio(context, sizes);
    if (run_ms > device.settings().longest_checked_run_ms) return "one run would take too long";
  } catch (const Error& error) {
    return error.what();
  }
  return std::nullopt;
}

}  // namespace

Confirmations confirmations_of(const TaskContext& context, const Lineup& lineup,
                               const Scoreboard& board) {
  Confirmations found;
  const auto require = [&](const NamedValues& sizes, std::vector<Configuration> winners,
                           double repeat_s) {
    std::erase_if(winners, [&](const Configuration& values) {
      const RaceRecord* record = context.journal.find_race(sizes, {values}, true);
      for (const std::string& note : split(record != nullptr ? record->warning : "", '\n')) {
        if (!note.empty() && std::ranges::count(found.notes, note) == 0)
          found.notes.push_back(note);
      }
      return record != nullptr;
    });
    if (!winners.empty()) found.pending.push_back({std::move(winners), {sizes, repeat_s, true}});
  };

  const Configuration& leader = board.leader->winner.values;
  bool has_leader = false;
  for (std::size_t i = 0; i < lineup.heats.size(); ++i) {
    std::vector<Configuration> winners;
    if (!board.rows.empty() && !board.rows[i].empty()) winners.push_back(board.rows[i]);
    // Every race has checked the leader's first run. What repeating does to it shows at any size,
    // and large buffers would hold the device for long.
    if (board.raced(i, leader) != nullptr && !std::exchange(has_leader, true) &&
        std::ranges::count(winners, leader) == 0) {
      winners.push_back(leader);
    }
    require(lineup.heats[i].sizes, std::move(winners), kRepeatSeconds);
  }
  if (context.plan.sizes_given || !context.plan.problems.empty()) return found;

  for (const NamedValues& sizes : context.workload.family.race_sizes) {
    if (std::ranges::count(lineup.heats, sizes, &Heat::sizes) > 0) continue;
    if (const auto why = why_unchecked(context, leader, sizes)) {
      found.notes.push_back(
          fmt::format("the winner was not checked at {}, where {}", to_text(sizes), *why));
    } else {
      require(sizes, {leader}, 0);
    }
  }
  return found;
}

}  // namespace hone
