#include "tests/generator/workspace.hpp"

#include <fstream>

#include "base/text.hpp"
#include "generator/fold/summary.hpp"
#include "tables/known_rows.hpp"

namespace hone::test {

Device gpu(const std::string& name, const std::string& architecture, const std::string& vendor) {
  return {vendor, "GPU", architecture, name};
}

Result demo_result(const Device& device, const Timings& timings) {
  Result result;
  result.family = "demo";
  result.kernel_set = "clblast";
  result.complete = true;
  result.finished = "2026-01-01T00:00:00Z";
  result.device = device;
  result.sizes = {{"n", 1024}};
  result.parameter_names = {"A", "B"};
  result.winner = timings[0].first;
  for (const auto& [values, time] : timings) {
    Measurement& measurement = result.measurements.emplace_back();
    measurement.values = values;
    measurement.time_ms = std::max(time, 0.0);
    measurement.samples = time > 0 ? 5 : 0;
    measurement.status = time > 0 ? Status::kOk : Status::kWrongResult;
  }
  return result;
}

std::string ClblastFile::text() const {
  Json json = Json::object({{"kernel_family", family},
                            {"precision", std::to_string(number_of(precision))},
                            {"clblast_device_type", device.type},
                            {"clblast_device_vendor", device.vendor},
                            {"clblast_device_architecture", device.architecture},
                            {"clblast_device_name", device.name}});
  for (const auto& [key, value] : fields) json.set(key, value);
  Json list = Json::list();
  for (const auto& [values, time] : timings) {
    NamedValues parameters = name_values(names, values);
    parameters["PRECISION"] = number_of(precision);
    list.add(Json::object({{"kernel", kernel}, {"time", time}, {"parameters", parameters}}));
  }
  json.set("results", list);
  return json.pretty();
}

Snapshot snapshot(const fs::path& folder) {
  Snapshot files;
  if (!fs::exists(folder)) return files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_regular_file()) continue;
    files[entry.path().lexically_relative(folder).generic_string()] = content_of(entry.path());
  }
  return files;
}

std::string output_of(const std::vector<std::string>& command) {
  const Outcome outcome = run(command);
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  return outcome.out;
}

Workspace::Workspace(bool is_clblast) : is_clblast_(is_clblast) {
  options.folder = root / "src" / "database";
  if (is_clblast) options.format = clblast_format();
  fs::create_directories(results);
  fs::create_directories(options.folder);
}

void Workspace::use_compat() {
  options.rule = script_rule();
  if (is_clblast_) options.format = clblast_format(true);
}

fs::path Workspace::add_text(const std::string& text, std::string name) {
  if (name.empty()) name = fmt::format("file{}.json", ++count_);
  std::ofstream(results / name, std::ios::binary) << text;
  return results / name;
}

void Workspace::drop_results() const {
  fs::remove_all(results);
  fs::create_directories(results);
}

std::string Workspace::generate() {
  plan = plan_generation(load_inputs({results}, database, options.descriptions), options);
  apply(plan);
  std::string text = summarise(plan);
  for (const std::string& note : plan.remarks.notes) text += "note: " + note + '\n';
  for (const std::string& warning : plan.remarks.warnings) text += "warning: " + warning + '\n';
  return text;
}

std::vector<std::string> Workspace::generate_command() const {
  return {program("hone-db"), "generate", results.string(), is_clblast_ ? "--clblast" : "--out",
          (is_clblast_ ? root.path() : options.folder).string()};
}

Outcome Workspace::run_generate(const std::vector<std::string>& more) const {
  std::vector<std::string> command = generate_command();
  command.insert(command.end(), more.begin(), more.end());
  return run(command);
}

std::string Workspace::find(const Device& device, const std::string& family,
                            Precision precision) const {
  const auto row =
      KnownRows::of_tree(options.folder, kClblastDialect).find(family, precision, device);
  return row ? row->level + ' ' + to_text(row->parameters) : "none";
}

std::string compile_and_run(const Workspace& tree, const std::string& source) {
  const std::string file = (tree.options.folder / "app.cpp").string();
  replace_file(file, source);
  output_of({HONE_CXX, "-std=c++17", "-Wall", "-Wextra", "-Wconversion", "-Werror", "-trigraphs",
             file, "-o", file + ".exe", "-I", tree.options.folder.parent_path().string()});
  return output_of({file + ".exe"});
}

}  // namespace hone::test
