#include "clblast/result_reader.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "base/text.hpp"
#include "clblast/naming.hpp"
#include "results/check.hpp"
#include "tables/table.hpp"

namespace hone {
namespace {

std::string field_or_empty(const ClblastSection& section, const std::string& key) {
  const auto found = section.fields.find(key);
  return found == section.fields.end() ? "" : found->second;
}

const std::string& required_field(const ClblastSection& section, const std::string& key) {
  const auto found = section.fields.find(key);
  if (found == section.fields.end()) throw Error("{}: '{}' is missing", section.place, key);
  return found->second;
}

// Files from before September 2017 have only what the driver reported.
Device reported_identity(const ClblastSection& section) {
  Device device{short_vendor(required_field(section, "device_vendor")),
                required_field(section, "device_type"), "", required_field(section, "device")};
  const std::string extra = field_or_empty(section, "device_extra_info");
  if (device.vendor == "NVIDIA" && extra.starts_with("SM")) device.architecture = extra;
  if (device.vendor == "AMD" && lower_case(device.type) == "gpu") {
    device.architecture = amd_architecture(device.name).value_or(extra.empty() ? "" : device.name);
    if (!extra.empty()) device.name = extra;
  }
  if (device.name.starts_with("pthread-")) device.name.erase(0, std::size("pthread-") - 1);
  return device;
}

Device identity_in(const ClblastSection& section) {
  Device device = section.fields.contains("clblast_device_name")
                      ? Device{short_vendor(required_field(section, "clblast_device_vendor")),
                               required_field(section, "clblast_device_type"),
                               field_or_empty(section, "clblast_device_architecture"),
                               required_field(section, "clblast_device_name")}
                      : reported_identity(section);
  const auto type = find_device_type(device.type);
  if (!type) {
    throw Error("{}: {}", section.place,
                unknown_name("device type", device.type, {"CPU", "GPU", "accelerator", "default"}));
  }
  device.type = *type;
  return device;
}

std::string family_in(const ClblastSection& section) {
  std::string family = required_field(section, "kernel_family");
  const std::size_t stage = family.find_last_not_of("0123456789");
  if (stage != std::string::npos && stage + 1 < family.size() && family[stage] == '_') {
    family.resize(stage);
  }
  if (!is_identifier(family)) {
    throw Error("{}: kernel_family: expected a name of letters, digits and underscores",
                section.place);
  }
  // These were once stages of xgemv.
  const std::string kernel = field_or_empty(section, "kernel");
  if (family == "xgemv" && kernel == "XgemvFast") return "xgemv_fast";
  return family == "xgemv" && kernel == "XgemvFastRot" ? "xgemv_fast_rot" : family;
}

void read_circumstances(const ClblastSection& section, Run& run) {
  run.details.platform_version = run.details.driver_version =
      field_or_empty(section, "platform_version");
  run.details.clock_mhz = parse_integer(field_or_empty(section, "device_core_clock")).value_or(0);
  run.details.compute_units =
      parse_integer(field_or_empty(section, "device_compute_units")).value_or(0);
  for (const auto& [key, text] : section.fields) {
    if (key == "arg_alpha" || key == "arg_beta") {
      const bool is_usual = parse_real(text) == 2.0 || text == "2.00+0.50i" || text == "2+0.5i";
      if (!is_usual) run.scalars += fmt::format(" {}={}", key.substr(4), text);
    } else if (key.starts_with("arg_")) {
      run.sizes[key.substr(4)] = parse_integer(text).value_or(0);
    }
  }
}

// In the order of their names, without PRECISION.
std::vector<std::size_t> parameter_columns(const ClblastSection& section) {
  std::vector<std::size_t> columns(section.names.size());
  std::iota(columns.begin(), columns.end(), 0);
  std::erase_if(columns, [&](std::size_t column) { return section.names[column] == "PRECISION"; });
  std::ranges::sort(columns, {}, [&](std::size_t column) { return section.names[column]; });
  if (columns.empty()) throw Error("{}: the results have no parameters", section.place);
  return columns;
}

void read_timings(const ClblastSection& section, Run& run, Remarks& remarks) {
  constexpr double kLongestMs = 1e9;
  constexpr double kShortestMs = 1e-9;
  const std::vector<std::size_t> columns = parameter_columns(section);
  for (const std::size_t column : columns) run.parameter_names.push_back(section.names[column]);
  const std::size_t width = section.names.size();
  const auto precision = static_cast<std::size_t>(std::ranges::find(section.names, "PRECISION") -
                                                  section.names.begin());
  run.values.reserve(section.times.size() * columns.size());
  std::vector<std::size_t> impossible;
  for (std::size_t i = 0; i < section.times.size(); ++i) {
    const std::int64_t* row = &section.values[i * width];
    if (precision < width && row[precision] != number_of(run.precision)) {
      throw Error("{}: results[{}]: PRECISION is {}, but the file's precision is {}", section.place,
                  i, row[precision], number_of(run.precision));
    }
    const double time = section.times[i];
    if (time < (run.has_scores ? 0 : kShortestMs) || time > kLongestMs) {
      impossible.push_back(i);
      continue;
    }
    for (const std::size_t column : columns) run.values.push_back(row[column]);
    run.times.push_back(time);
  }
  if (impossible.empty()) return;
  const std::string cause = fmt::format("{}: results[{}]: a time of {} is impossible",
                                        section.place, impossible[0], section.times[impossible[0]]);
  if (run.times.empty()) throw Error("{}, and no result has a possible one", cause);
  remarks.warn("{}; left out {} of {} results", cause, impossible.size(), section.times.size());
}

std::optional<Run> run_from_section(const ClblastSection& section, Remarks& remarks) {
  Run run;
  run.origin = section.place;
  run.family = family_in(section);
  if (run.family == "gemm_routine_single_size") {
    remarks.note("skipped {}: a comparison at one size gives no threshold", section.place);
    return std::nullopt;
  }
  const auto precision = find_precision(required_field(section, "precision"));
  if (!precision) throw Error("{}: precision: expected 16, 32, 64, 3232 or 6464", section.place);
  run.precision = *precision;
  run.kernel_set = kClblastSet;
  run.complete = true;
  run.device = identity_in(section);
  run.is_part = run.family == "xdot";
  run.has_scores = run.family == "gemm_routine";
  if (section.times.empty()) {
    throw Error("{}: 'results' is {}", section.place, section.has_results ? "empty" : "missing");
  }
  read_circumstances(section, run);
  read_timings(section, run, remarks);
  run.winner = run.configuration(
      static_cast<std::size_t>(std::ranges::min_element(run.times) - run.times.begin()));
  return run;
}

// The same for a file that was saved with another layout.
std::string content_fingerprint(const Run& run) {
  std::uint64_t hash = 0;
  for (const std::int64_t value : run.values) hash = hash * 31 + static_cast<std::uint64_t>(value);
  for (const double time : run.times) hash = hash * 31 + static_cast<std::uint64_t>(time * 1e6);
  return fmt::format("{:016x} {} {}", hash, run.details.compute_units, run.details.clock_mhz);
}

bool has_clblast_keys(std::string_view text) {
  return text.find("\"kernel_family\"") != std::string_view::npos ||
         text.find("\"clblast_device_name\"") != std::string_view::npos;
}

std::optional<Run> parse_clblast_result(std::string_view text, const std::string& origin,
                                        Remarks& remarks) {
  std::optional<Run> run;
  read_clblast_sections(text, origin, false, [&](const ClblastSection& section) {
    if (!section.fields.contains("kernel_family") && !section.has_results) {
      remarks.note("skipped {}: not a result; CLBlast's database.json goes after --database",
                   origin);
      return;
    }
    run = run_from_section(section, remarks);
    if (!run) return;
    run->source = Run::Source::kImported;
    run->order = section.fields.at("kernel_family") + ' ' + content_fingerprint(*run);
  });
  return run;
}

}  // namespace

const ForeignFormat kClblastResults = {"CLBlast", has_clblast_keys, parse_clblast_result};

std::vector<Run> parse_clblast_database(std::string_view text, const std::string& origin,
                                        Remarks& remarks) {
  std::vector<Run> runs;
  read_clblast_sections(text, origin, true, [&](const ClblastSection& section) {
    std::optional<Run> run = run_from_section(section, remarks);
    if (!run) return;
    run->source = Run::Source::kDatabase;
    run->description = description_for(run->family, run->kernel_set, run->parameter_names);
    run->order = fmt::format("{:010}", runs.size());
    runs.push_back(std::move(*run));
  });
  return runs;
}

}  // namespace hone
