#include "generator/review/review.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"
#include "generator/fold/summary.hpp"
#include "generator/inputs/inputs.hpp"
#include "generator/review/branch_changes.hpp"
#include "generator/review/doubts.hpp"
#include "generator/review/markdown.hpp"
#include "generator/review/repository_check.hpp"
#include "inputs/leading.hpp"
#include "results/check.hpp"

namespace hone {
namespace {

namespace fs = std::filesystem;

// Lines of each part, so that a full contribution fits on one screen. The rest is folded away.
constexpr std::size_t kMostShownInReview = 8;

std::string main_branch(const Git& repository) {
  for (const char* name : {"origin/HEAD", "origin/main", "origin/master", "main", "master"}) {
    if (repository.ask({"rev-parse", "--verify", name})) return name;
  }
  throw Error("there is no branch main to compare with; name a revision with --base");
}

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

// How many times as long as its winner the row took on the result's device.
std::optional<double> slowdown_of_row(const NamedValues& row, const Result& result) {
  Configuration values;
  for (const std::string& name : result.parameter_names) {
    if (!row.contains(name)) return std::nullopt;
    values.push_back(row.at(name));
  }
  return slowdown_of(values, result);
}

std::string speed_text(double time_ratio) {
  return fmt::format("{:.2f}x as fast", 1 / time_ratio);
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
  const std::string devices = fmt::format("untuned {} {}s", group.vendor, group.type);
  if (group.architecture.empty()) return devices;
  return devices + (key.is_for_neighbours() ? " of architectures near " : " of ") +
         group.architecture;
}

class Review {
 public:
  Review(const Git& repository, const std::string& commit)
      : changes_(changes_since(repository, commit)), faults_(changes_.faults) {
    try {
      if (fs::exists(kResultsFolder)) check_results();
    } catch (const Error& error) {
      faults_.emplace_back(error.what());
    }
    for (const ResultFile& file : all_) {
      if (file.result && changes_.result_names.contains(file.document.path.generic_string())) {
        changed_.push_back(&file);
      }
    }
    warnings_ = doubts_about(changed_, all_, builtin_sources());
    warn_of_lost_results();
    for (const auto& [table, change] : changes_.headers) {
      add_header(fmt::format("{} {}", table.first, number_of(table.second)), change);
    }
    if (!changes_.other_names.empty()) {
      std::vector<std::string> names = changes_.other_names;
      names.resize(std::min(names.size(), kMostShownInReview));
      warnings_.push_back(fmt::format("{} besides results and headers changed: {}{}",
                                      counted(changes_.other_names.size(), "file"),
                                      join(names, ", "),
                                      names.size() < changes_.other_names.size() ? ", ..." : ""));
    }
  }

  std::string text() const {
    if (changes_.result_names.empty() && changes_.headers.empty() && faults_.empty()) {
      return "No result or header changes.\n\n";
    }
    std::string text = fmt::format("{} and {} differ. {} moved, {} new.\n\n",
                                   counted(changes_.result_names.size(), "result"),
                                   counted(changes_.headers.size(), "header"),
                                   counted(moved_.size(), "default"), added_.size());
    if (!faults_.empty())
      text += "## Must be fixed\n\n" + markdown_list(faults_, kMostShownInReview);
    if (!warnings_.empty()) text += "## Warnings\n\n" + markdown_list(warnings_);
    std::map<DeviceIdentity, FileList> devices;
    for (const ResultFile* file : changed_) devices[file->run.device].push_back(file);
    for (const auto& [device, files] : devices) text += device_text(device, files);
    if (!other_rows_.empty()) {
      text += "## Rows without a new result\n\n" + markdown_list(other_rows_, kMostShownInReview);
    }
    if (moved_.empty() && added_.empty()) return text;
    Cells rows = {{"table", "default", "change", "for whom", "against the old one"}};
    rows.insert(rows.end(), moved_.begin(), moved_.end());
    rows.insert(rows.end(), added_.begin(), added_.end());
    return text + "## Defaults\n\n" + markdown_table(rows, kMostShownInReview);
  }

