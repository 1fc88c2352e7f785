#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "generator/fold/naming/device_namer.hpp"
#include "generator/fold/table_fold.hpp"

namespace hone {
namespace {

std::string choose_kernel_set(const std::vector<Run>& runs, const Tree& tree) {
  if (!tree.kernel_set.empty()) return tree.kernel_set;
  if (runs.empty() || std::ranges::count(runs, kBuiltinSet, &Run::kernel_set) > 0)
    return kBuiltinSet;
  return std::ranges::min_element(runs, {}, &Run::kernel_set)->kernel_set;
}

void for_each_device(const Tree& tree, const std::function<void(const Device&)>& visit) {
  for (const auto& [family, headers] : tree.families) {
    for (const auto& [precision, header] : headers) {
      for (const Row& row : header.table.rows) {
        if (row.key.level == Level::kDevice) visit(row.key.device);
      }
    }
  }
}

std::set<std::string> names_to_remove(const std::vector<Run>& runs, const Tree& tree,
                                      const GenerateOptions& options) {
  std::set<std::string> removed;
  if (options.remove_devices.empty()) return removed;
  std::set<std::string> known;
  for_each_device(tree, [&](const Device& device) { known.insert(device.name); });
  for (const Run& run : runs) known.insert(options.format->filed_name(run.device.name));
  for (const std::string& name : options.remove_devices) {
    removed.insert(options.format->filed_name(name));
    if (known.contains(options.format->filed_name(name))) continue;
    const auto nearest = nearest_name(name, {known.begin(), known.end()});
    throw Error("{} has no device '{}'{}", tree.folder.string(), printable(name),
                nearest ? fmt::format("; did you mean '{}'?", printable(*nearest)) : "");
  }
  return removed;
}

// Such families would share a folder on Windows and macOS, or a name in C++.
void refuse_lookalike_families(const Selection& selection, const Tree& tree,
                               const TreeFormat& format) {
  constexpr std::size_t kLongestFamily = 100;
  std::map<std::string, std::string> spellings;
  const auto check = [&](const std::string& family) {
    if (family.size() > kLongestFamily) {
      throw Error("the family name {}... is longer than the limit of {} bytes",
                  family.substr(0, 20), kLongestFamily);
    }
    const std::string key = format.table_name(family);
    const std::string& first = spellings.emplace(lower_case(key), family).first->second;
    if (first != family)
      throw Error("the families {} and {} are spelt too much alike", first, family);
  };
  for (const auto& entry : tree.families) check(entry.first);
  for (const auto& entry : selection.runs) check(entry.first);
}

}  // namespace

Selection select_runs(const std::vector<Run>& runs, const Tree& tree,
                      const GenerateOptions& options, Remarks& remarks) {
  DeviceNamer namer(*options.format);
  if (!runs.empty()) for_each_device(tree, [&](const Device& one) { namer.learn(one); });
  for (const Run& run : runs) namer.learn(run.device);

  Selection selection;
  selection.kernel_set = choose_kernel_set(runs, tree);
  if (!options.mix_kernel_sets)
    point_out_other_kernels(runs, selection.kernel_set, options.advice_on_kernel_sets, remarks);
  selection.removed_names = names_to_remove(runs, tree, options);
  std::map<Device, std::set<std::string>> reported_names;
  for (const Run& run : runs) {
    if (run.kernel_set != selection.kernel_set && !options.mix_kernel_sets) continue;
    const std::optional<Device> device = namer.file(run.device, &run, remarks);
    if (!device) continue;
    if (selection.removed_names.contains(device->name)) {
      remarks.warn("{} still has results; delete them, or the next run adds it again",
                   describe({*device}));
      continue;
    }
    reported_names[*device].insert(printable(run.device.name));
    selection.runs[run.family][run.precision][*device].push_back(&run);
    ++selection.count;
  }
  for (const auto& [device, names] : reported_names) {
    if (names.size() == 1) continue;
    remarks.warn("'{}' share one row, since {} keeps only the first {} bytes of a name",
                 join({names.begin(), names.end()}, "' and '"), tree.dialect->name,
                 tree.dialect->name_bytes);
  }
  refuse_lookalike_families(selection, tree, *options.format);
  return selection;
}

}  // namespace hone
