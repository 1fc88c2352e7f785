#include "generator/fold/coverage.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "family/family_reader.hpp"
#include "generator/fold/table_fold.hpp"
#include "results/check.hpp"

namespace hone {
namespace {

Coverage expected_tables(const Selection& selection, const Tree& tree,
                         const std::vector<Family>& descriptions) {
  std::set<std::string> families;
  for (const auto& entry : tree.families) families.insert(entry.first);
  for (const auto& entry : selection.runs) families.insert(entry.first);
  // A tree of the user's own kernels does not lack ours.
  if (std::ranges::any_of(families, [](const auto& name) { return find_builtin_family(name); })) {
    for (const Family& family : builtin_families()) {
      if (family.kernel_sets.contains(selection.kernel_set)) families.insert(family.name);
    }
  }
  Coverage expected;
  for (const std::string& family : families) {
    const Family* description = find_description(family, descriptions);
    for (const Precision precision : kPrecisions) {
      if (description == nullptr || std::ranges::count(description->precisions, precision) > 0) {
        expected[precision][family] = Covered::kMissing;
      }
    }
  }
  return expected;
}

Covered covered_by(const RunList& runs) {
  Covered covered = Covered::kPartial;
  for (const Run* run : runs) {
    if (!run->complete) continue;
    if (!run->is_part || run->parameter_names != runs[0]->parameter_names)
      return Covered::kComplete;
    covered = Covered::kOneStage;
  }
  return covered;
}

}  // namespace

std::map<Device, Coverage> find_coverage(const Selection& selection, const Tree& tree,
                                         const std::vector<Family>& descriptions) {
  std::map<Device, Coverage> devices;
  if (selection.runs.empty()) return devices;
  const Coverage expected = expected_tables(selection, tree, descriptions);
  for (const auto& [family, precisions] : selection.runs) {
    for (const auto& [precision, runs_by_device] : precisions) {
      for (const auto& [device, runs] : runs_by_device) {
        devices.try_emplace(device, expected).first->second[precision][family] = covered_by(runs);
      }
    }
  }
  for (const auto& [family, headers] : tree.families) {
    for (const auto& [precision, header] : headers) {
      for (const Row& row : header.table.rows) {
        const auto device = devices.find(row.key.device);
        if (row.key.level != Level::kDevice || device == devices.end()) continue;
        Covered& covered =
            device->second[precision].emplace(family, Covered::kMissing).first->second;
        covered = std::min(covered, Covered::kRowOnly);
      }
    }
  }
  return devices;
}

std::vector<std::vector<std::string>> coverage_rows(const Coverage& coverage) {
  constexpr std::pair<Covered, const char*> kReasons[] = {
      {Covered::kPartial, "stopped early"},
      {Covered::kOneStage, "only one stage"},
      {Covered::kRowOnly, "no result, but a row from before"},
      {Covered::kMissing, "no result"}};
  std::vector<std::vector<std::string>> rows = {{"precision", "families", "gaps"}};
  for (const auto& [precision, families] : coverage) {
    std::map<Covered, std::vector<std::string>> sorted;
    for (const auto& [family, covered] : families) sorted[covered].push_back(family);
    std::vector<std::string> gaps;
    for (const auto& [covered, reason] : kReasons) {
      const std::vector<std::string>& names = sorted[covered];
      if (names.empty()) continue;
      const bool is_none = covered == Covered::kMissing && names.size() == families.size();
      gaps.push_back(is_none ? "not tuned" : fmt::format("{}: {}", reason, join(names, ", ")));
    }
    rows.push_back({std::to_string(number_of(precision)),
                    fmt::format("{} of {}", sorted[Covered::kComplete].size(), families.size()),
                    join(gaps, "; ")});
  }
  return rows;
}

}  // namespace hone
