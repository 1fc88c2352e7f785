#include "generator/submit/contribution.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "generator/review/privacy.hpp"
#include "inputs/leading.hpp"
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

bool is_same_run(Result result, const ResultFile& held) {
  result.baseline = held.result->baseline;
  result.notes = held.result->notes;
  return to_text(result) == to_text(*held.result) &&
         !find_private_text(JsonValue::parse(held.document.text(), held.run.origin), {});
}

}  // namespace

Contribution::Contribution(fs::path folder, const std::function<bool(const fs::path&)>& is_earlier)
    : folder_(std::move(folder)) {
  if (!fs::exists(folder_)) return;
  Remarks ignored;
  ResultFiles read = read_result_files(find_documents({folder_}, ignored), ignored);
  refuse_faults(read.faults);
  all_ = std::move(read.files);
  for (const ResultFile& file : all_) {
    if (is_earlier(file.document.path)) contributed_.insert(file.document.path);
  }
}

void Contribution::add(std::vector<ResultFile> files, const std::vector<std::string>& local_names,
                       Remarks& remarks) {
  // The best of each row come first, so that a slight one meets them.
  keep_best_answers(files, remarks);
  // Other tuners' files have no date, so those given now take the place of a row's earlier ones.
  std::erase_if(all_, [&](const ResultFile& held) {
    return !held.result && std::ranges::any_of(files, [&](const ResultFile& file) {
      return is_same_row(file.run, held.run) &&
             file.run.parameter_names == held.run.parameter_names;
    });
  });
  for (ResultFile& file : files) {
    if (file.result) {
      add_one(std::move(file), local_names, remarks);
      continue;
    }
    // In a folder named after its content, since other tuners' files share their names.
    std::string text = file.document.text();
    const fs::path name = fs::path(fingerprint(text)) / file.document.json_name();
    put(std::move(file), name, std::move(text));
  }
}

void Contribution::add_one(ResultFile file, const std::vector<std::string>& local_names,
                           Remarks& remarks) {
  Result& result = *file.result;
  remove_private_text(result, local_names);
  fs::path name = result_path(result);
  const auto same = std::ranges::find_if(
      all_, [&](const ResultFile& held) { return held.result && can_replace(file, held); });
  if (same != all_.end() && is_same_run(result, *same)) return;
  for (const ResultFile& held : all_) {
    if (!held.result || !is_same_row(held.run, file.run)) continue;
    const Thoroughness& thoroughness = file.run.thoroughness;
    const bool is_rival = can_replace(held, file) || can_replace(file, held);
    const bool is_slighter = thoroughness.shortfall > held.run.thoroughness.shortfall &&
                             held.run.complete && (is_rival || result.problems.empty());
    if (is_slighter) {
      return remarks.warn("skipped {}: it is a slight run, as {}, and there is a better result",
                          file.run.origin, thoroughness.why);
    }
    if (is_rival && is_better_run(held.run, file.run)) {
      return remarks.note("skipped {}: the committed result is newer or more complete",
                          file.run.origin);
    }
  }
  if (same != all_.end()) {
    name = same->document.path.lexically_relative(folder_);
    if (contributed_.contains(same->document.path)) keep_first_baseline(result, *same->result);
  } else if (fs::exists(folder_ / name) || new_texts_.contains(name) ||
             file.document.path.filename() == tagged_result_path(result).filename()) {
    name = tagged_result_path(result);
  }
  std::string text = to_text(result);
  if (const auto place = find_private_text(JsonValue::parse(text, file.run.origin), local_names)) {
    throw Error("{}: it seems to name a local path, user or host", printable(*place));
  }
  file.run.order = fingerprint(text);
  put(std::move(file), name, std::move(text));
}

void Contribution::put(ResultFile file, const fs::path& name, std::string text) {
  const fs::path path = folder_ / name;
  sources_.insert(fs::weakly_canonical(file.document.path));
  contributed_.insert(path);
  std::erase_if(all_, [&](const ResultFile& held) { return held.document.path == path; });
  file.document = {path, text, false};
  all_.push_back(std::move(file));
  new_texts_[name] = std::move(text);
}

void Contribution::adopt(const std::set<std::string>& device_names) {
  for (const ResultFile& file : all_) {
    if (device_names.contains(file.run.device.name)) contributed_.insert(file.document.path);
  }
}

FileList Contribution::contributed() const {
  FileList files;
  for (const ResultFile& file : all_) {
    if (contributed_.contains(file.document.path)) files.push_back(&file);
  }
  std::ranges::sort(files, {}, [](const ResultFile* file) { return file->document.path; });
  return files;
}

}  // namespace hone
