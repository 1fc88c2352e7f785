#include "generator/submit/contribution.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "generator/review/privacy.hpp"
#include "inputs/inputs.hpp"
#include "results/check.hpp"

namespace hone {
namespace {

namespace fs = std::filesystem;

// After a first submission the device's row is its own winner, and a speed-up over that would hide
// what the branch gains.
void keep_first_baseline(Result& result, const Result& first) {
  if (result.parameter_names != first.parameter_names) return;
  const auto& old = first.baseline;
  if (old && result.baseline && result.baseline->values == old->values) {
    result.baseline->level = old->level;
    return;
  }
  result.baseline = old;
  if (!old) return;
  const auto over_first = time_ratio(first.winner, result.winner, result);
  result.baseline->speedup = old->speedup && over_first
                                 ? *old->speedup * *over_first
                                 : time_ratio(old->values, result.winner, result);
  if (old->values == result.winner) result.baseline->speedup = 1;
  result.notes.emplace_back("the baseline is that of an earlier run, which this one continues");
}

bool is_same_run(Result result, const Run& held) {
  result.baseline = held.baseline;
  result.notes = held.notes;
  return to_text(result) == to_text(held) && !find_private_text(held, {});
}

}  // namespace

Contribution::Contribution(fs::path folder, const std::function<bool(const fs::path&)>& is_earlier)
    : folder_(std::move(folder)) {
  if (!fs::exists(folder_)) return;
  Inputs read = full_reader().read({folder_});
  refuse_faults(read.faults);
  all_ = std::move(read.runs);
  for (const Run& run : all_) {
    if (!is_earlier || is_earlier(run.path)) contributed_.insert(run.path);
  }
}

void Contribution::add(std::vector<Run> runs, const std::vector<std::string>& local_names,
                       Remarks& remarks) {
  // The best of each row come first, so that a slight one meets them.
  keep_best_runs(runs, remarks);
  // Other tuners' files have no date, so those given now take the place of a row's earlier ones.
  std::erase_if(all_, [&](const Run& held) {
    return !held.is_ours() && std::ranges::any_of(runs, [&](const Run& run) {
      return is_same_row(run, held) && run.parameter_names == held.parameter_names;
    });
  });
  for (const Run& run : runs) {
    // Those get a folder named after their content, since they share their names.
    run.is_ours() ? add_one(run, local_names, remarks)
                  : put(run, fs::path(fingerprint(run.text)) / run.file_name());
  }
}

void Contribution::add_one(Run run, const std::vector<std::string>& local_names, Remarks& remarks) {
  Result& result = run;
  remove_private_text(result, local_names);
  const auto same =
      std::ranges::find_if(all_, [&](const Run& held) { return can_replace(run, held); });
  if (same != all_.end() && is_same_run(result, *same)) return;
  for (const Run& held : all_) {
    if (!held.is_ours() || !is_same_row(held, run) || !is_better(held, run)) continue;
    const bool is_rival = can_replace(held, run) || can_replace(run, held);
    // Even a toy run is worth keeping for the wrong answers that it found at its size.
    const bool adds_nothing = is_rival || (result.problems.empty() && run.wrong.empty());
    if (adds_nothing && held.complete && run.thoroughness.shortfall > held.thoroughness.shortfall) {
      return remarks.warn("skipped {}: it is a slight run, as {}, and there is a better result",
                          run.origin, run.thoroughness.why);
    }
    if (is_rival)
      return remarks.note("skipped {}: the committed result is newer or more complete", run.origin);
  }
  fs::path name = result_path(result);
  if (same != all_.end()) {
    name = same->path.lexically_relative(folder_);
    if (contributed_.contains(same->path)) keep_first_baseline(result, *same);
  } else if (std::ranges::count(all_, folder_ / name, &Run::path) > 0 ||
             run.path.filename() == tagged_result_path(result).filename()) {
    name = tagged_result_path(result);
  }
  run.text = to_text(result);
  if (const auto place = find_private_text(run, local_names))
    throw Error("{}: it seems to name a local path, user or host", printable(*place));
  run.order = fingerprint(run.text);
  put(std::move(run), name);
}

void Contribution::put(Run run, const fs::path& name) {
  sources_.insert(fs::weakly_canonical(run.path));
  run.path = folder_ / name;
  contributed_.insert(run.path);
  new_texts_[name.generic_string()] = run.text;
  std::erase_if(all_, [&](const Run& held) { return held.path == run.path; });
  all_.push_back(std::move(run));
}

void Contribution::adopt(const std::set<std::string>& device_names) {
  for (const Run& run : all_) {
    if (device_names.contains(run.device.name)) contributed_.insert(run.path);
  }
}

RunList Contribution::contributed() const {
  RunList runs;
  for (const Run& run : all_) {
    if (contributed_.contains(run.path)) runs.push_back(&run);
  }
  std::ranges::sort(runs, {}, [](const Run* run) { return run->path; });
  return runs;
}

}  // namespace hone
