#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "clblast/naming.hpp"
#include "generator/clblast/export.hpp"
#include "generator/commands/commands.hpp"
#include "generator/report/report.hpp"
#include "inputs/inputs.hpp"

namespace hone {

int export_command(const ExportArguments& arguments) {
  const std::vector<std::string> formats = {"clblast", "overrides", "t4"};
  const std::string format = lower_case(arguments.format);
  if (std::ranges::count(formats, format) == 0)
    throw UsageError("{}", unknown_name("format", arguments.format, formats));
  if (arguments.out.empty()) throw UsageError("--out: the path is empty");
  Remarks remarks;
  std::vector<Run> runs = load_runs(arguments.results, remarks);
  if (format != "t4" && !arguments.mix_kernel_sets) {
    point_out_other_kernels(runs, kClblastSet, "tune those with hone tune --clblast", remarks);
    std::erase_if(runs, [](const Run& run) { return run.kernel_set != kClblastSet; });
  }
  const std::map<std::string, std::string> texts =
      format == "t4" ? t4_files(std::move(runs), remarks)
                     : (format == "clblast" ? clblast_files : overrides_files)(
                           runs, arguments.barred, remarks);
  std::vector<StagedFile> staged;
  for (const auto& [name, text] : texts) {
    const std::filesystem::path file = std::filesystem::path(arguments.out) / name;
    if (!text.empty()) {
      staged.emplace_back(file, text);
    } else if (std::filesystem::exists(file)) {
      remarks.warn("{} is from an earlier run, and will be read with the new files", file.string());
    }
  }
  print_remarks(remarks);
  if (staged.empty()) throw Error("none of the results can be written as {}", format);
  for (StagedFile& file : staged) file.commit();
  fmt::print("Wrote {} to {}.\n", counted(staged.size(), "file"), arguments.out);
  return 0;
}

}  // namespace hone