 private:
  void check_results() {
    Remarks remarks;
    ResultFiles read = check_results_folder(remarks);
    all_ = std::move(read.files);
    faults_.insert(faults_.end(), read.faults.begin(), read.faults.end());
    if (!faults_.empty()) return;
    GenerateOptions options;
    options.folder = kDatabaseFolder;
    const UpdatePlan plan = plan_generation(inputs_of(all_), options);
    if (plan.files.empty()) faults_ = rows_without_results(all_);
    for (const FileChange& change : plan.files) {
      faults_.push_back(change.path.generic_string() +
                        " is not what the results generate; run hone-db generate");
    }
  }

  void warn_of_lost_results() {
    constexpr double kClearlySlower = 1.1;
    Statements lost;
    for (const ResultFile& old : changes_.old_results) {
      const auto now = std::ranges::find_if(
          changed_, [&](const ResultFile* file) { return old.result && can_replace(*file, old); });
      const std::string& device = old.run.device.name;
      if (now == changed_.end()) {
        lost.add(fmt::format("a result of {} is removed", device), old.run);
      } else if (is_better_run(old.run, (*now)->run)) {
        lost.add(fmt::format("a newer or more thorough result of {} is replaced", device), old.run);
      } else if (time_over(**now, old).value_or(1) > kClearlySlower) {
        lost.add(fmt::format("{} is over 10% slower than in its committed result", device),
                 old.run);
      }
    }
    std::ranges::move(lost.lines(), std::back_inserter(warnings_));
  }

  // What the lookup gave the device before the branch.
  std::optional<FoundRow> old_row(const Run& run) const {
    const auto change = changes_.headers.find({run.family, run.precision});
    std::optional<Header> header;
    if (change != changes_.headers.end()) {
      header = change->second.before;
    } else if (faults_.empty()) {
      header = read_header(kDatabaseFolder, run.family, run.precision);
    }
    if (!header || header->table.kernel_set != run.kernel_set) return std::nullopt;
    return header->find_row(run.device);
  }

  std::string similar_text(const ResultFile& file) const {
    const ResultFile* similar = most_similar(file, all_);
    if (similar == nullptr) return "none";
    return fmt::format("{} as {}, {} row", speed_text(time_over(file, *similar).value()),
                       similar->run.device.name,
                       similar->result->winner == file.result->winner ? "same" : "another");
  }

  std::string device_text(const DeviceIdentity& device, const FileList& files) const {
    std::multimap<double, std::vector<std::string>, std::greater<>> by_change;
    std::set<std::string> drivers;
    double log_gain = 0;
    std::size_t compared = 0;
    for (const ResultFile* file : files) {
      const Result& result = *file->result;
      drivers.insert(result.details.driver_version);
      const NamedValues row = name_values(result.parameter_names, result.winner);
      const auto old = old_row(file->run);
      const auto gain = old ? slowdown_of_row(old->parameters, result) : std::nullopt;
      std::string against = "there was none";
      if (old) {
        const std::string speed = old->parameters == row ? "the same as"
                                  : gain                 ? speed_text(1 / *gain) + " as"
                                                         : "not timed against";
        against = fmt::format("{} the {} row", speed, name_of(old->level));
      }
      log_gain += std::log(gain.value_or(1));
      if (gain) ++compared;
      const Measurement& winner = result.winner_measurement();
      by_change.insert(
          {std::abs(std::log(gain.value_or(1))),
           {table_name(file->run), change_text(row, old ? old->parameters : NamedValues()),
            fmt::format("{} ±{:.0f}%", format_time(winner.time_ms), 100 * winner.spread),
            std::to_string(result.measurements.size()), against, similar_text(*file)}});
    }
    Cells rows = {{"table", "winner", "time", "tried", "committed row", "similar device"}};
    for (const auto& entry : by_change) rows.push_back(entry.second);
    std::string facts = fmt::format("{} {}, driver {}.", device.vendor, device.type,
                                    join({drivers.begin(), drivers.end()}, " and "));
    if (compared > 1) {
      facts +=
          fmt::format(" Over {} tables, the winners are {:.2f}x as fast as the committed rows.",
                      compared, std::exp(log_gain / static_cast<double>(compared)));
    }
    return fmt::format("## {}\n\n{}\n\n{}{}", markdown(describe(RowKey{device})), markdown(facts),
                       markdown_table(rows, kMostShownInReview), problem_rows_text(files));
  }

