#include "generator/clblast/export.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "clblast/clblast_export.hpp"
#include "clblast/naming.hpp"
#include "family/family_reader.hpp"
#include "generator/clblast/export_lists.hpp"

namespace hone {
namespace {

namespace fs = std::filesystem;

// Null, with a note, if CLBlast has no tuner for the result.
const Family* tuned_by_clblast(const ResultFile& file, Remarks& remarks) {
  const Result& result = *file.result;
  const Family* family = find_builtin_family(result.family);
  if (family == nullptr || !family->clblast_tuner ||
      !family->kernel_sets.contains(result.kernel_set)) {
    remarks.note("skipped {}: CLBlast has no such kernel", file.run.origin);
    return nullptr;
  }
  if (result.parameter_names != family->parameter_names() ||
      !have_same_names(result.sizes, family->sizes)) {
    throw Error("{}: its parameters or sizes are not those of {}", file.run.origin, family->name);
  }
  return family;
}

class Exporter {
 public:
  explicit Exporter(Remarks& remarks) : remarks_(remarks) {}

  void add(const ResultFile& file, const std::string& folder) {
    if (!file.result) {
      put(folder + file.path.filename().string(), read_text(file.path, kMaxResultBytes), file);
      return;
    }
    const Family* family = tuned_by_clblast(file, remarks_);
    if (family == nullptr) return;
    try {
      add_result(file, *family, folder);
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
  void put(const std::string& name, std::string text, const ResultFile& file) {
    const auto [source, is_new] = sources_.emplace(name, file.run.origin);
    if (!is_new && texts_[name] != text) {
      throw Error("{} is also made from {}; name one of them", printable(name), source->second);
    }
    texts_[name] = std::move(text);
  }

  void add_result(const ResultFile& file, const Family& family, const std::string& folder) {
    const Result& result = *file.result;
    ClblastExport exported = export_for_clblast(result, family);
    for (ClblastFile& stage : exported.files) put(folder + stage.name, std::move(stage.text), file);
    if (exported.left_out > 0) {
      left_out_.push_back(fmt::format("{} ({})", table_name(file.run), exported.left_out));
    }
    if (!result.complete) remarks_.warn("{} is from a run that was stopped early", file.run.origin);
    if (result.sizes != family.sizes && !family.is_threshold) {
      remarks_.warn("{} is for {}; CLBlast's script will not mix it with other devices' {}",
                    table_name(file.run), printable(to_text(result.sizes)), to_text(family.sizes));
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
  std::map<std::string, std::string> sources_;
  std::vector<std::string> left_out_;
  std::vector<std::string> gaps_;
  std::set<std::string> families_;
  std::set<std::string> precisions_;
  bool needs_checkout_ = false;
};

void keep_clblast_kernels(std::vector<ResultFile>& files, Remarks& remarks) {
  const std::size_t others = std::erase_if(
      files, [](const ResultFile& file) { return file.run.kernel_set != kClblastSet; });
  if (others == 0) return;
  const std::string cause = fmt::format(
      "{} result{} for other kernels than CLBlast's; tune with --clblast, or insist with "
      "--mix-kernel-sets",
      others, others == 1 ? "" : "s");
  if (files.empty()) throw Error("refused {}", cause);
  remarks.note("skipped {}", cause);
}

}  // namespace

std::map<std::string, std::string> clblast_files(const std::vector<ResultFile>& files,
                                                 Remarks& remarks) {
  Exporter exporter(remarks);
  const bool has_one_device = std::ranges::all_of(
      files, [&](const ResultFile& file) { return file.run.device == files[0].run.device; });
  for (const ResultFile& file : files) {
    const DeviceIdentity& device = file.run.device;
    exporter.add(
        file, has_one_device ? "" : file_name_for(device.name + " " + device.architecture) + "/");
  }
  return exporter.finish();
}

int export_command(const ExportArguments& arguments) {
  if (lower_case(arguments.format) != "clblast") {
    throw UsageError("{}", unknown_name("format", arguments.format, {"clblast"}));
  }
  if (arguments.out.empty()) throw UsageError("--out: the path is empty");
  Remarks remarks;
  std::vector<ResultFile> files = load_result_files(arguments.results, remarks);
  if (!arguments.mix_kernel_sets) keep_clblast_kernels(files, remarks);
  keep_leading_results(files, remarks);

  std::vector<StagedFile> staged;
  for (const auto& [name, text] : clblast_files(files, remarks)) {
    const fs::path file = fs::path(arguments.out) / name;
    if (!text.empty()) {
      make_folders(file.parent_path());
      staged.emplace_back(file, text);
    } else if (fs::exists(file)) {
      remarks.warn("{} is from an earlier run, and CLBlast's script will read it too",
                   file.string());
    }
  }
  print_remarks(remarks);
  if (staged.empty()) throw Error("none of the results is for a kernel that CLBlast has");
  for (StagedFile& file : staged) file.commit();
  fmt::print("Wrote {} file{} to {}.\n", staged.size(), staged.size() == 1 ? "" : "s",
             arguments.out);
  return 0;
}

}  // namespace hone
