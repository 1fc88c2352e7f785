#include "tuner/tuning/result_store.hpp"

#include <fmt/chrono.h>

#include <ctime>
#include <random>

#include "base/error.hpp"
#include "tables/answer.hpp"

namespace hone {

namespace fs = std::filesystem;

std::optional<Result> stored_result(const fs::path& file) {
  try {
    return read_result(file);
  } catch (const Error&) {
    return std::nullopt;
  }
}

namespace {

bool is_from_a_newer_hone(const fs::path& file) {
  try {
    const JsonValue json = JsonValue::parse(read_text(file, kMaxResultBytes), file.string());
    return is_result(json) && json["version"].integer() > kResultVersion;
  } catch (const Error&) {
    return false;
  }
}

// A result of other kernel sources answers another question, so only a partial one yields to it.
bool stays_beside(const Result& earlier, const Result& result, const Family& family) {
  if (!earlier.complete || (result.complete && earlier.source_hash != result.source_hash))
    return false;
  const auto run_of = [&](const Result& one) {
    Run run = run_from(one, "");
    run.thoroughness = thoroughness_of(one, &family);
    // The new one is the later, whatever the clock says.
    run.finished = &one == &result ? "1" : "0";
    return run;
  };
  return is_better(run_of(earlier), run_of(result));
}

// Running a finished command again changes no file.
bool repeats(Result& result, const Result& earlier) {
  Result same = result;
  same.finished = earlier.finished;
  same.seconds = earlier.seconds;
  if (to_text(same) != to_text(earlier)) return false;
  result = std::move(same);
  return true;
}

}  // namespace

fs::path place_for(const Result& question, const fs::path& folder) {
  const fs::path tagged = folder / tagged_result_path(question);
  fs::path file = folder / result_path(question);
  const std::optional<Result> there = stored_result(file);
  if (fs::exists(tagged) || (there && !covers(question, *there))) file = tagged;
  if (!stored_result(file) && is_from_a_newer_hone(file)) {
    throw Error("{} is from a newer Hone; upgrade Hone, or choose another folder with --out",
                file.string());
  }
  return file;
}

fs::path store_result(Result& result, const Family& family, const fs::path& file,
                      const std::function<void(const std::string&)>& tell) {
  const fs::path partial = fs::path(file).replace_extension(".partial.json");
  const fs::path slight = fs::path(file).replace_extension(".slight.json");
  const std::optional<Result> earlier = stored_result(file);
  if (!earlier && fs::exists(file)) {
    fs::rename(file, fs::path(file) += ".old");
    tell(fmt::format("{0} could not be read, and is now {0}.old", file.string()));
  }
  if (earlier && repeats(result, *earlier)) return file;

  fs::path target = file;
  if (earlier && stays_beside(*earlier, result, family))
    target = result.complete ? slight : partial;
  if (target == slight) {
    tell(fmt::format("{} stays, as this time {}; the new result is {}", file.string(),
                     thoroughness_of(result, &family).why, slight.filename().string()));
  }
  result.finished = fmt::format("{:%Y-%m-%dT%H:%M:%S}Z", fmt::gmtime(std::time(nullptr)));
  replace_file(target, to_text(result));
  if (target != partial) fs::remove(partial);
  if (target == file) fs::remove(slight);
  return target;
}

void require_writable(const fs::path& folder) {
  const StagedFile never_committed(folder / fmt::format(".probe-{:x}", std::random_device()()),
                                   "probe");
}

}  // namespace hone
