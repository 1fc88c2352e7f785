#include "base/cli/command_line.hpp"
#include "family/family_reader.hpp"
#include "generator/commands/commands.hpp"
#include "generator/report/report.hpp"
#include "generator/review/review.hpp"
#include "generator/submit/submit.hpp"

// A command's arguments are static, since its callback runs after the function that defines it.
namespace hone {
namespace {

constexpr const char* kResultsHelp =
    "Result files, folders or archives, of Hone or CLBlast (default: results)";

// An option that takes one word each time, which the help calls `word`.
template <typename Value>
CLI::Option* add_option(CLI::App& command, const char* name, const char* word, Value& value,
                        const char* help) {
  return command.add_option(name, value, help)->type_name(word)->allow_extra_args(false);
}

void add_gemm_only(CLI::App& command, Barred& barred) {
  command.add_flag_callback(
      "--gemm-only", [&] { barred = Barred::kUnwaivableHazards; },
      "Allow rows that break routines other than GEMM");
}

void define_generate(CLI::App& app, int& status) {
  static GenerateArguments given;
  CLI::App& command = *app.add_subcommand("generate", "Fold results into database headers");
  command.add_option("results", given.results, kResultsHelp);
  add_option(command, "--out", "DIR", given.out, "The database folder")->capture_default_str();
  add_option(command, "--clblast", "CHECKOUT", given.clblast,
             "Update this CLBlast checkout instead")
      ->excludes("--out");
  command.add_flag("--check", given.check,
                   "Write nothing; show the difference and fail if the headers are stale");
  command.add_flag("--compat", given.compat, "Choose rows and defaults as CLBlast's script does");
  add_option(command, "--database", "FILE", given.database, "Also read CLBlast's database.json");
  add_option(command, "--remove-device", "NAME", given.options.remove_devices,
             "Remove every row of this device");
  add_option(command, "--add-parameter", "FAMILY:NAME=VALUE", given.added_parameters,
             "The value of a new parameter in old rows");
  add_option(command, "--spec", "FILE", given.specs, "The description of a family of your own");
  command
      .add_option_function<std::string>(
          "--namespace", [](const std::string& name) { given.options.name_space = name; },
          "The tables' C++ namespace, which the tree remembers")
      ->type_name("NAME")
      ->excludes("--clblast");
  command.add_flag("--accept-partial", given.options.accept_partial,
                   "Let a run that was stopped early, or a slight one, replace a row");
  command.add_flag("--mix-kernel-sets", given.options.mix_kernel_sets,
                   "Also fold results that were measured with other kernels than the tree's");
  add_gemm_only(command, given.options.barred);
  command.callback([&] { status = generate_command(given); });
}

void define_lookup(CLI::App& app, int& status) {
  static LookupArguments given;
  CLI::App& command = *app.add_subcommand("lookup", "Print the parameters that a device gets");
  add_option(command, "--tree", "DIR", given.tree,
             "The database folder (default: src/database, else the built-in tables)");
  add_option(command, "--results", "DIR", given.results, "Also use the results in this folder")
      ->check(CLI::ExistingPath.description(""));
  add_option(command, "--clblast", "CHECKOUT", given.clblast,
             "Search this CLBlast checkout instead")
      ->excludes("--tree");
  command.add_option("--family", given.family, "Such as pad")->required();
  command.add_option("--precision", given.precision, "16, 32, 64, 3232 or 6464")->required();
  command.add_option("--vendor", given.device.vendor, "As hone devices prints it")->required();
  command.add_option("--type", given.device.type, "CPU, GPU, accelerator or default")->required();
  command.add_option("--architecture", given.device.architecture, "Such as SM9.0");
  command.add_option("--name", given.device.name, "The device's name")->required();
  add_option(command, "--size", "NAME=NUMBER,...", given.sizes,
             "The problem, such as m=4096,n=16,k=4096");
  Request& request = given.request;
  add_option(command, "--max-work-group", "N", request.max_work_group,
             "The device's largest work-group")
      ->check(CLI::Range(std::int64_t{1}, kFirstCode, ""));
  add_option(command, "--local-memory", "BYTES", request.local_memory, "The device's local memory")
      ->check(CLI::Range(std::int64_t{0}, kFirstCode, ""));
  add_option(command, "--compute-units", "N", request.compute_units, "The device's compute units")
      ->check(CLI::Range(std::int64_t{1}, kFirstCode, ""));
  add_option(command, "--extensions", "LIST", request.extensions,
             "The device's OpenCL extensions, with blanks between");
  add_option(command, "--choices", "N", given.choices, "Print the first N rows to try")
      ->check(CLI::Range(1, 1'000'000, ""));
  command.add_flag("--json", given.json, "Print JSON");
  command.callback([&] { status = lookup_command(given); });
}

void define_embed(CLI::App& app, int& status) {
  static std::vector<std::string> specs;
  static std::string name_space;
  static std::string out;
  CLI::App& command =
      *app.add_subcommand("embed", "Write your own families into a header, for Hone::runtime");
  command.add_option("specs", specs, "Their descriptions")->required();
  add_option(command, "--namespace", "NAME", name_space, "Where files() is declared")->required();
  add_option(command, "--out", "FILE", out, "The header")->required();
  command.callback([&] { status = embed_command(specs, name_space, out); });
}

void define_migrate(CLI::App& app, int& status) {
  static std::vector<std::string> headers;
  static std::string out;
  CLI::App& command = *app.add_subcommand("migrate", "Rewrite old CLBlast headers in today's form");
  command.add_option("headers", headers, "Header files, or folders of them")->required();
  add_option(command, "--out", "DIR", out, "The database folder to write")->required();
  command.callback([&] { status = migrate_command(headers, out); });
}

void define_architecture(CLI::App& app, int& status) {
  static std::vector<std::string> words;
  CLI::App& command =
      *app.add_subcommand("architecture", "Print the architecture of an NVIDIA model");
  command.add_option("model", words, "Such as 'GeForce RTX 3090'")->required();
  command.callback([&] { status = architecture_command(join(words, " ")); });
}

void define_export(CLI::App& app, int& status) {
  static ExportArguments given;
  CLI::App& command = *app.add_subcommand("export", "Write results for other programs");
  command.add_option("results", given.results, kResultsHelp);
  add_option(command, "--format", "TEXT", given.format,
             "clblast (its tuners' files), overrides (a C header that applies the winners to "
             "an installed CLBlast) or t4")
      ->capture_default_str();
  add_option(command, "--out", "DIR", given.out, "The folder to write")->required();
  command.add_flag("--mix-kernel-sets", given.mix_kernel_sets,
                   "Also export results that were measured with the built-in kernels");
  add_gemm_only(command, given.barred);
  command.callback([&] { status = export_command(given); });
}

void define_report(CLI::App& app, int& status) {
  static std::vector<std::string> results;
  static std::string out;
  CLI::App& command = *app.add_subcommand("report", "Chart results on one HTML page");
  command.add_option("results", results, kResultsHelp);
  add_option(command, "--out", "FILE", out, "The page to write, or - for standard output")
      ->required();
  command.callback([&] { status = report_command(results, out); });
}

void define_submit(CLI::App& app, int& status) {
  static SubmitArguments given;
  CLI::App& command = *app.add_subcommand(
      "submit", "Commit results and headers on a new branch, for a pull request");
  CLI::Option* check =
      command.add_flag("--check", given.check, "Only check results/ and src/database/, as CI does");
  command.add_option("results", given.results, kResultsHelp)->excludes(check);
  add_option(command, "--clblast", "CHECKOUT", given.clblast,
             "Commit in this CLBlast clone instead")
      ->excludes(check);
  add_option(command, "--zip", "FILE", given.zip,
             "Only pack the results into this file, which needs no clone. With --clblast, "
             "the name of its zip file")
      ->excludes(check);
  add_option(command, "--branch", "NAME", given.branch,
             "The new branch (default: results-<device>)")
      ->excludes(check);
  command.add_flag("--push", given.push, "Also push the branch")->excludes(check);
  add_option(command, "--remote", "NAME", given.remote, "Where to push")->capture_default_str();
  add_gemm_only(command, given.barred);
  command.callback([&] { status = submit_command(given); });
}

void define_review(CLI::App& app, int& status) {
  static std::string base;
  CLI::App& command = *app.add_subcommand(
      "review", "Print as Markdown what this branch changes in results and rows");
  add_option(command, "--base", "REVISION", base,
             "What to compare with (default: origin's main branch, else main)");
  command.callback([&] { status = review_command(base); });
}

}  // namespace
}  // namespace hone

int main(int argc, char** argv) {
  CLI::App app("Turns tuning results into C++ database headers.", "hone-db");
  app.set_version_flag("--version", "hone-db " HONE_VERSION);
  app.require_subcommand(0, 1);
  int status = 0;
  hone::define_generate(app, status);
  hone::define_lookup(app, status);
  hone::define_embed(app, status);
  hone::define_migrate(app, status);
  hone::define_architecture(app, status);
  hone::define_export(app, status);
  hone::define_report(app, status);
  hone::define_submit(app, status);
  hone::define_review(app, status);
  return hone::run_command_line(app, argc, argv, status, hone::builtin_choices);
}
