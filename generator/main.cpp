#include <memory>

#include "base/cli/command_line.hpp"
#include "family/family_reader.hpp"
#include "generator/commands/commands.hpp"
#include "generator/commands/embed.hpp"
#include "generator/commands/export.hpp"
#include "generator/commands/lookup.hpp"
#include "generator/report/report.hpp"
#include "generator/review/review.hpp"
#include "generator/submit/submit.hpp"

namespace hone {
namespace {

constexpr const char* kResultsHelp =
    "Result files, folders or archives, of Hone or CLBlast (default: results)";

void add_gemm_only(CLI::App& command, bool& gemm_only) {
  command.add_flag("--gemm-only", gemm_only, "Allow rows that break routines other than GEMM");
}

void define_generate(CLI::App& app, int& status) {
  const auto arguments = std::make_shared<GenerateArguments>();
  CLI::App* command = app.add_subcommand("generate", "Fold results into database headers");
  command->add_option("results", arguments->results, kResultsHelp);
  CLI::Option* out = command->add_option("--out", arguments->out, "The database folder")
                         ->type_name("DIR")
                         ->capture_default_str();
  CLI::Option* clblast =
      command->add_option("--clblast", arguments->clblast, "Update this CLBlast checkout instead")
          ->type_name("CHECKOUT")
          ->excludes(out);
  command->add_flag("--check", arguments->check,
                    "Write nothing; show the difference and fail if the headers are stale");
  command->add_flag("--compat", arguments->compat,
                    "Choose rows and defaults as CLBlast's script does");
  command->add_option("--database", arguments->database, "Also read CLBlast's database.json")
      ->type_name("FILE");
  command
      ->add_option("--remove-device", arguments->remove_devices, "Remove every row of this device")
      ->type_name("NAME")
      ->allow_extra_args(false);
  command
      ->add_option("--add-parameter", arguments->added_parameters,
                   "The value of a new parameter in old rows")
      ->type_name("FAMILY:NAME=VALUE")
      ->allow_extra_args(false);
  command->add_option("--spec", arguments->specs, "The description of a family of your own")
      ->type_name("FILE")
      ->allow_extra_args(false);
  command
      ->add_option_function<std::string>(
          "--namespace", [arguments](const std::string& name) { arguments->name_space = name; },
          "The tables' C++ namespace, which the tree remembers")
      ->type_name("NAME")
      ->excludes(clblast);
  command->add_flag("--accept-partial", arguments->accept_partial,
                    "Let a run that was stopped early, or a slight one, replace a row");
  command->add_flag("--mix-kernel-sets", arguments->mix_kernel_sets,
                    "Also fold results that were measured with other kernels than the tree's");
  add_gemm_only(*command, arguments->gemm_only);
  command->callback([arguments, &status] { status = generate_command(*arguments); });
}

void define_lookup(CLI::App& app, int& status) {
  const auto arguments = std::make_shared<LookupArguments>();
  CLI::App* command = app.add_subcommand("lookup", "Print the parameters that a device gets");
  CLI::Option* tree =
      command
          ->add_option("--tree", arguments->tree,
                       "The database folder (default: src/database, else the built-in tables)")
          ->type_name("DIR");
  command->add_option("--results", arguments->results, "Also use the results in this folder")
      ->check(CLI::ExistingPath.description(""))
      ->type_name("DIR");
  command->add_option("--clblast", arguments->clblast, "Search this CLBlast checkout instead")
      ->type_name("CHECKOUT")
      ->excludes(tree);
  command->add_option("--family", arguments->family, "Such as pad")->required();
  command->add_option("--precision", arguments->precision, "16, 32, 64, 3232 or 6464")->required();
  command->add_option("--vendor", arguments->device.vendor, "As hone devices prints it")
      ->required();
  command->add_option("--type", arguments->device.type, "CPU, GPU, accelerator or default")
      ->required();
  command->add_option("--architecture", arguments->device.architecture, "Such as SM9.0");
  command->add_option("--name", arguments->device.name, "The device's name")->required();
  command->add_option("--size", arguments->sizes, "The problem, such as m=4096,n=16,k=4096")
      ->type_name("NAME=NUMBER,...")
      ->allow_extra_args(false);
  command
      ->add_option("--max-work-group", arguments->max_work_group, "The device's largest work-group")
      ->type_name("N")
      ->check(CLI::Range(std::int64_t{1}, kFirstCode, ""));
  command->add_option("--local-memory", arguments->local_memory, "The device's local memory")
      ->type_name("BYTES")
      ->check(CLI::Range(std::int64_t{0}, kFirstCode, ""));
  command->add_option("--compute-units", arguments->compute_units, "The device's compute units")
      ->type_name("N")
      ->check(CLI::Range(std::int64_t{1}, kFirstCode, ""));
  command
      ->add_option("--extensions", arguments->extensions,
                   "The device's OpenCL extensions, with blanks between")
      ->type_name("LIST");
  command->add_option("--choices", arguments->choices, "Print the first N rows to try")
      ->type_name("N")
      ->check(CLI::Range(1, 1'000'000, ""));
  command->add_flag("--json", arguments->json, "Print JSON");
  command->callback([arguments, &status] { status = lookup_command(*arguments); });
}

void define_embed(CLI::App& app, int& status) {
  const auto arguments = std::make_shared<EmbedArguments>();
  CLI::App* command =
      app.add_subcommand("embed", "Write your own families into a header, for Hone::runtime");
  command->add_option("specs", arguments->specs, "Their descriptions")->required();
  command->add_option("--namespace", arguments->name_space, "Where files() is declared")
      ->type_name("NAME")
      ->required();
  command->add_option("--out", arguments->out, "The header")->type_name("FILE")->required();
  command->callback([arguments, &status] { status = embed_command(*arguments); });
}

void define_migrate(CLI::App& app, int& status) {
  const auto headers = std::make_shared<std::vector<std::string>>();
  const auto out = std::make_shared<std::string>();
  CLI::App* command = app.add_subcommand("migrate", "Rewrite old CLBlast headers in today's form");
  command->add_option("headers", *headers, "Header files, or folders of them")->required();
  command->add_option("--out", *out, "The database folder to write")->type_name("DIR")->required();
  command->callback([headers, out, &status] { status = migrate_command(*headers, *out); });
}

void define_architecture(CLI::App& app, int& status) {
  const auto words = std::make_shared<std::vector<std::string>>();
  CLI::App* command =
      app.add_subcommand("architecture", "Print the architecture of an NVIDIA model");
  command->add_option("model", *words, "Such as 'GeForce RTX 3090'")->required();
  command->callback([words, &status] { status = architecture_command(join(*words, " ")); });
}

void define_export(CLI::App& app, int& status) {
  const auto arguments = std::make_shared<ExportArguments>();
  CLI::App* command = app.add_subcommand("export", "Write results for other programs");
  command->add_option("results", arguments->results, kResultsHelp);
  command
      ->add_option("--format", arguments->format,
                   "clblast (its tuners' files), overrides (a C header that applies the winners to "
                   "an installed CLBlast) or t4")
      ->capture_default_str();
  command->add_option("--out", arguments->out, "The folder to write")->type_name("DIR")->required();
  command->add_flag("--mix-kernel-sets", arguments->mix_kernel_sets,
                    "Also export results that were measured with the built-in kernels");
  add_gemm_only(*command, arguments->gemm_only);
  command->callback([arguments, &status] { status = export_command(*arguments); });
}

void define_report(CLI::App& app, int& status) {
  const auto results = std::make_shared<std::vector<std::string>>();
  const auto out = std::make_shared<std::string>();
  CLI::App* command = app.add_subcommand("report", "Chart results on one HTML page");
  command->add_option("results", *results, kResultsHelp);
  command->add_option("--out", *out, "The page to write, or - for standard output")
      ->type_name("FILE")
      ->required();
  command->callback([results, out, &status] { status = report_command(*results, *out); });
}

void define_submit(CLI::App& app, int& status) {
  const auto arguments = std::make_shared<SubmitArguments>();
  CLI::App* command = app.add_subcommand(
      "submit", "Commit results and headers on a new branch, for a pull request");
  CLI::Option* check = command->add_flag("--check", arguments->check,
                                         "Only check results/ and src/database/, as CI does");
  command->add_option("results", arguments->results, kResultsHelp)->excludes(check);
  command->add_option("--clblast", arguments->clblast, "Commit in this CLBlast clone instead")
      ->type_name("CHECKOUT")
      ->excludes(check);
  command
      ->add_option("--zip", arguments->zip,
                   "Only pack the results into this file, which needs no clone. With --clblast, "
                   "the name of its zip file")
      ->type_name("FILE")
      ->excludes(check);
  command->add_option("--branch", arguments->branch, "The new branch (default: results-<device>)")
      ->type_name("NAME")
      ->excludes(check);
  command->add_flag("--push", arguments->push, "Also push the branch")->excludes(check);
  command->add_option("--remote", arguments->remote, "Where to push")
      ->type_name("NAME")
      ->capture_default_str();
  add_gemm_only(*command, arguments->gemm_only);
  command->callback([arguments, &status] { status = submit_command(*arguments); });
}

void define_review(CLI::App& app, int& status) {
  const auto base = std::make_shared<std::string>();
  CLI::App* command = app.add_subcommand(
      "review", "Print as Markdown what this branch changes in results and rows");
  command
      ->add_option("--base", *base,
                   "What to compare with (default: origin's main branch, else main)")
      ->type_name("REVISION");
  command->callback([base, &status] { status = review_command(*base); });
}

void define_database_commands(CLI::App& app, int& status) {
  app.set_version_flag("--version", "hone-db " HONE_VERSION);
  app.require_subcommand(0, 1);
  define_generate(app, status);
  define_lookup(app, status);
  define_embed(app, status);
  define_migrate(app, status);
  define_architecture(app, status);
  define_export(app, status);
  define_report(app, status);
  define_submit(app, status);
  define_review(app, status);
}

}  // namespace
}  // namespace hone

int main(int argc, char** argv) {
  CLI::App app("Turns tuning results into C++ database headers.", "hone-db");
  int status = 0;
  hone::define_database_commands(app, status);
  return hone::run_command_line(app, argc, argv, status, hone::builtin_choices);
}
