#include "generator/review/row_tables.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "generator/review/markdown.hpp"
#include "results/check.hpp"

namespace hone {
namespace {

// "A=2 (was 1) B=8", or only the values that differ where there are many.
std::string change_text(const NamedValues& after, const NamedValues& before) {
  constexpr std::size_t kMostValues = 4;
  std::vector<std::string> words;
  for (const auto& value : after) {
    const auto old = before.find(value.first);
    if (old != before.end() && old->second != value.second) {
      words.push_back(fmt::format("{} (was {})", to_text({value}), value_text(old->second)));
    } else if (old == before.end() || after.size() <= kMostValues) {
      words.push_back(to_text({value}));
    }
  }
  return words.empty() ? "unchanged" : join(words, " ");
}

// How many times as fast as the row `old` the row `now` was on the result's device.
std::optional<double> speed_over(const NamedValues& now, const NamedValues& old,
                                 const Result& result) {
  Configuration slow;
  Configuration fast;
  for (const std::string& name : result.parameter_names) {
    if (!now.contains(name) || !old.contains(name)) return std::nullopt;
    slow.push_back(old.at(name));
    fast.push_back(now.at(name));
  }
  return time_ratio(slow, fast, result);
}

std::string factor_text(std::optional<double> factor) {
  return factor ? fmt::format("{:.2f}x", *factor) : "-";
}

// A new row beside the committed one and that of the most similar device.
struct RowComparison {
  RowComparison(const ReviewedResult& reviewed, const std::vector<ResultFile>& all)
      : file(*reviewed.file),
        row(name_values(file.result->parameter_names, file.result->winner)),
        old(reviewed.old_row),
        gain(old ? speed_over(row, old->parameters, *file.result) : std::nullopt),
        similar(most_similar(file, all)),
        over_similar(similar != nullptr ? time_over(*similar, file) : std::nullopt) {}

