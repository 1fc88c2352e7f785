#include "generator/clblast/tree_options.hpp"

#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "clblast/checkout.hpp"
#include "generator/clblast/compat_defaults.hpp"
#include "generator/clblast/header_writer.hpp"
#include "generator/fold/table_fold.hpp"

namespace hone {
namespace {

namespace fs = std::filesystem;

// CLBlast links all five precisions, so one without devices takes the default of single.
void share_global_default(FamilyFold& fold) {
  const RowKey global{{}, Level::kGlobal};
  const TableFold* source = nullptr;
  for (const auto& [precision, table] : fold.tables) {
    if (table.has_devices() && table.rows.contains(global) &&
        (source == nullptr || precision == Precision::kSingle)) {
      source = &table;
    }
  }
  if (source == nullptr) return;
  for (auto& [precision, table] : fold.tables) {
    if (!table.rows.contains(global) || (!table.has_devices() && source->chose_global_default)) {
      table.rows[global] = source->rows.at(global);
    }
  }
}

void plan_family(const Tree& tree, const std::string& family, FamilyFold& fold, UpdatePlan& plan) {
  if (fold.has_results) share_global_default(fold);
  const std::map<Precision, Header>& old = tree.families.at(family);
  for (const auto& [precision, table] : fold.tables) {
    const Header header = table.surviving();
    const bool has_new_rows = table.report_to(plan);
    // A header that keeps its rows keeps its bytes, whatever was done to it by hand.
    const bool is_same = !old.contains(precision) ||
                         (old.at(precision).table.rows == header.table.rows &&
                          old.at(precision).table.parameter_names == header.table.parameter_names);
    if (!has_new_rows && is_same && table.merged_rows.empty()) continue;
    const fs::path file = header_path(tree.folder, family, precision);
    plan_file(plan.files, file, clblast_header_text(header, table.added()));
  }
  const std::string& name = fold.tables.begin()->second.header.table_name;
  if (fold.has_results && plan_clblast_family_files(plan.files, tree.folder, family, name)) {
    plan.remarks.note(
        "{} is new to this tree; CLBlast uses it once CMakeLists.txt and "
        "src/database/database.cpp list it",
        family);
  }
}

class ClblastFormat : public TreeFormat {
 public:
  // CLBlast's script drops the leading blanks of a name.
  ClblastFormat(bool trims_names, bool names_adrenos)
      : trims_names_(trims_names), names_adrenos_(names_adrenos) {}

  Tree read(const GenerateOptions& options) const override {
    if (options.name_space) throw UsageError("CLBlast's namespace is fixed");
    // Before September 2017 one file held all precisions.
    const fs::path kernels = options.folder / "kernels";
    if (fs::exists(kernels / "xgemm.hpp") && !fs::exists(kernels / "xgemm")) {
      ask_for_migration(kernels / "xgemm.hpp");
    }
    return read_tree(options.folder, kClblastDialect, kClblastSet);
  }

  bool is_generated_whole() const override { return false; }

  std::string table_name(const std::string& family) const override { return camel_case(family); }

  std::string filed_name(const std::string& name) const override {
    return clblast_stored_name(trims_names_ ? trim(name) : name);
  }

  std::optional<Device> filed(Device device, const Run* run, Remarks& remarks) const override {
    if (run != nullptr && run->source == Run::Source::kHone && has_no_board_name(device)) {
      remarks.note(
          "{} has no board name, so its row is filed under an empty name, which CLBlast looks for",
          describe({device}));
      device.name.clear();
    }
    if (device.vendor == "QUALCOMM" && device.type == "GPU" && run != nullptr) {
      if (!names_adrenos_ && !device.architecture.empty()) {
        remarks.warn(
            "{} is filed without its architecture, as this CLBlast knows none for an Adreno; every "
            "Adreno of that name gets its row",
            describe({device}));
        device.architecture.clear();
      } else if (names_adrenos_ && device.architecture.empty()) {
        remarks.warn(
            "{} has no architecture, but this CLBlast looks an Adreno up by that first, and may "
            "never reach its row",
            describe({device}));
      }
    }
    const std::string reported = std::exchange(device.name, filed_name(device.name));
    device.vendor = short_vendor(device.vendor);
    if (device.name == "default" || (device.vendor == "default" && device.type == "default") ||
        (device.vendor + device.architecture).find('\0') != std::string::npos) {
      remarks.warn("left out '{}': CLBlast's tables cannot hold a device of that identity",
                   printable(reported));
      return std::nullopt;
    }
    if (device.name != reported.substr(0, kClblastNameBytes)) {
      remarks.warn(
          "CLBlast's lookup will never find the row of '{}': it compares the first {} bytes of the "
          "name with '{}'",
          printable(reported), kClblastNameBytes, printable(device.name));
    }
    return device;
  }

  Header new_header(const Tree& tree, Table table) const override {
    const std::map<Precision, Header>& others = tree.families.at(table.family);
    Header header = new_clblast_header(table.family, table.precision,
                                       others.empty() ? "" : others.begin()->second.table_name);
    for (const auto& [name, headers] : tree.families) {
      if (!headers.empty()) header.slots = headers.begin()->second.slots;
    }
    return header;
  }

  void plan_files(const Tree& tree, FamilyFolds& families, UpdatePlan& plan) const override {
    for (auto& [family, fold] : families) plan_family(tree, family, fold, plan);
  }

 private:
  bool trims_names_;
  bool names_adrenos_;  // it gives each Adreno an architecture
};

bool has_clblast_headers(const fs::path& folder) {
  for (const std::string& family : families_in(folder)) {
    for (const Precision precision : kPrecisions) {
      const fs::path file = header_path(folder, family, precision);
      if (!fs::exists(file)) continue;
      const std::string text = read_text(file, kMaxHeaderBytes);
      return text.find("hone::database") == std::string::npos &&
             text.find("DatabaseEntry") != std::string::npos;
    }
  }
  return false;
}

GenerateOptions options_for(const fs::path& folder, bool is_clblast, bool compat,
                            GenerateOptions options) {
  options.folder = folder;
  if (is_clblast) options.format = clblast_format(compat, folder);
  if (compat) options.rule = script_rule();
  return options;
}

}  // namespace

std::shared_ptr<const TreeFormat> clblast_format(bool compat, const fs::path& folder) {
  return std::make_shared<ClblastFormat>(compat,
                                         folder.empty() || names_adreno_architectures(folder));
}

GenerateOptions checkout_options(const fs::path& checkout, bool compat, GenerateOptions others) {
  return options_for(clblast_database_folder(checkout), true, compat, std::move(others));
}

GenerateOptions tree_options(const fs::path& folder, bool compat, GenerateOptions others) {
  return options_for(folder, has_clblast_headers(folder), compat, std::move(others));
}

}  // namespace hone
