#include <memory>

#include "core/command_line.hpp"
#include "generator/commands.hpp"

namespace hone {
namespace {

void define_generate(CLI::App& app, int& status) {
  const auto arguments = std::make_shared<GenerateArguments>();
  CLI::App* command = app.add_subcommand("generate", "Fold results into database headers");
  command->add_option("results", arguments->results,
                      "Result files or folders, of Hone or CLBlast (default: results)");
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
                    "Let a run that was stopped early replace a row");
  command->add_flag("--mix-kernel-sets", arguments->mix_kernel_sets,
                    "Also fold results that were measured with other kernels than the tree's");
  command->callback([arguments, &status] { status = generate_command(*arguments); });
}

void define_lookup(CLI::App& app, int& status) {
  const auto arguments = std::make_shared<LookupArguments>();
  CLI::App* command = app.add_subcommand("lookup", "Print the parameters that a device gets");
  CLI::Option* tree = command->add_option("--tree", arguments->tree, "The database folder")
                          ->type_name("DIR")
                          ->capture_default_str();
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
  command->add_flag("--json", arguments->json, "Print JSON");
  command->callback([arguments, &status] { status = lookup_command(*arguments); });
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

void define_database_commands(CLI::App& app, int& status) {
  app.set_version_flag("--version", "hone-db " HONE_VERSION);
  app.require_subcommand(0, 1);
  define_generate(app, status);
  define_lookup(app, status);
  define_migrate(app, status);
  define_architecture(app, status);
}

}  // namespace
}  // namespace hone

int main(int argc, char** argv) {
  CLI::App app("Turns tuning results into C++ database headers.", "hone-db");
  int status = 0;
  hone::define_database_commands(app, status);
  return hone::run_command_line(app, argc, argv, status);
}
