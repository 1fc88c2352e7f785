#include "generator/clblast/export.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "clblast/clblast_export.hpp"
#include "clblast/naming.hpp"
#include "generator/clblast/export_lists.hpp"

namespace hone {
namespace {

// CLBlast's script stops at files of other sizes, or asks to delete other devices' results.
void warn_of_unusual_problem(const ResultFile& file, Remarks& remarks) {
  const Run& run = file.run;
  if (file.description == nullptr || file.description->is_threshold) return;
  const NamedValues& usual = file.description->sizes;
  const bool has_other_size = std::ranges::any_of(run.sizes, [&](const auto& size) {
    return usual.contains(size.first) && usual.at(size.first) != size.second;
  });
  if (has_other_size || !run.scalars.empty()) {
    remarks.warn("{} is for {}; CLBlast's script will not mix it with other devices' {}",
                 table_name(run), printable(to_text(run.sizes) + run.scalars), to_text(usual));
  }
  if (!run.problems.empty()) {
    remarks.warn("{} was tuned for a list of problems, so its times are means over them",
                 run.origin);
  }
}

class Exporter {
 public:
  explicit Exporter(Remarks& remarks) : remarks_(remarks) {}

  void add(const ResultFile& file, const std::string& folder) {
    if (file.run.device.type == "default") {
      remarks_.warn("left out {}: CLBlast's script breaks on a device of the type 'default'",
                    printable(file.run.device.name));
      return;
    }
    warn_of_unusual_problem(file, remarks_);
    if (!file.result) return add_copy(file, folder);
    try {
      add_result(file, *file.description, folder);
    } catch (const Error& error) {
      throw Error("{}: {}", file.run.origin, error.what());
    }
  }

  std::map<std::string, std::string> finish() {
    if (!left_out_.empty()) {
      remarks_.note("left out rivals that CLBlast's script might pick over the winner: {}",
                    join(left_out_, ", "));
    }
    if (!gaps_.empty()) {
      remarks_.warn(
          "CLBlast's script picks defaults from what all devices measured, and these results lack "
          "part of its fixed lists: {}. To fill them, repeat the run as: hone tune {} --precision "
          "{} --search clblast{}",
          join(gaps_, ", "), join({families_.begin(), families_.end()}, " "),
          join({precisions_.begin(), precisions_.end()}, ","),
          needs_checkout_ ? " --clblast CHECKOUT" : "");
    }
    return std::move(texts_);
  }

 private:
  // The stages of one run may come under one name, from different folders.
  void add_copy(const ResultFile& file, const std::string& folder) {
    const std::string text = file.document.text();
    std::string name = folder + file.document.json_name();
    if (texts_.contains(name) && texts_[name] != text) {
      name.insert(name.rfind('.'), "_" + fingerprint(text).substr(8));
    }
    texts_[name] = text;
  }

  void add_result(const ResultFile& file, const Family& family, const std::string& folder) {
    const Result& result = *file.result;
    if (result.parameter_names != family.parameter_names() ||
        !have_same_names(result.sizes, family.sizes)) {
      throw Error("its parameters or sizes are not those of {}", family.name);
    }
    ClblastExport exported = export_for_clblast(result, family);
    for (ClblastFile& stage : exported.files) texts_[folder + stage.name] = std::move(stage.text);
    if (exported.left_out > 0) {
      left_out_.push_back(fmt::format("{} ({})", table_name(file.run), exported.left_out));
    }
    if (const std::size_t untried = untried_in_fixed_lists(result, family); untried > 0) {
      gaps_.push_back(fmt::format("{} ({} untried)", table_name(file.run), untried));
      families_.insert(result.family);
      precisions_.insert(std::to_string(number_of(result.precision)));
      needs_checkout_ = needs_checkout_ || result.kernel_set == kClblastSet;
    }
  }

  Remarks& remarks_;
  std::map<std::string, std::string> texts_;
  std::vector<std::string> left_out_;
  std::vector<std::string> gaps_;
  std::set<std::string> families_;
  std::set<std::string> precisions_;
  bool needs_checkout_ = false;
};

}  // namespace

std::vector<LeadingRow> rows_for_clblast(const std::vector<ResultFile>& files, Remarks& remarks) {
  std::vector<LeadingRow> rows = leading_rows(files, remarks);
  std::erase_if(rows, [&](const LeadingRow& row) {
    const ResultFile& file = *row.files[0];
    if (file.result && (file.description == nullptr || !file.description->clblast_tuner)) {
      remarks.note("skipped {}: CLBlast has no such kernel", file.run.origin);
      return true;
    }
    // With --mix-kernel-sets, a row that was measured with CLBlast's own kernels goes first.
    return file.run.kernel_set != kClblastSet &&
           std::ranges::any_of(files, [&](const ResultFile& other) {
             return other.run.kernel_set == kClblastSet && other.run.device == file.run.device &&
                    table_name(other.run) == table_name(file.run);
           });
  });
  for (const LeadingRow& row : rows) {
    const Run& run = row.run();
    if (!run.complete) remarks.warn("{} is from a run that was stopped early", run.origin);
    if (run.thoroughness.is_slight()) {
      remarks.warn("{} is from a slight run: {}", run.origin, run.thoroughness.why);
    }
  }
  return rows;
}

std::map<std::string, std::string> clblast_files(const std::vector<ResultFile>& files,
                                                 Remarks& remarks) {
  Exporter exporter(remarks);
  const bool has_one_device = std::ranges::all_of(
      files, [&](const ResultFile& file) { return file.run.device == files[0].run.device; });
  for (const LeadingRow& row : rows_for_clblast(files, remarks)) {
    const DeviceIdentity& device = row.run().device;
    const std::string folder =
        has_one_device ? "" : file_name_for(device.name + " " + device.architecture) + "/";
    for (const ResultFile* file : row.files) exporter.add(*file, folder);
  }
  return exporter.finish();
}

}  // namespace hone
