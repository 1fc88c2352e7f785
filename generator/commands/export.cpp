#include "generator/commands/export.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "generator/clblast/export.hpp"
#include "generator/clblast/overrides.hpp"
#include "generator/fold/summary.hpp"
#include "generator/report/t4.hpp"

namespace hone {
namespace {

struct ExportFormat {
  std::string name;
  // The kernel set whose results it is for, or empty for any.
  std::string kernel_set;
  // The texts by relative path. An empty one stands for a file that should not be there.
  std::map<std::string, std::string> (*files)(const std::vector<ResultFile>&, Remarks&);
};

ExportFormat export_format(const std::string& name) {
  const std::vector<ExportFormat> formats = {{"clblast", kClblastSet, clblast_files},
                                             {"overrides", kClblastSet, overrides_files},
                                             {"t4", "", t4_files}};
  std::vector<std::string> names;
  for (const ExportFormat& format : formats) {
    if (format.name == lower_case(name)) return format;
    names.push_back(format.name);
  }
  throw UsageError("{}", unknown_name("format", name, names));
}

void keep_kernel_set(std::vector<ResultFile>& files, const std::string& kernel_set,
                     Remarks& remarks) {
  const std::size_t others = std::erase_if(
      files, [&](const ResultFile& file) { return file.run.kernel_set != kernel_set; });
  if (others == 0) return;
  const std::string cause = fmt::format(
      "{} for other kernels than CLBlast's; tune with --clblast, or insist with --mix-kernel-sets",
      counted(others, "result"));
  if (files.empty()) throw Error("refused {}", cause);
  remarks.note("skipped {}", cause);
}

}  // namespace

int export_command(const ExportArguments& arguments) {
  const ExportFormat format = export_format(arguments.format);
  if (arguments.out.empty()) throw UsageError("--out: the path is empty");
  Remarks remarks;
  std::vector<ResultFile> files = load_result_files(arguments.results, remarks);
  if (!format.kernel_set.empty() && !arguments.mix_kernel_sets) {
    keep_kernel_set(files, format.kernel_set, remarks);
  }
  std::vector<StagedFile> staged;
  for (const auto& [name, text] : format.files(files, remarks)) {
    const std::filesystem::path file = std::filesystem::path(arguments.out) / name;
    if (!text.empty()) {
      staged.emplace_back(file, text);
    } else if (std::filesystem::exists(file)) {
      remarks.warn("{} is from an earlier run, and will be read with the new files", file.string());
    }
  }
  print_remarks(remarks);
  if (staged.empty()) throw Error("none of the results can be written as {}", format.name);
  for (StagedFile& file : staged) file.commit();
  fmt::print("Wrote {} to {}.\n", counted(staged.size(), "file"), arguments.out);
  return 0;
}

}  // namespace hone