  const ResultFile& file;
  NamedValues row;
  std::optional<FoundRow> old;
  std::optional<double> gain;
  const ResultFile* similar;
  std::optional<double> over_similar;
};

std::vector<std::string> detailed_line(const RowComparison& one) {
  const Result& result = *one.file.result;
  std::string committed = "there was none";
  if (one.old) {
    const std::string speed = one.old->parameters == one.row ? "the same as"
                              : one.gain                     ? factor_text(one.gain) + " as fast as"
                                                             : "not timed against";
    committed = fmt::format("{} the {} row", speed, name_of(one.old->level));
  }
  std::string similar = "none";
  if (one.similar != nullptr) {
    similar = fmt::format("{} as fast as {}, {} row", factor_text(one.over_similar),
                          one.similar->run.device.name,
                          one.similar->result->winner == result.winner ? "same" : "another");
  }
  const Measurement& winner = result.winner_measurement();
  return {table_name(one.file.run),
          change_text(one.row, one.old ? one.old->parameters : NamedValues()),
          fmt::format("{} ±{:.0f}%", format_time(winner.time_ms), 100 * winner.spread),
          std::to_string(result.measurements.size()),
          committed,
          similar};
}

std::string grid_of(const std::vector<RowComparison>& comparisons) {
  FamilyGrid grid;
  std::set<std::string> similar;
  for (const RowComparison& one : comparisons) {
    const bool is_same = one.old && one.old->parameters == one.row;
    grid.add(one.file.run, fmt::format("{} / {}", is_same ? "same" : factor_text(one.gain),
                                       factor_text(one.over_similar)));
    if (one.similar != nullptr) similar.insert(one.similar->run.device.name);
  }
  return fmt::format("Each winner's speed over the committed row / over {}:\n\n{}",
                     similar.empty() ? "a similar device"
                                     : markdown(join({similar.begin(), similar.end()}, " or ")),
                     grid.table());
}

const Row* row_at(const std::optional<Header>& header, const RowKey& key) {
  if (!header) return nullptr;
  const auto row = std::ranges::find(header->table.rows, key, &Row::key);
  return row == header->table.rows.end() ? nullptr : &*row;
}

bool differ_by_problem(const Row* before, const Row* after) {
  return before != nullptr && after != nullptr && before->problems != after->problems;
}

std::optional<NamedValues> values_at(const std::optional<Header>& header, const RowKey& key) {
  const Row* row = row_at(header, key);
  if (row == nullptr) return std::nullopt;
  return name_values(header->table.parameter_names, row->values);
}

std::string users_of(const RowKey& key) {
  const DeviceIdentity& group = key.device;
  if (key.level == Level::kGlobal) return "devices of vendors without a default";
  std::string devices = fmt::format("untuned {} {}s", group.vendor, group.type);
  if (group.architecture.empty()) return devices;
  return devices + (key.is_for_neighbours() ? " of architectures near " : " of ") +
         group.architecture;
}

struct DefaultChange {
  const Table* table = nullptr;
  RowKey key;
  bool is_new = false;
  std::string change;
  std::vector<std::string> effects;  // on the group's devices that timed the old one and the new
  double worst = 1;                  // of those effects
};

DefaultChange default_change(const HeaderChange& header, const RowKey& key, std::string text,
                             const std::vector<ResultFile>& all) {
  const Table& table = (header.after ? header.after : header.before)->table;
  const auto after = values_at(header.after, key);
  std::optional<NamedValues> before = values_at(header.before, key);
  DefaultChange change{&table, key, !before, std::move(text), {}, 1};
  // A new group's devices had the default above it.
  for (const Level level : {Level::kVendor, Level::kGlobal}) {
    if (!before) before = values_at(header.before, key_at(level, key.device));
  }
  if (!before || !after) return change;
  for (const ResultFile& file : all) {
    const Run& run = file.run;
    const bool is_in_group = run.family == table.family && run.precision == table.precision &&
                             run.kernel_set == table.kernel_set &&
                             key_at(key.level, run.device) == key_at(key.level, key.device);
    const auto speed =
        is_in_group && file.result ? speed_over(*after, *before, *file.result) : std::nullopt;
    if (!speed) continue;
    change.effects.push_back(fmt::format("{} as fast on {}", factor_text(speed), run.device.name));
    change.worst = std::min(change.worst, *speed);
  }
  return change;
}

std::string defaults_table(std::vector<DefaultChange> changes) {
  if (changes.empty()) return "";
  std::ranges::stable_sort(
      changes, {}, [](const DefaultChange& one) { return std::pair(one.is_new, one.worst); });
  Cells rows = {{"table", "default", "change", "for whom", "against the old one"}};
  Statements others;
  for (const DefaultChange& one : changes) {
    const char* fate = one.is_new ? "new" : "moved";
    if (rows.size() > kMostReviewLines) {
      others.add(fmt::format("also {} for {}", fate, users_of(one.key)), one.table->family,
                 one.table->precision);
      continue;
    }
    rows.push_back({fmt::format("{} {}", one.table->family, number_of(one.table->precision)),
                    fmt::format("{}, {}", name_of(one.key.level), fate), one.change,
                    users_of(one.key),
                    one.effects.empty() ? "not timed" : join(one.effects, "; ")});
  }
  const auto added = std::ranges::count(changes, true, &DefaultChange::is_new);
  return fmt::format("## Defaults: {} moved, {} new\n\n{}{}", std::ssize(changes) - added, added,
                     markdown_table(rows), markdown_list(others.lines()));
}

}  // namespace

std::string device_rows_text(const std::vector<ReviewedResult>& results,
                             const std::vector<ResultFile>& all) {
  std::vector<RowComparison> comparisons;
  Cells rows = {{"table", "winner", "time", "tried", "committed row", "similar device"}};
  std::set<std::string> drivers;
  FileList files;
  double log_gain = 0;
  int compared = 0;
  for (const ReviewedResult& reviewed : results) {
    const RowComparison& one = comparisons.emplace_back(reviewed, all);
    rows.push_back(detailed_line(one));
    drivers.insert(one.file.result->details.driver_version);
    files.push_back(reviewed.file);
    log_gain += std::log(one.gain.value_or(1));
    if (one.gain) ++compared;
  }
  const DeviceIdentity& device = files[0]->run.device;
  std::string facts = fmt::format("{} {}, driver {}.", device.vendor, device.type,
                                  join({drivers.begin(), drivers.end()}, " and "));
  if (compared > 1) {
    facts += fmt::format(" Over {} tables, the winners are {:.2f}x as fast as the committed rows.",
                         compared, std::exp(log_gain / compared));
  }
  return fmt::format(
      "## {}\n\n{}\n\n{}{}", markdown(describe(RowKey{device})), markdown(facts),
      results.size() > kMostReviewLines ? grid_of(comparisons) : markdown_table(rows),
      problem_rows_text(files, 2 * kMostReviewLines));
}

std::string other_rows_text(const BranchChanges& changes, const FileList& changed,
                            const std::vector<ResultFile>& all) {
  std::vector<DefaultChange> defaults;
  std::vector<std::string> devices;
  for (const auto& [table, header] : changes.headers) {
    const std::string title = fmt::format("{} {}", table.first, number_of(table.second));
    std::set<RowKey> keys;
    for (const auto* version : {&header.before, &header.after}) {
      if (!*version) continue;
      for (const Row& row : (*version)->table.rows) keys.insert(row.key);
    }
    for (const RowKey& key : keys) {
      const auto before = values_at(header.before, key);
      const auto after = values_at(header.after, key);
      const bool by_problem =
          differ_by_problem(row_at(header.before, key), row_at(header.after, key));
      if (before == after && !by_problem) continue;
      std::string text = after ? change_text(*after, before.value_or(NamedValues())) : "removed";
      if (by_problem) text += "; other rows by problem";
      if (key.level != Level::kDevice) {
        defaults.push_back(default_change(header, key, text, all));
      } else if (std::ranges::none_of(changed, [&](const ResultFile* file) {
                   return file->run.device == key.device && table_name(file->run) == title;
                 })) {
        devices.push_back(fmt::format("{}, {}: {}", title, describe(key), text));
      }
    }
  }
  const char* heading = devices.empty() ? "" : "## Rows without a new result\n\n";
  return heading + markdown_list(devices, kMostReviewLines) + defaults_table(std::move(defaults));
}

}  // namespace hone
