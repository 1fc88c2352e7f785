#include "generator/clblast/export.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "clblast/clblast_export.hpp"
#include "clblast/naming.hpp"
#include "space/family_space.hpp"

namespace hone {
namespace {

// CLBlast's script stops at files of other sizes, or asks to delete other devices' results.
void warn_of_unusual_problem(const Run& run, Remarks& remarks) {
  if (run.description == nullptr || run.description->is_threshold) return;
  if (!run.has_usual_sizes() || !run.scalars.empty()) {
    remarks.warn("{} is for {}; CLBlast's script will not mix it with other devices' {}",
                 run.table_name(), printable(to_text(run.sizes) + run.scalars),
                 to_text(run.description->sizes));
  }
  if (!run.problems.empty())
    remarks.warn("{} was tuned for a list of problems, so its times are means over them",
                 run.origin);
}

void add_copies(const RunGroup& group, const std::string& folder,
                std::map<std::string, std::string>& texts) {
  const auto& [winner, time] = group.winner;
  const bool is_fastest = fastest(RunGroup{group.runs}.timings()).first == winner;
  for (const Run* run : group.runs) {
    const std::string text =
        is_fastest ? run->text : without_rivals(run->text, run->named(winner), time);
    // The stages of one run may come under one name, from different folders.
    std::string name = folder + run->file_name();
    if (texts.contains(name) && texts[name] != text)
      name.insert(name.rfind('.'), fmt::format("_{}", fingerprint(text).substr(8)));
    texts[name] = text;
  }
}

struct Exported {
  std::map<std::string, std::string> texts;
  std::vector<std::string> left_out;
  std::vector<std::string> gaps;
};

void add_result(const RunGroup& group, const std::string& folder, Exported& all) {
  const Run& run = group.first();
  const Family& family = *run.description;
  Result result = run;
  result.winner = group.winner.first;
  if (result.parameter_names != family.parameter_names() ||
      !have_same_names(result.sizes, family.sizes))
    throw Error("its parameters or sizes are not those of {}", family.name);
  ClblastExport exported = export_for_clblast(result, family);
  for (ClblastFile& stage : exported.files) all.texts[folder + stage.name] = std::move(stage.text);
  if (exported.left_out > 0)
    all.left_out.push_back(fmt::format("{} ({})", run.table_name(), exported.left_out));
  if (const std::size_t untried = untried_in_fixed_lists(result, family); untried > 0)
    all.gaps.push_back(fmt::format("{} ({} untried)", run.table_name(), untried));
}

void add_leader(const RunGroup& group, const std::string& folder, Exported& all, Remarks& remarks) {
  const Run& first = group.first();
  if (first.device.type == "default") {
    return remarks.warn("left out {}: CLBlast's script breaks on a device of the type 'default'",
                        printable(first.device.name));
  }
  warn_of_unusual_problem(first, remarks);
  try {
    first.is_ours() ? add_result(group, folder, all) : add_copies(group, folder, all.texts);
  } catch (const Error& error) {
    throw Error("{}: {}", first.origin, error.what());
  }
}

}  // namespace

std::string advice_on_kernel_sets(const std::string& checkout) {
  if (checkout.empty())
    return "results for CLBlast's kernels need --clblast and a clone of CLBlast";
  return "first run: hone tune --clblast " + printable(shell_word(checkout));
}

std::vector<Answer> rows_for_clblast(const std::vector<Run>& runs, Barred barred,
                                     Remarks& remarks) {
  std::vector<Answer> rows = answers_of(runs, {kClblastSet, barred, false}, remarks);
  std::erase_if(rows, [&](const Answer& row) {
    const Run& run = row.run();
    const Family* family = run.description;
    if (run.is_ours() && (family == nullptr || !family->foreign_tuner)) {
      remarks.note("skipped {}: CLBlast has no such kernel", run.origin);
      return true;
    }
    // With --mix-kernel-sets, a row that was measured with CLBlast's own kernels goes first.
    return run.kernel_set != kClblastSet && std::ranges::any_of(runs, [&](const Run& other) {
             return other.kernel_set == kClblastSet && other.device == run.device &&
                    other.table_name() == run.table_name();
           });
  });
  for (const Answer& row : rows) {
    const Run& run = row.run();
    if (!run.complete) remarks.warn("{} is from a run that was stopped early", run.origin);
    if (run.thoroughness.is_slight())
      remarks.warn("{} is from a slight run: {}", run.origin, run.thoroughness.why);
    if (run.description == nullptr) continue;
    const Configuration values = run.description->configuration_from(row.overall());
    if (const Hazard* hazard = run.description->find_hazard(kClblastSet, values, run.precision))
      remarks.warn("{}: the winner is unsafe: {}", run.origin, hazard->why);
  }
  return rows;
}

std::map<std::string, std::string> clblast_files(const std::vector<Run>& runs, Barred barred,
                                                 Remarks& remarks) {
  Exported all;
  const bool has_one_device =
      std::ranges::count(runs, runs.at(0).device, &Run::device) == std::ssize(runs);
  for (const Answer& row : rows_for_clblast(runs, barred, remarks)) {
    const Device& device = row.run().device;
    const std::string folder =
        has_one_device ? "" : file_name_for(device.name + " " + device.architecture) + "/";
    for (const RunGroup& leader : row.leaders) add_leader(leader, folder, all, remarks);
  }
  if (!all.left_out.empty()) {
    remarks.note("left out rivals that CLBlast's script might pick over the winner: {}",
                 join(all.left_out, ", "));
  }
  if (!all.gaps.empty()) {
    remarks.warn(
        "CLBlast's script picks defaults from what all devices measured, and these results lack "
        "part of its fixed lists: {}. To fill them, repeat the hone tune command with --search "
        "clblast",
        join(all.gaps, ", "));
  }
  return std::move(all.texts);
}

std::size_t untried_in_fixed_lists(const Result& result, const Family& family) {
  if (family.is_threshold) {
    const std::size_t sizes = family.parameters[0].values.size();
    return sizes - std::min(sizes, result.races.size());
  }
  Table table{family.name, result.precision, result.kernel_set, result.parameter_names, {}};
  table.requirements = requirements_of(family, result.kernel_set, result.precision);
  // A result does not hold the device's limits. A sweep went up to them; a search need not have.
  const bool is_sweep = result.search == "clblast" || result.search == "exhaustive";
  Request limits = is_sweep && result.complete ? Request{{}, 0, 0} : Request{{}, 256, 32768};
  RowTest test(table, {result.device}, leaving_open(table, {}));
  std::set<Configuration> tried;
  for (const Measurement& measurement : result.measurements) {
    tried.insert(measurement.values);
    const auto [items, bytes] = test.demand_of(measurement.values);
    limits = {{}, std::max(*limits.max_work_group, items), std::max(*limits.local_memory, bytes)};
  }
  test = RowTest(table, {result.device}, leaving_open(table, limits));
  const Problem problem{
      result.precision, result.sizes, result.borrowed, {result.device, result.details.extensions}};
  std::size_t untried = 0;
  for (const Stage& stage : family.foreign_tuner.value().stages) {
    if (stage.fraction > 1) continue;
    const Space space =
        stage_space(family, stage, problem, constraint_rules(family, result.kernel_set, problem));
    for (auto member = space.next(std::nullopt); member; member = space.next(member)) {
      if (test.suits(*member) && tried.insert(*member).second) ++untried;
    }
  }
  return untried;
}

}  // namespace hone