  void add_header(const std::string& title, const HeaderChange& change) {
    std::set<RowKey> keys;
    for (const auto* header : {&change.before, &change.after}) {
      if (!*header) continue;
      for (const Row& row : (*header)->table.rows) keys.insert(row.key);
    }
    const Table& table = (change.after ? change.after : change.before)->table;
    for (const RowKey& key : keys) {
      const auto before = values_at(change.before, key);
      const auto after = values_at(change.after, key);
      const bool by_problem =
          differ_by_problem(row_at(change.before, key), row_at(change.after, key));
      if (before == after && !by_problem) continue;
      std::string text = after ? change_text(*after, before.value_or(NamedValues())) : "removed";
      if (by_problem) text += "; other rows by problem";
      if (key.level != Level::kDevice) {
        add_default(title, table, key, change, text);
      } else if (std::ranges::none_of(changed_, [&](const ResultFile* file) {
                   return file->run.device == key.device && table_name(file->run) == title;
                 })) {
        other_rows_.push_back(fmt::format("{}, {}: {}", title, describe(key), text));
      }
    }
  }

  void add_default(const std::string& title, const Table& table, const RowKey& key,
                   const HeaderChange& change, const std::string& text) {
    const auto after = values_at(change.after, key);
    std::optional<NamedValues> before = values_at(change.before, key);
    Cells& list = before ? moved_ : added_;
    // A new group's devices had the default above it.
    for (const Level level : {Level::kVendor, Level::kGlobal}) {
      if (!before) before = values_at(change.before, key_at(level, key.device));
    }
    std::vector<std::string> effects;
    for (const ResultFile& file : all_) {
      if (!before || !after || !file.result || table_name(file.run) != title ||
          file.run.kernel_set != table.kernel_set ||
          key_at(key.level, file.run.device) != key_at(key.level, key.device)) {
        continue;
      }
      const auto was = slowdown_of_row(*before, *file.result);
      const auto is = slowdown_of_row(*after, *file.result);
      if (was && is) effects.push_back(speed_text(*is / *was) + " on " + file.run.device.name);
    }
    list.push_back({title, fmt::format("{}{}", &list == &added_ ? "new " : "", name_of(key.level)),
                    text, users_of(key), effects.empty() ? "not timed" : join(effects, "; ")});
  }

  BranchChanges changes_;
  std::vector<std::string> faults_;
  std::vector<std::string> warnings_;
  std::vector<ResultFile> all_;
  FileList changed_;
  std::vector<std::string> other_rows_;
  Cells moved_;
  Cells added_;
};

}  // namespace

int review_command(const std::string& base) {
  const Git repository = Git::around(fs::current_path());
  fs::current_path(repository.folder());
  const std::string name = base.empty() ? main_branch(repository) : base;
  const auto commit = repository.ask({"merge-base", "--end-of-options", name, "HEAD"});
  if (!commit) throw Error("'{}' is no revision that shares history with HEAD", printable(name));
  fmt::print("# Review against {} ({})\n\n{}", markdown(name), commit->substr(0, 7),
             Review(repository, *commit).text());
  return 0;
}

}  // namespace hone
